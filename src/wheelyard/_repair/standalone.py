"""Repairs or repacks any wheel, with no config and outside the pipeline."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import loader
from wheelyard._binary.elf import Elf
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._llvm import install, prebuilt
from wheelyard._llvm.install import Install
from wheelyard._repair import systems
from wheelyard._repair.request import RepairContext, Request
from wheelyard._util import console, files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.platforms import Platform
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel
from wheelyard._wheel.wheelhouse import debug_archive


def repair(
    context: Context,
    wheel: Path,
    folder: Path,
    prefix: Path | None,
    libs: Sequence[Path],
    settings: Repair,
    budget: int,
) -> None:
    """Repair a wheel into ``folder``, with the oldest tag that is true of it."""
    with context.scratch() as scratch:
        tree = UnpackedWheel.unpack(wheel, scratch / "wheel")
        binaries = tree.binaries()
        platform = _platform_of(tree, binaries)
        listed = os.environ.get(platform.traits.library_path, "").split(os.pathsep)
        search = [one.resolve() for one in (*libs, *map(Path, filter(None, listed)))]
        elves = [binary for binary in binaries if isinstance(binary, Elf)]
        built_with = [f for b in elves for f in loader.folders(b.search_path, b.path.parent)]
        llvm = _given(prefix) if prefix else _found_in([*built_with, *search], scratch)
        request = Request(
            settings, [*search, *(loader.system_folders(platform.arch) if elves else ())], llvm
        )
        debug = systems.repair(
            RepairContext(context, context.runner, platform, Settings(), scratch), tree, request
        )
        _refuse_to_replace(wheel, folder / tree.file_name)
        output = tree.pack(folder, budget)
        if debug:
            with files.replacing(debug_archive(output)) as partial:
                shutil.copyfile(debug, partial)
    _announce(wheel, output)


def repack(wheel: Path, folder: Path, budget: int | None) -> None:
    """Write the wheel's members into a smaller file in ``folder``."""
    output = folder / wheel.name
    _refuse_to_replace(wheel, output)
    with files.replacing(output) as partial:
        archive.repack(wheel, partial, budget)
        if partial.stat().st_size > wheel.stat().st_size:
            shutil.copyfile(wheel, partial)
        if budget and (size := partial.stat().st_size) > budget:
            raise WheelyardError(
                f"{wheel.name} packs to {size:,} bytes, which is still over {budget:,}.",
                "see what would help with `wheelyard check-size`.",
            )
    _announce(wheel, output)


def _platform_of(tree: UnpackedWheel, binaries: Sequence[Binary]) -> Platform:
    """Go by the tag, or for a wheel that claims to be pure, by its first binary."""
    tag = min(tag.platform for tag in tree.tags)
    if tag == "any":
        first = binaries[0] if binaries else None
        return platforms.named(f"{first.system}-{first.arches[0]}") if first else platforms.host()
    for platform in platforms.PLATFORMS.values():
        if re.search(platform.in_tags, tag) and "musl" not in tag:
            return platform
    raise UsageError(
        f"repair takes no wheel for {tag}.",
        f"it takes {', '.join(platforms.PLATFORMS)}, on Linux with glibc.",
    )


def _given(prefix: Path) -> Install:
    if not prefix.is_dir():
        raise UsageError(
            f"--llvm: there is no folder {prefix}.", "give the prefix of an LLVM install."
        )
    found = install.inspect(prefix.resolve(), key="", origin=str(prefix), reused=True)
    is_conda = any(found.prefix.glob(f"conda-meta/llvmdev-{found.version}-*.json"))
    commit = prebuilt.RELEASE_COMMITS.get(found.version) if is_conda else None
    return found.at_commit(commit)


def _found_in(folders: list[Path], scratch: Path) -> Install | None:
    """Take the LLVM that the wheel's search paths lead to."""
    outside = (folder for folder in folders if not folder.is_relative_to(scratch))
    library = next((f for f in outside if (f / "cmake/llvm/LLVMConfig.cmake").exists()), None)
    return _given(library.parent) if library and library.name == "lib" else None


def _refuse_to_replace(wheel: Path, output: Path) -> None:
    if output.exists() and output.samefile(wheel):
        raise UsageError(f"The result would replace {wheel}.", "give another folder with -w.")


def _announce(wheel: Path, output: Path) -> None:
    console.detail(f"{wheel.stat().st_size:,} bytes -> {output.stat().st_size:,} bytes")
    console.result(str(output))
