"""Reads what the dynamic loader reads from an ELF file.

pyelftools takes most of a minute over libMLIR's symbols; this takes a fraction of a second.
"""

import contextlib
import functools
import itertools
import mmap
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with

MAGIC = b"\x7fELF"
OBJECT, TLS = 1, 6
_MACHINES = {3: "i686", 21: "ppc64le", 22: "s390x", 40: "armv7l", 62: "x86_64", 183: "aarch64"}
_MACHINES |= {8: "mips", 20: "ppc", 43: "sparc64", 243: "riscv64", 258: "loongarch64"}
_EXECUTABLE, _SHARED = 2, 3
LOAD, STACK = 1, 0x6474E551
_DYNAMIC, _INTERPRETER = 2, 3
_FLAGS_1, _IS_PIE = 0x6FFFFFFB, 0x08000000
_LONGEST_NAME = 1 << 20
_LONGEST_CHAIN = 1 << 15  # A symbol has 15 bits for its version.
_ISA_NEEDED = struct.pack("<II", 0xC0008002, 4)
_NEEDED, _HASH, _STRTAB, _SYMTAB, _STRSZ, _SONAME, _RPATH, _RUNPATH = 1, 4, 5, 6, 10, 14, 15, 29
_GNU_HASH, _VERSYM, _VERDEF, _VERNEED = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFC, 0x6FFFFFFE
_SECTION_NOBITS, _SECTION_DYNSYM = 8, 11
_LOCAL, _WEAK, _ABSOLUTE = 0, 2, 0xFFF1


class Symbol(NamedTuple):
    """A global entry of the dynamic symbol table."""

    name: str
    defined: bool
    weak: bool
    kind: int
    size: int
    version: str
    library: str  # Where a versioned reference expects its definition.


class Segment(NamedTuple):
    """A program header."""

    kind: int
    flags: int
    offset: int
    address: int
    size: int
    align: int


class Section(NamedTuple):
    """A section, with the bytes that it takes in the file."""

    name: str
    offset: int
    size: int


@dataclass(frozen=True, eq=False)
class Elf:
    """An executable or a shared library."""

    system: ClassVar[str] = "linux"

    path: Path
    arch: str
    is_program: bool = False
    soname: str = ""
    needed: tuple[str, ...] = ()
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()
    version_needs: dict[str, set[str]] = field(default_factory=dict)
    segments: tuple[Segment, ...] = ()
    interpreter: str = ""
    versions: frozenset[str] = frozenset()  # The symbol versions that it defines.

    @property
    def arches(self) -> tuple[str, ...]:
        return (self.arch,)

    @property
    def search_path(self) -> tuple[str, ...]:
        """The loader ignores RPATH where there is a RUNPATH."""
        return self.runpath or self.rpath

    @functools.cached_property
    def references(self) -> list[Symbol]:
        """The symbols that have to be found elsewhere. Weak ones need not be."""
        with _opened(self.path) as reader:
            return [one for one in reader.symbols(only_undefined=True) if not one.weak]

    @property
    def imports(self) -> set[str]:
        return {symbol.name for symbol in self.references}

    @property
    def isa_level(self) -> int:
        """The x86-64 level that its notes ask for, from 1 to 4, or else 0."""
        _, _, rest = self.section(".note.gnu.property").partition(_ISA_NEEDED)
        return (rest[0] & 15).bit_length() if rest and self.arch == "x86_64" else 0

    @functools.cached_property
    def symbols(self) -> list[Symbol]:
        """The global dynamic symbols, read at first use."""
        with _opened(self.path) as reader:
            return reader.symbols()

    @functools.cached_property
    def definitions(self) -> dict[str, str]:
        """Each defined symbol's version. This is much faster than ``symbols``."""
        with _opened(self.path) as reader:
            return reader.definitions()

    @functools.cached_property
    def exports(self) -> set[str]:
        return set(self.definitions)

    @functools.cached_property
    def is_module(self) -> bool:
        """Say whether Python can import it."""
        return any(name.startswith(("PyInit_", "PyModExport_")) for name in self.exports)

    @functools.cached_property
    def sections(self) -> list[Section]:
        with _opened(self.path) as reader:
            return reader.sections()

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""
        found = next((one for one in self.sections if one.name == name), Section(name, 0, 0))
        with self.path.open("rb") as stream:
            stream.seek(found.offset)
            return stream.read(found.size)

    @property
    def build_id(self) -> str:
        return self.section(".note.gnu.build-id")[16:].hex()

    @property
    def debug_file(self) -> str:
        """Where debuggers look for its symbols, below their folder. Empty without a build ID."""
        return f".build-id/{found[:2]}/{found[2:]}.debug" if (found := self.build_id) else ""


def require(path: Path) -> Elf:
    """Read a file that has to be a loadable ELF file."""
    binary = read(path)
    if binary is None:
        raise MalformedBinaryError(path, "it is no executable or shared library")
    return binary


def read(path: Path) -> Elf | None:
    """Read a loadable ELF file. Any other file, an object file or GPU code too, gives ``None``."""
    if not starts_with(path, MAGIC):
        return None
    with _opened(path) as reader:
        if reader.kind not in (_EXECUTABLE, _SHARED) or reader.machine not in _MACHINES:
            return None
        needs: dict[str, set[str]] = {}
        for version, library in reader.versions().values():
            needs.setdefault(library, set()).add(version)
        defined = frozenset(needs.pop("", ()))
        return Elf(
            path,
            "ppc64" if reader.machine == 21 and reader.big else _MACHINES[reader.machine],
            is_program=bool(reader.interpreter or reader.is_pie or reader.kind == _EXECUTABLE),
            soname="".join(reader.texts(_SONAME)[:1]),
            needed=tuple(reader.texts(_NEEDED)),
            rpath=tuple(part for text in reader.texts(_RPATH) for part in text.split(":")),
            runpath=tuple(part for text in reader.texts(_RUNPATH) for part in text.split(":")),
            version_needs=needs,
            versions=defined,
            segments=tuple(reader.segments),
            interpreter=reader.interpreter,
        )


@contextlib.contextmanager
def _opened(path: Path) -> Iterator["_Reader"]:
    with mapped(path) as data:
        yield _Reader(data)


class _Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._wide = data[4] == 2
        self.big = data[5] != 1
        self._order = ">" if self.big else "<"
        word = "Q" if self._wide else "I"
        header = self._unpack(f"HHI3{word}I6H", 16)
        self.kind, self.machine = header[:2]
        self._sections = header[5], header[10], header[11], header[12]
        self.segments = [self._segment(header[4] + n * header[8]) for n in range(header[9])]
        last = {segment.kind: segment for segment in self.segments}
        self.interpreter = ""
        if found := last.get(_INTERPRETER):
            text = data[found.offset : found.offset + min(found.size, 4096)]
            self.interpreter = text.rstrip(b"\0").decode("latin-1")
        self._dynamic: list[tuple[int, ...]] = []
        if found := last.get(_DYNAMIC):
            count = min(found.size // struct.calcsize(word * 2), _LONGEST_CHAIN)
            rows = self._table(word * 2, found.offset, count)
            self._dynamic = list(itertools.takewhile(lambda row: row[0], rows))
        self._tags = {row[0]: row[1] for row in self._dynamic}
        self.is_pie = self._tags.get(_FLAGS_1, 0) & _IS_PIE
        start = self._offset(_STRTAB) if _STRTAB in self._tags else 0
        # Latin-1 keeps offsets in bytes, so the table is decoded once and not once a symbol.
        self._strings = data[start : start + self._tags.get(_STRSZ, 0)].decode("latin-1")
        # Names may overlap, so a small file could spell out terabytes of them.
        self._allowance = 64 * len(self._strings) + (1 << 20)
        self._links = _LONGEST_CHAIN

    def _segment(self, at: int) -> Segment:
        if self._wide:
            kind, flags, offset, address, size, align = self._unpack("IIQQ8xQ8xQ", at)
        else:
            kind, offset, address, size, flags, align = self._unpack("III4xI4xII", at)
        if kind in (LOAD, _DYNAMIC) and size and offset + size > len(self._data):
            raise ValueError("a segment ends past the file")
        return Segment(kind, flags, offset, address, size, align)

    def texts(self, wanted: int) -> list[str]:
        return [self._text(value) for tag, value in self._dynamic if tag == wanted]

    def versions(self) -> dict[int, tuple[str, str]]:
        """Map each version's index to its name and, if it is needed from one, the library."""
        versions = {}
        for at in self._chain(self._offset(_VERDEF) if _VERDEF in self._tags else None, 16):
            flags, index, first = self._unpack("2xHH6xI", at)
            if not flags & 1:
                versions[index] = self._text(self._unpack("I", at + first)[0]), ""
        for at in self._chain(self._offset(_VERNEED) if _VERNEED in self._tags else None, 12):
            library, first = self._unpack("4xII", at)
            for entry in self._chain(at + first, 12):
                index, name = self._unpack("6xHI", entry)
                versions[index] = self._text(name), self._text(library)
        return versions

    def definitions(self) -> dict[str, str]:
        versions = {index: pair[0] for index, pair in self.versions().items()}
        strings, end = self._strings, self._strings.index
        rows = [
            (name, end("\0", name, name + _LONGEST_NAME), index)
            for (name, info, section, _), (index,) in self._rows()
            if info >> 4 != _LOCAL and 0 < section != _ABSOLUTE
        ]
        if not strings.isascii() or sum(stop - name for name, stop, _ in rows) > self._allowance:
            return {self._text(name): versions.get(index & 0x7FFF, "") for name, _, index in rows}
        return {strings[name:stop]: versions.get(index & 0x7FFF, "") for name, stop, index in rows}

    def _rows(self) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
        """Yield each symbol's name, info, section and size, with its version's index."""
        if _SYMTAB not in self._tags:
            return iter(())
        count, start = self._symbol_count(), self._offset(_SYMTAB)
        if self._wide:
            rows = self._table("IBxH8xQ", start, count)
        else:
            narrow = self._table("I4xIBxH", start, count)
            rows = [(name, info, section, size) for name, size, info, section in narrow]
        versioned = _VERSYM in self._tags
        indexes = self._table("H", self._offset(_VERSYM), count) if versioned else [(1,)] * count
        return zip(rows, indexes, strict=True)

    def symbols(self, *, only_undefined: bool = False) -> list[Symbol]:
        versions = self.versions()
        symbols = []
        for (name, info, section, size), (index,) in self._rows():
            if only_undefined and section:
                continue
            version, library = versions.get(index & 0x7FFF, ("", ""))
            text = self._text(name)
            if info >> 4 != _LOCAL and not (section == _ABSOLUTE and text == version):
                weak = info >> 4 == _WEAK
                symbols.append(Symbol(text, section != 0, weak, info & 15, size, version, library))
        return symbols

    def sections(self) -> list[Section]:
        headers = self._section_headers()
        if not headers:
            return []
        _, _, start, length = headers[self._sections[3]]
        names = self._data[start : start + length].decode("latin-1")
        return [
            Section(names[name : name + 256].partition("\0")[0], offset, size)
            for name, kind, offset, size in headers[1:]
            if kind != _SECTION_NOBITS and offset + size <= len(self._data)
        ]

    def _section_headers(self) -> list[tuple[int, ...]]:
        """Return each section's name, kind, offset and size. The loader needs none of them."""
        offset, size, count, _ = self._sections
        layout = "II16xQQ" if self._wide else "II8xII"
        present = offset + size * count <= len(self._data)
        return [self._unpack(layout, offset + index * size) for index in range(count * present)]

    def _symbol_count(self) -> int:
        for _, kind, _, size in self._section_headers():
            if kind == _SECTION_DYNSYM:
                return size // (24 if self._wide else 16)
        if _HASH in self._tags:
            return self._unpack("4xI", self._offset(_HASH))[0]
        at = self._offset(_GNU_HASH)
        buckets, first, bloom = self._unpack("III", at)
        at += 16 + bloom * (8 if self._wide else 4)
        last = max(self._table("I", at, buckets), default=(0,))[0]
        if last < first:
            return first
        while not self._unpack("I", at + 4 * (buckets + last - first))[0] & 1:
            last += 1
        return last + 1

    def _chain(self, at: int | None, link: int) -> Iterator[int]:
        while at is not None:
            self._links -= 1
            if self._links < 0:
                raise ValueError("it lists too many symbol versions")
            yield at
            step = self._unpack("I", at + link)[0]
            at = at + step if step else None

    def _offset(self, tag: int) -> int:
        address = self._tags[tag]
        for one in self.segments:
            if one.kind == LOAD and one.address <= address < one.address + one.size:
                return address - one.address + one.offset
        raise ValueError("a table lies outside every segment")

    def _text(self, at: int) -> str:
        text = self._strings[at : self._strings.index("\0", at)]
        self._allowance -= len(text)
        if self._allowance < 0:
            raise ValueError("its names overlap without end")
        return text if text.isascii() else text.encode("latin-1").decode(errors="surrogateescape")

    def _unpack(self, layout: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(self._order + layout, self._data, at)

    def _table(self, layout: str, at: int, count: int) -> list[tuple[int, ...]]:
        row = struct.Struct(self._order + layout)
        if at + row.size * count > len(self._data):
            raise ValueError("a table ends past the file")
        return list(row.iter_unpack(self._data[at : at + row.size * count]))
