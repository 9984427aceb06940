"""Traces a library of a Linux wheel to its source: build.conda, the LLVM, or this machine."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._repair import origins
from wheelyard._repair.origins import LibraryOrigin
from wheelyard._repair.request import Request
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import system_copies
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.twins import are_twins

_LLVM_FIX = "raise tool.wheelyard.glibc, or use `--from-source` in place of a prebuilt LLVM."
_COPY_FIX = (
    "have the project's install step leave this machine's libraries out; if it has an option for"
    " that, set it in build.cmake. The repair bundles what the wheel needs, from the LLVM and from"
    " build.conda."
)
_MACHINE_FIX = "take that library from build.conda, or build it with the project."


def of(binary: Elf, request: Request, *, is_own: bool) -> LibraryOrigin | None:
    """Say where a binary came from. One that the project built gives ``None``.

    ``is_own`` means that the raw wheel holds it. Then it may be a copy that an install step made.
    """
    if not is_own:
        return _of_file(binary.path, binary.arch, request)
    original = _original(binary, request)
    if original is None:
        return None
    if _is_this_machines(original, binary.arch):
        return LibraryOrigin(f"a copy of this machine's {original}, made by the build", _COPY_FIX)
    origin = _of_file(original, binary.arch, request)
    return LibraryOrigin(f"{origin.text}, copied by the build", origin.fix)


@contextlib.contextmanager
def explaining(graph: DependencyGraph, request: Request) -> Iterator[None]:
    """Add to an error the origin of each library that it names."""
    # The wheel's own files are about to be edited, and then no longer match their originals.
    found = {binary: of(binary, request, is_own=True) for binary in graph.own}
    try:
        yield
    except WheelyardError as error:
        found |= {binary: of(binary, request, is_own=False) for binary in graph.outside}
        lines = []
        for binary, origin in found.items():
            # A bundled library's name gains a hash after its stem.
            stem = re.escape(binary.path.name.partition(".")[0])
            if origin and origin.text not in error.cause and re.search(rf"\b{stem}\b", error.cause):
                lines.append(f"{binary.path.name} is {origin.text}.")
        if not lines or type(error) is not WheelyardError:
            raise
        raise WheelyardError("\n".join([error.cause, *lines]), error.fix) from None


def report_copies(own: Iterable[Elf], request: Request) -> None:
    """Name this machine's libraries in a locked build's wheel, as no lock or key covers them."""
    for binary in own:
        origin = of(binary, request, is_own=True)
        if origin and origin.fix == _COPY_FIX:
            console.warn(f"{binary.path.name} is {origin.text}. To lock it, {origin.fix}")


def _of_file(file: Path, arch: str, request: Request) -> LibraryOrigin:
    def is_in(folder: Path) -> bool:
        return file.resolve().is_relative_to(folder.resolve())

    if request.conda and is_in(request.conda):
        return LibraryOrigin(origins.of_conda(file.resolve()), origins.CONDA_FIX)
    if request.llvm and is_in(request.llvm.folder):
        return LibraryOrigin(f"from the LLVM of {request.llvm.origin}", _LLVM_FIX)
    if _is_this_machines(file, arch):
        return LibraryOrigin(f"this machine's {file}", _MACHINE_FIX)
    return LibraryOrigin(f"from {file.parent}")


def _original(binary: Elf, request: Request) -> Path | None:
    """Find the file that a library is a copy of. It has the same soname and the same code."""
    if not binary.soname:
        return None
    for folder in [*request.folders, *loader.system_folders(binary.arch)]:
        file = folder / binary.soname
        other = elf.read(file) if file.is_file() else None
        if other and are_twins(binary, other):
            return file.resolve()
    return None


def _is_this_machines(file: Path, arch: str) -> bool:
    return system_copies.is_system_folder(file.resolve().parent, arch)
