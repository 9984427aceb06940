"""Reads what dyld and the kernel read from a Mach-O file."""

import functools
import itertools
import mmap
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from wheelyard._binary.formats import BinaryFormat
from wheelyard._binary.malformed import mapped, starts_with
from wheelyard._systems.macos import code_signature

_WIDE_MAGIC = b"\xcf\xfa\xed\xfe"
_HEADER_SIZES = {_WIDE_MAGIC: 32, b"\xce\xfa\xed\xfe": 28}
# Each slice's offset and size, in a file for several architectures.
_FAT_ROWS = {b"\xca\xfe\xba\xbe": ">8xII4x", b"\xca\xfe\xba\xbf": ">8xQQ8x"}
MAGICS = (*_HEADER_SIZES, *_FAT_ROWS)
_FAT_HEADER = struct.Struct(">4xI")
_MOST_SLICES = 20  # A Java class has the same magic, and then a larger number.
_CPUS = {7: "i386", 0x01000007: "x86_64", 0x0100000C: "arm64"}
_LONGEST_NAME = 4096

# These have their names from <mach-o/loader.h> and <mach-o/nlist.h>.
_MH_EXECUTE = 2
_MH_DYLIB = 6
_MH_BUNDLE = 8
_LC_SYMTAB = 0x2
_LC_LOAD_DYLIB = 0xC
_LC_ID_DYLIB = 0xD
_LC_SEGMENT_64 = 0x19
_LC_UUID = 0x1B
_LC_CODE_SIGNATURE = 0x1D
_LC_LAZY_LOAD_DYLIB = 0x20
_LC_VERSION_MIN_MACOSX = 0x24
_LC_BUILD_VERSION = 0x32
_LC_LOAD_WEAK_DYLIB = 0x80000018
_LC_RPATH = 0x8000001C
_LC_REEXPORT_DYLIB = 0x8000001F
_LC_LOAD_UPWARD_DYLIB = 0x80000023
_PLATFORM_MACOS = 1
_N_EXT = 0x01
_N_TYPE = 0x0E
_N_PEXT = 0x10
_N_STAB = 0xE0
_N_WEAK_REF = 0x40

_LOADABLE = (_MH_EXECUTE, _MH_DYLIB, _MH_BUNDLE)
_NEEDS_LIBRARY = (_LC_LOAD_DYLIB, _LC_LAZY_LOAD_DYLIB, _LC_REEXPORT_DYLIB, _LC_LOAD_UPWARD_DYLIB)
_COMMAND = struct.Struct("<II")  # Every load command starts with its kind and its size.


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
        return tuple(part.arch for part in self.slices)

    @property
    def is_program(self) -> bool:
        return self.slices[0].kind == _MH_EXECUTE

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
        return _merged(part.needed for part in self.slices)

    @property
    def optional(self) -> tuple[str, ...]:
        """The libraries that are linked weakly, and so may be missing."""
        return _merged(part.optional for part in self.slices)

    @property
    def rpath(self) -> tuple[str, ...]:
        return _merged(part.rpaths for part in self.slices)

    @property
    def search_path(self) -> tuple[str, ...]:
        return self.rpath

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
            return code_signature.matches(data, part.start, part.signature)

    @functools.cached_property
    def _symbols(self) -> tuple[set[str], set[str]]:
        """The external symbols, as C spells them: those defined, then those that are needed."""
        defined = set()
        needed = set()
        with mapped(self.path) as data:
            for part in self.slices:
                for name, kind, description in _external_symbols(data, part):
                    if kind & _N_TYPE:
                        defined.add(name)
                    elif not description & _N_WEAK_REF:
                        needed.add(name)
        return defined, needed


def _merged(lists: Iterable[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(itertools.chain.from_iterable(lists)))


def _external_symbols(data: mmap.mmap, part: Slice) -> Iterator[tuple[str, int, int]]:
    table_offset, count, strings_offset, strings_size = part.symbols
    row = struct.Struct("<IBxH8x" if part.wide else "<IBxH4x")
    table_start = part.start + table_offset
    strings_start = part.start + strings_offset
    table = data[table_start : table_start + count * row.size]
    strings = data[strings_start : strings_start + strings_size].decode("latin-1")
    for start, kind, description in row.iter_unpack(table):
        if kind & _N_EXT and not kind & (_N_STAB | _N_PEXT):
            end = max(start, strings.find("\0", start, start + _LONGEST_NAME))
            yield strings[start + 1 : end], kind, description  # Without the leading underscore.


def read(path: Path) -> MachO | None:
    """Read a loadable Mach-O file. Any other file gives ``None``."""
    if not starts_with(path, *MAGICS):
        return None
    with mapped(path) as data:
        slices = [_read_slice(data, start, end) for start, end in _spans(data)]
    loadable = tuple(part for part in slices if part and part.kind in _LOADABLE)
    return MachO(path, loadable) if loadable else None


def _spans(data: mmap.mmap) -> Iterator[tuple[int, int]]:
    """Yield the offsets at which each slice starts and ends."""
    if data[:4] in _HEADER_SIZES:
        yield 0, len(data)
        return
    (count,) = _FAT_HEADER.unpack_from(data)
    if count > _MOST_SLICES:
        return
    row = struct.Struct(_FAT_ROWS[data[:4]])
    for number in range(count):
        start, size = row.unpack_from(data, _FAT_HEADER.size + number * row.size)
        if start + size > len(data):
            raise ValueError("a slice ends past the file")
        yield start, start + size


def _read_slice(data: mmap.mmap, start: int, end: int) -> Slice | None:
    magic = data[start : start + 4]
    if magic not in _HEADER_SIZES:
        return None  # A static library.
    cpu, kind, command_count = struct.unpack_from("<4xI4xII", data, start)
    part = Slice(_CPUS.get(cpu, f"CPU {cpu:#x}"), kind, start, end - start, magic == _WIDE_MAGIC)
    offset = start + _HEADER_SIZES[magic]
    for _ in range(command_count):
        command, size = _COMMAND.unpack_from(data, offset)
        if size < _COMMAND.size or offset + size > end:
            raise ValueError("a load command has a wrong size")
        _read_command(part, command, data[offset : offset + size])
        offset += size
    return part


def _read_command(part: Slice, command: int, whole: bytes) -> None:
    """Record in ``part`` what one load command says."""
    body = whole[_COMMAND.size :]
    if command in _NEEDS_LIBRARY:
        part.needed.append(_text(whole))
    elif command == _LC_LOAD_WEAK_DYLIB:
        part.optional.append(_text(whole))
    elif command == _LC_RPATH:
        part.rpaths.append(_text(whole))
    elif command == _LC_ID_DYLIB:
        part.name = _text(whole)
    elif command == _LC_UUID:
        part.uuid = body.hex()
    elif command == _LC_VERSION_MIN_MACOSX:
        minor, major = struct.unpack_from("<xBH", body)
        part.minimum = (major, minor)
    elif command == _LC_BUILD_VERSION and not any(part.minimum):
        platform, minor, major = struct.unpack_from("<IxBH", body)
        part.minimum = (major, minor)
        part.for_macos = platform == _PLATFORM_MACOS
    elif command == _LC_SYMTAB:
        part.symbols = struct.unpack_from("<4I", body)
    elif command == _LC_CODE_SIGNATURE:
        part.signature = part.start + struct.unpack_from("<I", body)[0]
    elif command == _LC_SEGMENT_64:
        offset, size = struct.unpack_from("<32xQQ", body)
        if offset + size > part.size:
            raise ValueError("a segment ends past the file")


def _text(command: bytes) -> str:
    """Return the string that a load command's first field points to."""
    (start,) = struct.unpack_from("<I", command, _COMMAND.size)
    return command[start:].partition(b"\0")[0].decode(errors="replace")


FORMAT = BinaryFormat(MAGICS, read, re.compile(r".*\.(abi3t?|cpython-3[\w-]+)\.so"))
