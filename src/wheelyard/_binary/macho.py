"""Reads what dyld and the kernel read from a Mach-O file, and checks its signature's hashes."""

import functools
import hashlib
import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from wheelyard._binary.malformed import mapped, starts_with

_THIN = {b"\xcf\xfa\xed\xfe": 32, b"\xce\xfa\xed\xfe": 28}  # And the size of the header.
_FAT = {b"\xca\xfe\xba\xbe": ">8xII4x", b"\xca\xfe\xba\xbf": ">8xQQ8x"}
MAGICS = (*_THIN, *_FAT)
_MOST_SLICES = 20  # A Java class has the same magic, and then a larger number.
_CPUS = {7: "i386", 0x01000007: "x86_64", 0x0100000C: "arm64"}
_PROGRAM, _LOADABLE = 2, (2, 6, 8)
_SYMTAB, _SEGMENT, _ID, _UUID, _SIGNATURE, _MIN_MACOS, _BUILD = 2, 0x19, 0xD, 0x1B, 0x1D, 0x24, 0x32
_RPATH, _WEAK_LIBRARY = 0x8000001C, 0x80000018
_LIBRARIES = (0xC, 0x20, 0x8000001F, 0x80000023)
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}


@dataclass
class Slice:
    """The code for one architecture. Offsets count from the start of the file."""

    arch: str
    kind: int
    start: int
    size: int
    wide: bool
    name: str = ""
    uuid: str = ""
    minimum: tuple[int, int] = (0, 0)
    for_macos: bool = True
    needed: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    rpaths: list[str] = field(default_factory=list)
    symbols: tuple[int, ...] = (0, 0, 0, 0)
    signature: int | None = None


@dataclass(frozen=True, eq=False)
class MachO:
    """A program, a library or a bundle, for one architecture or several."""

    system: ClassVar[str] = "macos"

    path: Path
    slices: tuple[Slice, ...]

    @property
    def arches(self) -> tuple[str, ...]:
        return tuple(one.arch for one in self.slices)

    @property
    def is_program(self) -> bool:
        return self.slices[0].kind == _PROGRAM

    @property
    def is_module(self) -> bool:
        if not self.exports:  # A fully stripped file lists them only for dyld.
            return self.path.suffix == ".so"
        return any(name.startswith(("PyInit_", "PyModExport_")) for name in self.exports)

    @property
    def soname(self) -> str:
        return self.slices[0].name

    @property
    def build_id(self) -> str:
        return self.slices[0].uuid

    @property
    def needed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for one in self.slices for name in one.needed))

    @property
    def optional(self) -> tuple[str, ...]:
        """The libraries that are linked weakly, and so may be missing."""
        return tuple(dict.fromkeys(name for one in self.slices for name in one.optional))

    @property
    def rpath(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry for one in self.slices for entry in one.rpaths))

    @property
    def exports(self) -> set[str]:
        return self._symbols[0]

    @property
    def imports(self) -> set[str]:
        return self._symbols[1]

    def section(self, name: str) -> bytes:
        """No rule reads a section of a Mach-O file, and none holds GPU code."""
        return b""

    def is_signed_right(self, part: Slice) -> bool:
        """Say whether a slice has a signature, whose hashes are those of its pages."""
        if part.signature is None:
            return False
        with mapped(self.path) as data:
            magic, count = struct.unpack_from(">I4xI", data, part.signature)
            if magic != 0xFADE0CC0 or count > 64:
                return False
            index = (
                struct.unpack_from(">II", data, part.signature + 12 + 8 * n) for n in range(count)
            )
            directories = [at for slot, at in index if slot == 0 or 0x1000 <= slot < 0x1005]
            return bool(directories) and all(
                _pages_match(data, part.start, part.signature + at) for at in directories
            )

    @functools.cached_property
    def _symbols(self) -> tuple[set[str], set[str]]:
        """The external symbols, as C spells them: those defined, then those that are needed."""
        found: tuple[set[str], set[str]] = set(), set()
        with mapped(self.path) as data:
            for part in self.slices:
                at, count, strings, size = part.symbols
                row = struct.Struct("<IBxH8x" if part.wide else "<IBxH4x")
                at, strings = part.start + at, part.start + strings
                names = data[strings : strings + size].decode("latin-1")
                for name, kind, notes in row.iter_unpack(data[at : at + count * row.size]):
                    undefined = not kind & 0x0E
                    if kind & 0xF1 == 1 and not (undefined and notes & 0x40):
                        end = names.find("\0", name, name + 4096)
                        found[undefined].add(names[name + 1 : max(end, name)])
        return found


def read(path: Path) -> MachO | None:
    """Read a loadable Mach-O file. Any other file gives ``None``."""
    if not starts_with(path, *MAGICS):
        return None
    with mapped(path) as data:
        slices = [_slice(data, start, end) for start, end in _spans(data)]
    loadable = tuple(one for one in slices if one and one.kind in _LOADABLE)
    return MachO(path, loadable) if loadable else None


def _spans(data: mmap.mmap) -> Iterator[tuple[int, int]]:
    if data[:4] in _THIN:
        yield 0, len(data)
        return
    row, (count,) = struct.Struct(_FAT[data[:4]]), struct.unpack_from(">I", data, 4)
    for number in range(count if count <= _MOST_SLICES else 0):
        start, size = row.unpack_from(data, 8 + number * row.size)
        if start + size > len(data):
            raise ValueError("a slice ends past the file")
        yield start, start + size


def _slice(data: mmap.mmap, start: int, end: int) -> Slice | None:
    header = _THIN.get(data[start : start + 4])
    if header is None:
        return None  # A static library.
    cpu, kind, count = struct.unpack_from("<4xI4xII", data, start)
    part = Slice(_CPUS.get(cpu, f"CPU {cpu:#x}"), kind, start, end - start, header == 32)
    at = start + header
    for _ in range(count):
        command, size = struct.unpack_from("<II", data, at)
        if size < 8 or at + size > end:
            raise ValueError("a load command has a wrong size")
        _take(part, command, data[at : at + size])
        at += size
    return part


def _take(part: Slice, command: int, body: bytes) -> None:
    def text() -> str:
        at = struct.unpack_from("<I", body, 8)[0]
        return body[at:].partition(b"\0")[0].decode(errors="replace")

    def version(at: int) -> tuple[int, int]:
        minor, major = struct.unpack_from("<xBH", body, at)
        return major, minor

    if command in _LIBRARIES:
        part.needed.append(text())
    elif command == _WEAK_LIBRARY:
        part.optional.append(text())
    elif command == _RPATH:
        part.rpaths.append(text())
    elif command == _ID:
        part.name = text()
    elif command == _UUID:
        part.uuid = body[8:].hex()
    elif command == _MIN_MACOS:
        part.minimum = version(8)
    elif command == _BUILD and not any(part.minimum):
        part.minimum, part.for_macos = version(12), body[8] == 1
    elif command == _SYMTAB:
        part.symbols = struct.unpack_from("<4I", body, 8)
    elif command == _SIGNATURE:
        part.signature = part.start + struct.unpack_from("<I", body, 8)[0]
    elif command == _SEGMENT and sum(struct.unpack_from("<QQ", body, 40)) > part.size:
        raise ValueError("a segment ends past the file")


def _pages_match(data: mmap.mmap, start: int, directory: int) -> bool:
    hashes, count, limit, size, kind, power = struct.unpack_from(">16xI8xIIBBxB", data, directory)
    page = 1 << power if power else max(limit, 1)
    if kind not in _HASHES or size < 20 or page < 512 or count != -(-limit // page):
        return False
    for number in range(count):
        content = data[start + number * page : start + min((number + 1) * page, limit)]
        at = directory + hashes + number * size
        if hashlib.new(_HASHES[kind], content).digest()[:size] != data[at : at + size]:
            return False
    return True
