"""Repairs or repacks any wheel, with no config and outside the pipeline."""

import os
import shutil
from pathlib import Path

from wheelyard._binary import loader
from wheelyard._binary.elf import Elf
from wheelyard._config.model import Repair, Settings
from wheelyard._core import console, files, platforms
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._llvm import install, prebuilt
from wheelyard._llvm.install import Install
from wheelyard._repair import systems
from wheelyard._repair.request import Bench, Request
from wheelyard._wheel import archive
from wheelyard._wheel.tree import Tree
from wheelyard._wheel.wheelhouse import debug_archive


def repair(
    yard: Yard, wheel: Path, folder: Path, prefix: Path | None, settings: Repair, budget: int
) -> None:
    """Repair a Linux wheel into ``folder``, with the oldest manylinux tag that is true of it."""
    with yard.scratch() as scratch:
        tree = Tree.unpack(wheel, scratch / "wheel")
        tags = sorted(tag.platform for tag in tree.tags)
        if not any(tag.startswith(("linux", "manylinux", "any")) for tag in tags):
            raise UsageError(
                f"{wheel.name} is not for Linux with glibc, which is all that repair takes."
            )
        binaries = [one for one in tree.binaries() if isinstance(one, Elf)]
        arches = [one.arch for one in platforms.PLATFORMS.values() if tags[0].endswith(one.arch)]
        arches += [binary.arch for binary in binaries]
        platform = platforms.named(f"linux-{arches[0]}") if arches else platforms.host()
        listed = [Path(one) for one in os.environ.get("LD_LIBRARY_PATH", "").split(":") if one]
        listed = [path.resolve() for path in listed]
        built_with = [
            f for b in binaries for f in loader.folders(b.runpath or b.rpath, b.path.parent)
        ]
        llvm = _given(prefix) if prefix else _found_in([*built_with, *listed], scratch)
        request = Request(settings, [*listed, *loader.system_folders(platform.arch)], llvm)
        debug = systems.repair(
            Bench(yard, yard.runner, platform, Settings(), scratch), tree, request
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
