"""Repairs or repacks any wheel, with no config and outside the pipeline."""

import dataclasses
import os
import shutil
from collections.abc import Collection, Iterator, Sequence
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
from wheelyard._link import expiry, records
from wheelyard._llvm import install, known_builds
from wheelyard._llvm.install import Install
from wheelyard._passes import table
from wheelyard._passes.kinds import Draft
from wheelyard._passes.standalone.outputs import Outputs
from wheelyard._release.wheelhouse import debug_archive
from wheelyard._repair.editor import Editor, folders_in
from wheelyard._repair.report import Report
from wheelyard._repair.request import AuditwheelOptions, RepairContext, Request
from wheelyard._systems import platforms, protocol
from wheelyard._systems.platforms import Platform
from wheelyard._systems.protocol import System
from wheelyard._wheel import archive, packing, split_record
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class RepairOptions:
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
    flags: Collection[str] = ()  # Those that were typed, of the ones that a system may not honour.


@dataclass(frozen=True)
class Repaired:
    """One input, its result, and what was changed."""

    wheel: Path
    output: Path
    report: Report

    def as_json(self) -> dict[str, object]:
        return {"input": str(self.wheel), "output": str(self.output), **self.report.as_json()}


def repair_each(
    context: Context, wheels: Sequence[Path], options: RepairOptions
) -> Iterator[Repaired]:
    """Repair wheels in turn. The first failure stops the run, and writes nothing for that wheel."""
    outputs = Outputs(options.folder, wheels, options.max_size)
    expiry.sweep(context.cache / records.FOLDER)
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


def _repair(
    context: Context, wheel: Path, options: RepairOptions, outputs: Outputs, scratch: Path
) -> Repaired:
    tree = UnpackedWheel.unpack(wheel, scratch / "wheel")
    if split_record.read(tree):
        raise UsageError(f"{wheel.name} comes from a split.", "repair the whole wheel, then split.")
    tree.rename(None, None)  # The file's name will be normalised, and .dist-info has to match.
    if options.level is None:
        tree.head_start = packing.HeadStart()
    binaries = tree.binaries()
    job = RepairContext(context, context.runner, None, Settings(shrink=options.shrink), scratch)
    request = Request(options.settings)
    if _is_pure(tree, binaries):
        console.detail("the wheel has no native code for one platform, so it keeps its tag")
    else:
        system, platform = _target_of(tree, binaries, options.auditwheel.plat)
        job = dataclasses.replace(job, platform=platform, other_system=system)
        _refuse([flag for flag in system.editor.unsupported_flags if flag in options.flags], wheel)
        options = _without_foreign_plat(options, system)
        request = _request(options, system.editor, binaries, scratch)
    # Unless a level was chosen, pack harder for a wheel that is just over PyPI's limit.
    budget = options.max_size or (Settings.max_size if options.level is None else None)
    draft = Draft(job, request, tree, links=context.cache, budget=budget, level=options.level)
    draft = table.run_on_wheel(draft)
    assert draft.packed is not None
    output = outputs.add(wheel, draft.packed)
    if draft.debug:
        with files.replacing(debug_archive(output)) as partial:
            shutil.copyfile(draft.debug, partial)
    return Repaired(wheel, output, job.report)


def _without_foreign_plat(options: RepairOptions, system: System) -> RepairOptions:
    """Ignore a build image's AUDITWHEEL_PLAT for a wheel of another system."""
    tag = tags.parse(options.auditwheel.plat or "")
    if "--plat" in options.flags or tag is None or tag.system == system.name:
        return options
    return dataclasses.replace(
        options, auditwheel=dataclasses.replace(options.auditwheel, plat=None)
    )


def _refuse(flags: Sequence[str], wheel: Path) -> None:
    if flags:
        listed = " and ".join(flags)
        raise UsageError(
            f"repair cannot honour {listed} on the system that {wheel.name} is for.",
            f"leave out {listed} for this wheel.",
        )


def _request(
    options: RepairOptions, editor: Editor, binaries: Sequence[Binary], scratch: Path
) -> Request:
    libs = [*(folder.absolute() for folder in options.libs), *editor.named_folders()]
    library_path = []
    of_machine = options.ldpaths
    if of_machine is None:
        library_path = folders_in(os.environ.get(editor.library_path, ""))
        of_machine = editor.machine_folders(binaries)
    if options.llvm:
        llvm: Install | None = _given(options.llvm)
    else:
        llvm = _found_in([*editor.built_with(binaries), *libs, *library_path], scratch)
    search = [*libs, *library_path, *of_machine]
    if library_path:  # What the command line names wins over the environment.
        library_path[:0] = [*(llvm.libraries if llvm and options.llvm else ()), *libs]
    auditwheel = dataclasses.replace(options.auditwheel, library_path=library_path)
    return Request(options.settings, search, llvm, options=auditwheel)


def _is_pure(tree: UnpackedWheel, binaries: Sequence[Binary]) -> bool:
    """Say whether a wheel runs anywhere. It may carry launchers for several systems, like pip."""
    if any(tag.platform != "any" for tag in tree.tags):
        return False
    built_for = {(binary.system, binary.arches) for binary in binaries}
    return len(built_for) != 1 and all(binary.is_program for binary in binaries)


def _target_of(
    tree: UnpackedWheel, binaries: Sequence[Binary], plat: str | None
) -> tuple[System, Platform | None]:
    """Go by the tag, or for a wheel that claims to be pure, by ``--plat`` or its binaries."""
    tag = min(tag.platform for tag in tree.tags)
    if tag == "any" and not plat:
        binary = max(binaries, key=lambda binary: (binary.is_module, not binary.is_program))
        system = protocol.named(binary.system)
        name = f"{binary.system}-{binary.arches[0]}"
        if system.editor.edits_any_arch:
            return system, platforms.PLATFORMS.get(name)
        return system, platforms.named(name)
    if tag == "any" and plat:
        tag = plat
    for platform in platforms.PLATFORMS.values():
        if tags.is_for(platform, tag):
            return protocol.of(platform), platform
    parsed = tags.parse(tag)
    if parsed and protocol.named(parsed.system).editor.edits_any_arch:
        return protocol.named(parsed.system), None
    raise UsageError(
        f"repair takes no wheel for {tag}.", "it takes wheels for Linux, macOS and Windows."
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
