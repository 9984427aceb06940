"""Reads a binary of any system's format. What the formats have in common serves most rules."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with
from wheelyard._systems import protocol

_LLVM_MESSAGES = (b"LLVM ERROR: ", b"<<UNKNOWN SSA VALUE>>")


class Binary(Protocol):
    """A program or a shared library. Each reading of a file equals only itself."""

    def __hash__(self) -> int: ...
    @property
    def path(self) -> Path: ...
    @property
    def system(self) -> str: ...
    @property
    def arches(self) -> tuple[str, ...]: ...
    @property
    def is_program(self) -> bool: ...
    @property
    def exports(self) -> set[str]: ...
    @property
    def imports(self) -> set[str]: ...

    @property
    def is_module(self) -> bool:
        """Whether Python can import it."""

    @property
    def soname(self) -> str:
        """The name that it gives itself, if any."""

    @property
    def build_id(self) -> str:
        """What the linker marked it with, if anything."""

    @property
    def needed(self) -> tuple[str, ...]:
        """The libraries without which it does not load."""

    @property
    def search_path(self) -> tuple[str, ...]:
        """Where it tells the loader to look for them."""

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""


class Span(Protocol):
    """Where a section lies in its file."""

    @property
    def name(self) -> str: ...
    @property
    def offset(self) -> int: ...
    @property
    def size(self) -> int: ...


@dataclass(frozen=True)
class Region:
    """A ``Span`` of a file, be it a section or a table."""

    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class BinaryFormat:
    """A system's slot for reading its binaries."""

    magics: tuple[bytes, ...]  # How its files start, in four bytes at most.
    read: Callable[[Path], Binary | None]
    module_file: re.Pattern[str]  # Python imports a file of such a name, so it must be a binary.
    sections: Callable[[Path], Sequence[Span]] | None = None  # Without it, sizes has no details.
    debug_sections: tuple[str, ...] = ()  # How the names start of those that a strip removes.


@functools.cache
def every() -> list[BinaryFormat]:
    return [system.binary_format for system in protocol.every()]


@functools.cache
def magics() -> tuple[bytes, ...]:
    """Return the first bytes that mark a binary of any format."""
    return tuple(magic for known in every() for magic in known.magics)


def read(path: Path) -> Binary | None:
    """Read a program or a shared library. Any other file gives ``None``."""
    if not starts_with(path, *magics()):
        return None
    return next(filter(None, (known.read(path) for known in every())), None)


def is_named_as_module(member: str) -> bool:
    """Say whether some system's Python would import a file of this name as native code."""
    return any(known.module_file.fullmatch(member) for known in every())


def require(path: Path) -> Binary:
    """Read a file that has to be a program or a shared library."""
    binary = read(path)
    if binary is None:
        raise MalformedBinaryError(path, "it is no executable or shared library")
    return binary


def uses_python(binary: Binary) -> bool:
    """Say whether a binary is built for a Python."""
    return binary.is_module or any(name.startswith(("Py", "_Py")) for name in binary.imports)


def holds_llvm(binary: Binary) -> bool:
    """Say whether LLVM or MLIR was linked into a binary statically, by their own messages."""
    return contains(binary, *_LLVM_MESSAGES)


def contains(binary: Binary, *texts: bytes) -> bool:
    """Say whether any of the texts is anywhere in a binary."""
    with mapped(binary.path) as data:
        return any(data.find(text) >= 0 for text in texts)
