"""Repairs or repacks any wheel, with no config and outside the pipeline."""

import dataclasses
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary import tags
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._config.tables.shrink import Shrink
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._llvm import install, known_builds
from wheelyard._llvm.install import Install
from wheelyard._release.wheelhouse import debug_archive
from wheelyard._repair import systems
from wheelyard._repair.outputs import Outputs
from wheelyard._repair.report import Report
from wheelyard._repair.request import AuditwheelOptions, RepairContext, Request
from wheelyard._systems import platforms
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.platforms import Platform
from wheelyard._wheel import archive, packing, split_record
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class Options:
    """The command line of ``repair``. ``ldpaths`` take the place of this machine's folders."""

    folder: Path
    settings: Repair = field(default_factory=Repair)
    auditwheel: AuditwheelOptions = field(default_factory=AuditwheelOptions)
    shrink: Shrink = field(default_factory=Shrink)
    llvm: Path | None = None
    libs: Sequence[Path] = ()
    ldpaths: Sequence[Path] | None = None
    max_size: int | None = None
    level: int | None = None


@dataclass(frozen=True)
class Repaired:
    """One input, its result, and what was changed."""

    wheel: Path
    output: Path
    report: Report

    def as_json(self) -> dict[str, object]:
        return {"input": str(self.wheel), "output": str(self.output), **self.report.as_json()}


def repair_each(context: Context, wheels: Sequence[Path], options: Options) -> Iterator[Repaired]:
    """Repair wheels in turn. The first failure stops the run, and writes nothing for that wheel."""
    outputs = Outputs(options.folder, wheels, options.max_size)
    for folder in options.libs:
        if not folder.is_dir():
            raise UsageError(f"--libs: there is no folder {folder}.", "correct the path.")
    for wheel in wheels:
        if len(wheels) > 1:
            console.say(f"repairing {wheel.name}")
        with context.scratch() as scratch:
            yield _repair(context, wheel, options, outputs, scratch)


def repack_each(
    context: Context, wheels: Sequence[Path], folder: Path, max_size: int | None
) -> Iterator[Path]:
    """Write each wheel's members into a smaller file in ``folder``."""
    outputs = Outputs(folder, wheels, max_size)
    for wheel in wheels:
        outputs.check_name(wheel.name)
        with context.scratch() as scratch:
            result = scratch / wheel.name
            archive.repack(wheel, result, max_size)
            if result.stat().st_size > wheel.stat().st_size:
                shutil.copyfile(wheel, result)
            yield outputs.add(wheel, result)


def folders_in(text: str) -> list[Path]:
    """Split a list such as ``LD_LIBRARY_PATH``."""
    return [Path(entry).absolute() for entry in text.split(os.pathsep) if entry]


def _repair(
    context: Context, wheel: Path, options: Options, outputs: Outputs, scratch: Path
) -> Repaired:
    tree = UnpackedWheel.unpack(wheel, scratch / "wheel")
    if split_record.read(tree):
        raise UsageError(f"{wheel.name} comes from a split.", "repair the whole wheel, then split.")
    tree.rename(None, None)  # The file's name will be normalised, and .dist-info has to match.
    if options.level is None:
        tree.head_start = packing.HeadStart()
    binaries = tree.binaries()
    report = Report()
    debug = None
    if _is_pure(tree, binaries):
        console.detail("the wheel has no native code for one platform, so it keeps its tag")
    else:
        platform = _platform_of(tree, binaries, options.auditwheel.plat)
        settings = Settings(shrink=options.shrink)
        job = RepairContext(context, context.runner, platform, settings, scratch, report)
        debug = systems.repair(job, tree, _request(options, platform, binaries, scratch))
    outputs.check_name(tree.file_name)
    # Unless a level was chosen, pack harder for a wheel that is just over PyPI's limit.
    budget = options.max_size or (Settings.max_size if options.level is None else None)
    result = tree.pack(scratch / "result", budget, options.level)
    output = outputs.add(wheel, result)
    if debug:
        with files.replacing(debug_archive(output)) as partial:
            shutil.copyfile(debug, partial)
    return Repaired(wheel, output, report)


def _request(
    options: Options, platform: Platform | None, binaries: Sequence[Binary], scratch: Path
) -> Request:
    libs = [folder.absolute() for folder in options.libs]
    variable = platform.traits.library_path if platform else "LD_LIBRARY_PATH"
    library_path = folders_in(os.environ.get(variable, "")) if options.ldpaths is None else []
    elves = [binary for binary in binaries if isinstance(binary, Elf)]
    system: list[Path] = []
    if platform is None or platform.system == "linux":
        # The loader does not read this variable, so it must not win over a RUNPATH.
        libs += folders_in(os.environ.get("AUDITWHEEL_LD_LIBRARY_PATH", ""))
        for arch in sorted({binary.arch for binary in elves}):
            system += loader.system_folders(arch)
    built_with = []
    for binary in elves:
        built_with += loader.folders(binary.search_path, binary.path.parent)
    if options.llvm:
        llvm: Install | None = _given(options.llvm)
    else:
        llvm = _found_in([*built_with, *libs, *library_path], scratch)
    search = [*libs, *library_path, *(system if options.ldpaths is None else options.ldpaths)]
    if library_path:  # What the command line names wins over the environment.
        library_path[:0] = [*(llvm.libraries if llvm and options.llvm else ()), *libs]
    auditwheel = dataclasses.replace(options.auditwheel, library_path=library_path)
    return Request(options.settings, search, llvm, options=auditwheel)


def _is_pure(tree: UnpackedWheel, binaries: Sequence[Binary]) -> bool:
    """A pure wheel may carry launchers for several systems, as pip's does."""
    if any(tag.platform != "any" for tag in tree.tags):
        return False
    built_for = {(binary.system, binary.arches) for binary in binaries}
    return len(built_for) != 1 and all(binary.is_program for binary in binaries)


def _platform_of(
    tree: UnpackedWheel, binaries: Sequence[Binary], plat: str | None
) -> Platform | None:
    """Go by the tag, or for a wheel that claims to be pure, by its binaries."""
    tag = min(tag.platform for tag in tree.tags)
    if tag == "any":
        binary = max(binaries, key=lambda binary: (binary.is_module, not binary.is_program))
        if not (isinstance(binary, Elf) or plat):
            return platforms.named(f"{binary.system}-{binary.arches[0]}")
        tag = plat or f"linux_{binary.arches[0]}"
    if (found := tags.parse(tag)) and found.system == "linux":
        return platforms.PLATFORMS.get(f"linux-{found.arches[0]}")
    for platform in platforms.PLATFORMS.values():
        if tags.is_for(platform, tag):
            return platform
    raise UsageError(
        f"repair takes no wheel for {tag}.", "it takes wheels for Linux, macOS and win_amd64."
    )


def _given(prefix: Path) -> Install:
    if not prefix.is_dir():
        raise UsageError(
            f"--llvm: there is no folder {prefix}.", "give the prefix of an LLVM install."
        )
    found = install.inspect(prefix.resolve(), key="", origin=str(prefix), reused=True)
    is_conda = any(found.prefix.glob(f"conda-meta/llvmdev-{found.version}-*.json"))
    commit = known_builds.RELEASE_COMMITS.get(found.version) if is_conda else None
    return found.at_commit(commit)


def _found_in(folders: list[Path], scratch: Path) -> Install | None:
    """Take the LLVM that the wheel's search paths lead to."""
    for folder in folders:
        has_llvm = os.path.exists(folder / "cmake/llvm/LLVMConfig.cmake")  # noqa: PTH110
        if has_llvm and folder.name == "lib" and not folder.is_relative_to(scratch):
            return _given(folder.parent)
    return None
