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
from wheelyard._systems.macos import code_signature, export_trie
from wheelyard._systems.macos import constants as mh

_HEADER_SIZES = {mh.MH_MAGIC_64: 32, b"\xce\xfa\xed\xfe": 28}
# Each slice's offset and size, in a file for several architectures.
_FAT_ROWS = {b"\xca\xfe\xba\xbe": ">8xII4x", b"\xca\xfe\xba\xbf": ">8xQQ8x"}
MAGICS = (*_HEADER_SIZES, *_FAT_ROWS)
_FAT_HEADER = struct.Struct(">4xI")
_MOST_SLICES = 20  # A Java class has the same magic, and then a larger number.
_CPUS = {7: "i386", 0x01000007: "x86_64", 0x0100000C: "arm64"}
_SPECIAL_CPUS = {("arm64", 2): "arm64e", ("x86_64", 8): "x86_64h"}  # By their subtypes.
_PLATFORM_MACOS = 1
_LOADABLE = (mh.MH_EXECUTE, mh.MH_DYLIB, mh.MH_BUNDLE)
# Since macOS 15, a command that has this marker says in flags how its library is linked.
_WITH_FLAGS = struct.pack("<II", 28, 0x1A741800)
_DYLIB_USE_REEXPORT = 2
_LOCAL_COUNT = struct.Struct("<12xI")  # In LC_DYSYMTAB.


@dataclass(frozen=True)
class Library:
    """A load command that links a library."""

    name: str
    is_weak: bool  # The file loads without it.
    is_reexported: bool  # Its exports count as the file's own.


@dataclass(frozen=True)
class MachOSection:
    """A section that has bytes in the file. Its offset counts from the start of the slice."""

    segment: str
    name: str
    offset: int
    size: int


@dataclass(eq=False)
class Slice:
    """The code for one architecture. ``start`` and ``signature`` are offsets in the file."""

    arch: str
    kind: int
    flags: int
    start: int
    size: int
    wide: bool
    room: int  # The offset of the first contents, at which the load commands have to end.
    commands: list[bytes] = field(default_factory=list)
    sections: list[MachOSection] = field(default_factory=list)
    name: str = ""
    uuid: str = ""
    minimum: tuple[int, int] = (0, 0)
    apple_sdk: int = 0  # The major version of Apple's SDK that it was linked with.
    for_macos: bool = True
    # A symbol names its library by its place in this list, counted from 1: its *ordinal*.
    libraries: list[Library] = field(default_factory=list)
    rpaths: list[str] = field(default_factory=list)
    # The symbols' offset and number, then their names' offset and size.
    symbols: tuple[int, ...] = (0, 0, 0, 0)
    local_count: int = 0  # How many of the symbols are local. They come first.
    trie: tuple[int, ...] = (0, 0)  # The offset and the size of the export trie.
    signature: int | None = None

    @property
    def needed(self) -> list[str]:
        return [library.name for library in self.libraries if not library.is_weak]

    @property
    def is_flat(self) -> bool:
        """Whether its imports name no library, so that any loaded file may answer them."""
        return not self.flags & mh.MH_TWOLEVEL

    def export_trie(self, file: mmap.mmap) -> bytes:
        offset, size = self.trie
        return file[self.start + offset : self.start + offset + size]


@dataclass(frozen=True)
class Symbols:
    """One slice's external symbols, as C spells them."""

    exports: set[str] = field(default_factory=set)
    weak_exports: set[str] = field(default_factory=set)  # dyld merges these across a process.
    optional: set[str] = field(default_factory=set)  # The imports that may be missing.
    imports: set[str] = field(default_factory=set)  # Those without which it does not load.
    ordinals: dict[str, int] = field(default_factory=dict)  # Of imports bound to one library.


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
        return self.slices[0].kind == mh.MH_EXECUTE

    @property
    def is_module(self) -> bool:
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
    def search_path(self) -> tuple[str, ...]:
        return _merged(part.rpaths for part in self.slices)

    @functools.cached_property
    def exports(self) -> set[str]:
        return set().union(*(self.symbols(part).exports for part in self.slices))

    @functools.cached_property
    def weak_exports(self) -> set[str]:
        return set().union(*(self.symbols(part).weak_exports for part in self.slices))

    @functools.cached_property
    def imports(self) -> set[str]:
        return set().union(*(self.symbols(part).imports for part in self.slices))

    def slice_for(self, arch: str) -> Slice:
        """Return the code for one of its architectures."""
        return self.slices[self.arches.index(arch)]

    def symbols(self, part: Slice) -> Symbols:
        return self._symbols[part]

    def strings(self) -> bytes:
        """Return the sections in which it may have a file's name."""
        return self._joined("__cstring", "__const", "__data", "__rodata", "__ustring")

    @property
    def constants(self) -> bytes:
        """The sections that have its string literals."""
        return self._joined("__cstring", "__const")

    def contents(self, part: Slice, *names: str) -> Iterator[bytes]:
        """Yield the bytes of a slice's sections of these names, or of all if none is given."""
        with mapped(self.path) as data:
            for section in part.sections:
                if section.name in names or not names:
                    start = part.start + section.offset
                    yield data[start : start + section.size]

    def _joined(self, *names: str) -> bytes:
        return b"\0".join(data for part in self.slices for data in self.contents(part, *names))

    def section(self, name: str) -> bytes:
        """Return nothing. Sections are read by name only for GPU code, which macOS lacks."""
        return b""

    def is_signed_right(self, part: Slice) -> bool:
        """Say whether a slice has a signature, whose hashes are those of its pages."""
        if part.signature is None:
            return False
        with mapped(self.path) as data:
            return code_signature.matches(data, part.start, part.signature)

    @functools.cached_property
    def _symbols(self) -> dict[Slice, Symbols]:
        with mapped(self.path) as data:
            return {part: _read_symbols(data, part) for part in self.slices}


def _merged(lists: Iterable[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(itertools.chain.from_iterable(lists)))


def _read_symbols(data: mmap.mmap, part: Slice) -> Symbols:
    found = Symbols()
    trie = part.export_trie(data)
    for name, entry in export_trie.entries(trie):
        symbol = name[1:].decode("latin-1")
        found.exports.add(symbol)
        if trie[entry] & mh.EXPORT_WEAK_DEFINITION:
            found.weak_exports.add(symbol)
    for symbol, kind, description in _external_symbols(data, part):
        if kind & mh.N_TYPE:
            found.exports.add(symbol)
        elif description & mh.N_WEAK_REF:
            found.optional.add(symbol)
        else:
            found.imports.add(symbol)
            # Any file in the process may define a weak symbol.
            if not (part.is_flat or description & mh.N_REF_TO_WEAK):
                found.ordinals[symbol] = description >> 8
    return found


def _external_symbols(data: mmap.mmap, part: Slice) -> Iterator[tuple[str, int, int]]:
    table_offset, count, strings_offset, strings_size = part.symbols
    row = struct.Struct("<IBxH8x" if part.wide else "<IBxH4x")
    table_start = part.start + table_offset
    strings_start = part.start + strings_offset
    table = data[table_start : table_start + count * row.size]
    strings = data[strings_start : strings_start + strings_size].decode("latin-1")
    for start, kind, description in row.iter_unpack(table):
        if kind & mh.N_EXT and not kind & (mh.N_STAB | mh.N_PEXT):
            end = max(start, strings.find("\0", start, start + export_trie.LONGEST_NAME))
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
    cpu, subtype, kind, command_count, flags = struct.unpack_from("<4xIB3xII4xI", data, start)
    arch = _CPUS.get(cpu, f"CPU {cpu:#x}")
    arch = _SPECIAL_CPUS.get((arch, subtype), arch)
    part = Slice(arch, kind, flags, start, end - start, magic == mh.MH_MAGIC_64, room=end - start)
    offset = start + _HEADER_SIZES[magic]
    for _ in range(command_count if kind in _LOADABLE else 0):
        _, size = mh.COMMAND.unpack_from(data, offset)
        if size < mh.COMMAND.size or offset + size > end:
            raise ValueError("a load command has a wrong size")
        _read_command(part, data[offset : offset + size])
        offset += size
    return part


def _read_command(part: Slice, whole: bytes) -> None:
    """Record in ``part`` what one load command says."""
    part.commands.append(whole)
    command = kind_of(whole)
    body = whole[mh.COMMAND.size :]
    if command in mh.LINKS_LIBRARY:
        flags = struct.unpack_from("<16xI", body)[0] if body.startswith(_WITH_FLAGS) else 0
        is_reexported = command == mh.LC_REEXPORT_DYLIB or bool(flags & _DYLIB_USE_REEXPORT)
        is_weak = command == mh.LC_LOAD_WEAK_DYLIB and not is_reexported
        part.libraries.append(Library(text_of(whole), is_weak, is_reexported))
    elif command == mh.LC_RPATH:
        part.rpaths.append(text_of(whole))
    elif command == mh.LC_ID_DYLIB:
        part.name = text_of(whole)
    elif command == mh.LC_UUID:
        part.uuid = body.hex()
    elif command == mh.LC_VERSION_MIN_MACOSX:
        minor, major, part.apple_sdk = struct.unpack_from("<xBH2xH", body)
        part.minimum = (major, minor)
    elif command == mh.LC_BUILD_VERSION and not any(part.minimum):
        platform, minor, major, part.apple_sdk = struct.unpack_from("<IxBH2xH", body)
        part.minimum = (major, minor)
        part.for_macos = platform == _PLATFORM_MACOS
    elif command == mh.LC_SYMTAB:
        part.symbols = struct.unpack_from("<4I", body)
    elif command == mh.LC_DYSYMTAB and len(whole) >= _LOCAL_COUNT.size:
        (part.local_count,) = _LOCAL_COUNT.unpack_from(whole)
    elif command in (mh.LC_DYLD_INFO, mh.LC_DYLD_INFO_ONLY):
        part.trie = struct.unpack_from("<32xII", body)
    elif command == mh.LC_DYLD_EXPORTS_TRIE:
        part.trie = struct.unpack_from("<II", body)
    elif command == mh.LC_CODE_SIGNATURE:
        part.signature = part.start + struct.unpack_from("<I", body)[0]
    elif command == mh.LC_SEGMENT_64:
        _read_segment(part, whole)


def _read_segment(part: Slice, command: bytes) -> None:
    _, _, _, offset, size, count = mh.SEGMENT.unpack_from(command)
    if offset + size > part.size:
        raise ValueError("a segment ends past the file")
    if offset and size:
        part.room = min(part.room, offset)
    for number in range(count):
        row = mh.SEGMENT.size + number * mh.SECTION.size
        name, segment, size, offset = mh.SECTION.unpack_from(command, row)
        if offset and size:
            part.sections.append(MachOSection(_padded(segment), _padded(name), offset, size))
            part.room = min(part.room, offset)


def kind_of(command: bytes | bytearray) -> int:
    return int.from_bytes(command[:4], "little")


def text_of(command: bytes) -> str:
    """Return the string that a load command's first field points to."""
    (start,) = struct.unpack_from("<I", command, mh.COMMAND.size)
    return _padded(command[start:])


def _padded(text: bytes) -> str:
    return text.partition(b"\0")[0].decode(errors="replace")


FORMAT = BinaryFormat(MAGICS, read, re.compile(r".*\.(abi3t?|cpython-3[\w-]+)\.so"))
