"""Unpacks the tables of an ELF file. ``elf.py`` gives them meaning.

pyelftools takes most of a minute over libMLIR's symbols; this takes a fraction of a second.
"""

import contextlib
import itertools
import mmap
import struct
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from wheelyard._binary.malformed import mapped
from wheelyard._systems.linux.binary import elf_h

# A symbol's `info` has its binding above its kind. A relocation's has its symbol above its type.
_BINDING_SHIFT = 4
_KIND_MASK = 0xF
_EVERY_KIND = range(_KIND_MASK + 1)
_SYMBOL_SHIFT = 32
_VERSION_INDEX = 0x7FFF  # The top bit marks a version that is not the default.
# The version tables are linked lists. These are the offsets of each record's link to the next.
VD_NEXT = 16
VN_NEXT = 12
VNA_NEXT = 12
_GNU_HASH_HEADER_SIZE = 16
_GNU_HASH_ENTRY_SIZE = 4
_ENDS_CHAIN = 1  # The lowest bit of an entry in GNU's hash table.

# Limits that keep a damaged file from taking unbounded time or memory.
_LONGEST_NAME = 1 << 20
_LONGEST_PATH = 4096
_LONGEST_SECTION_NAME = 256
_LONGEST_CHAIN = 1 << 15  # A symbol has 15 bits for its version.
_MOST_OVERLAP = 64  # How often the string table may be read over.

_Row = tuple[int, ...]


class Symbol(NamedTuple):
    """A global entry of the dynamic symbol table."""

    name: str
    defined: bool
    weak: bool
    kind: int
    size: int
    version: str
    library: str  # Where a versioned reference expects its definition.
    address: int = 0
    is_default: bool = True  # A new link takes this one of the name's versions.


class Segment(NamedTuple):
    """A program header."""

    kind: int
    flags: int
    offset: int
    address: int
    size: int
    align: int


class ElfSection(NamedTuple):
    """A section, with the bytes that it takes in the file."""

    name: str
    offset: int
    size: int
    address: int = 0
    flags: int = 0


class Header(NamedTuple):
    """The file header, after its 16 identifying bytes."""

    kind: int
    machine: int
    version: int
    entry: int
    segment_table: int
    section_table: int
    flags: int
    size: int
    segment_size: int
    segment_count: int
    section_size: int
    section_count: int
    names_index: int


class SectionHeader(NamedTuple):
    """A row of the section table."""

    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    align: int
    entry_size: int


@contextlib.contextmanager
def opened(path: Path) -> Iterator["Reader"]:
    with mapped(path) as data:
        yield Reader(data)


class Reader:
    """A mapped ELF file of either width and byte order."""

    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        self.is_64_bit = data[elf_h.EI_CLASS] == elf_h.ELFCLASS64
        self.order = "<" if data[elf_h.EI_DATA] == elf_h.ELFDATA2LSB else ">"
        self._word = word = "Q" if self.is_64_bit else "I"
        self.header_layout = f"HHI3{word}I6H"
        self.section_layout = f"II4{word}II2{word}"
        self.header = header = Header(*self._unpack(self.header_layout, elf_h.EI_NIDENT))
        self.segments = [
            self._segment(header.segment_table + index * header.segment_size)
            for index in range(header.segment_count)
        ]
        by_kind = {segment.kind: segment for segment in self.segments}
        self.interpreter = self._interpreter_in(by_kind.get(elf_h.PT_INTERP))
        dynamic = by_kind.get(elf_h.PT_DYNAMIC)
        # `objcopy --only-keep-debug` keeps the segments' headers, and drops their contents.
        self.is_debug_file = bool(dynamic and not dynamic.size)
        self._dynamic = self._dynamic_entries(dynamic)
        self.tags = {row[0]: row[1] for row in self._dynamic}
        start = self._offset_if_any(elf_h.DT_STRTAB) or 0
        # Latin-1 keeps offsets in bytes, so the table is decoded once and not once a symbol.
        self._strings = data[start : start + self.tags.get(elf_h.DT_STRSZ, 0)].decode("latin-1")
        # Names may overlap, so a small file could spell out terabytes of them.
        self._name_bytes_left = _MOST_OVERLAP * len(self._strings) + _LONGEST_NAME
        self._links_left = _LONGEST_CHAIN

    def texts(self, *wanted: int) -> list[str]:
        """Return the strings of the dynamic entries with these tags, in order."""
        return [self._text(value) for tag, value in self._dynamic if tag in wanted]

    def versions(self) -> dict[int, tuple[str, str]]:
        """Map each version's index to its name and, if it is needed from one, the library."""
        versions = {}
        for at in self._chain(self._offset_if_any(elf_h.DT_VERDEF), VD_NEXT):
            flags, index, first = self._unpack("2xHH6xI", at)
            if not flags & elf_h.VER_FLG_BASE:  # That one is the library's own name.
                (name,) = self._unpack("I", at + first)
                versions[index] = self._text(name), ""
        for at in self._chain(self._offset_if_any(elf_h.DT_VERNEED), VN_NEXT):
            library, first = self._unpack("4xII", at)
            for entry in self._chain(at + first, VNA_NEXT):
                index, name = self._unpack("6xHI", entry)
                versions[index] = self._text(name), self._text(library)
        return versions

    def definitions(self) -> dict[str, str]:
        """Map each defined symbol to its version."""
        versions = {index: name for index, (name, _) in self.versions().items()}
        strings = self._strings
        find = strings.index
        rows = [
            (start, find("\0", start, start + _LONGEST_NAME), index & _VERSION_INDEX)
            for (start, info, section, _, _), (index,) in self._symbol_rows()
            if info >> _BINDING_SHIFT != elf_h.STB_LOCAL
            and section not in (elf_h.SHN_UNDEF, elf_h.SHN_ABS)
        ]
        name_bytes = sum(stop - start for start, stop, _ in rows)
        if strings.isascii() and name_bytes <= self._name_bytes_left:
            # Nearly always: no name needs the checks of `_text`, which would take much longer.
            return {strings[start:stop]: versions.get(index, "") for start, stop, index in rows}
        return {self._text(start): versions.get(index, "") for start, _, index in rows}

    def weak_definitions(self) -> set[str]:
        """Return the defined names that are weak or unique, as inline code and its data are."""
        return {
            self._text(start)
            for (start, info, section, _, _), _ in self._symbol_rows()
            if info >> _BINDING_SHIFT in (elf_h.STB_WEAK, elf_h.STB_GNU_UNIQUE)
            and section != elf_h.SHN_UNDEF
        }

    def variables_of_size(self, wanted: int) -> dict[str, int]:
        """Map each variable of that size to its address. This is much faster than ``symbols``."""
        return {
            self._text(start): address
            for (start, info, section, address, size), _ in self._symbol_rows()
            if size == wanted
            and info & _KIND_MASK == elf_h.STT_OBJECT
            and section != elf_h.SHN_UNDEF
        }

    def count_older_versions(self) -> int:
        """Count the symbols whose version is not their name's default."""
        return sum(index > _VERSION_INDEX for _, (index,) in self._symbol_rows())

    def symbols(
        self, *, only_undefined: bool = False, kinds: Container[int] = _EVERY_KIND
    ) -> list[Symbol]:
        versions = self.versions()
        symbols = []
        for (start, info, section, address, size), (index,) in self._symbol_rows():
            defined = section != elf_h.SHN_UNDEF
            kind = info & _KIND_MASK
            if (only_undefined and defined) or kind not in kinds:
                continue
            binding = info >> _BINDING_SHIFT
            version, library = versions.get(index & _VERSION_INDEX, ("", ""))
            name = self._text(start)
            names_a_version = section == elf_h.SHN_ABS and name == version
            if binding == elf_h.STB_LOCAL or names_a_version:
                continue
            weak = binding == elf_h.STB_WEAK
            is_default = index <= _VERSION_INDEX
            symbol = Symbol(name, defined, weak, kind, size, version, library, address, is_default)
            symbols.append(symbol)
        return symbols

    def pointers(self) -> list[tuple[int, str]]:
        """Return the address of each pointer to a named symbol in the data, with that name."""
        if elf_h.DT_RELA not in self.tags or not self.is_64_bit:
            return []
        row_size = struct.calcsize("QQq")
        skipped = self.tags.get(elf_h.DT_RELACOUNT, 0)  # The first ones name no symbol.
        start = self._offset(elf_h.DT_RELA) + skipped * row_size
        rows = self._table("QQ8x", start, self.tags[elf_h.DT_RELASZ] // row_size - skipped)
        name_starts = [row[0] for row, _ in self._symbol_rows()]
        # Many pointers lead to one symbol, whose name is read only once.
        used = {info >> _SYMBOL_SHIFT for _, info in rows}
        names = {index: self._text(name_starts[index]) for index in used}
        return [(address, names[info >> _SYMBOL_SHIFT]) for address, info in rows]

    def sections(self) -> list[ElfSection]:
        headers = self.section_headers()
        return [
            ElfSection(name, header.offset, header.size, header.address, header.flags)
            for name, header in zip(self.section_names(headers)[1:], headers[1:], strict=True)
            if header.kind != elf_h.SHT_NOBITS and header.offset + header.size <= len(self.data)
        ]

    def section_headers(self) -> list[SectionHeader]:
        """Return the section table. The loader needs none, so one that is cut off is empty."""
        start = self.header.section_table
        step = self.header.section_size
        count = self.header.section_count
        if start + step * count > len(self.data):
            return []
        rows = (self._unpack(self.section_layout, start + index * step) for index in range(count))
        return [SectionHeader(*row) for row in rows]

    def section_names(self, headers: list[SectionHeader]) -> list[str]:
        if not headers:
            return []
        table = headers[self.header.names_index]
        text = self.data[table.offset : table.offset + table.size].decode("latin-1")
        pieces = [text[header.name : header.name + _LONGEST_SECTION_NAME] for header in headers]
        return [piece.partition("\0")[0] for piece in pieces]

    def _interpreter_in(self, segment: Segment | None) -> str:
        if segment is None:
            return ""
        end = segment.offset + min(segment.size, _LONGEST_PATH)
        return self.data[segment.offset : end].rstrip(b"\0").decode("latin-1")

    def _dynamic_entries(self, segment: Segment | None) -> list[_Row]:
        """Return each tag with its value, up to the tag 0 that ends them."""
        if segment is None or not segment.size:
            return []
        layout = self._word * 2
        count = min(segment.size // struct.calcsize(layout), _LONGEST_CHAIN)
        rows = self._table(layout, segment.offset, count)
        return list(itertools.takewhile(lambda row: row[0], rows))

    def _segment(self, at: int) -> Segment:
        if self.is_64_bit:
            kind, flags, offset, address, size, align = self._unpack("IIQQ8xQ8xQ", at)
        else:
            kind, offset, address, size, flags, align = self._unpack("III4xI4xII", at)
        if kind in (elf_h.PT_LOAD, elf_h.PT_DYNAMIC) and size and offset + size > len(self.data):
            raise ValueError("a segment ends past the file")
        return Segment(kind, flags, offset, address, size, align)

    def _symbol_rows(self) -> Iterator[tuple[_Row, _Row]]:
        """Yield each symbol's name, info, section, address and size, with its version's index."""
        if elf_h.DT_SYMTAB not in self.tags:
            return iter(())
        count = self._symbol_count()
        start = self._offset(elf_h.DT_SYMTAB)
        if self.is_64_bit:
            rows = self._table("IBxHQQ", start, count)
        else:
            rows = [
                (name, info, section, address, size)
                for name, address, size, info, section in self._table("IIIBxH", start, count)
            ]
        if elf_h.DT_VERSYM in self.tags:
            return zip(rows, self._table("H", self._offset(elf_h.DT_VERSYM), count), strict=True)
        return zip(rows, itertools.repeat((elf_h.VER_NDX_GLOBAL,)))

    def _symbol_count(self) -> int:
        for header in self.section_headers():
            if header.kind == elf_h.SHT_DYNSYM:
                symbol_size = 24 if self.is_64_bit else 16
                return header.size // symbol_size
        if elf_h.DT_HASH in self.tags:
            return self._unpack("4xI", self._offset(elf_h.DT_HASH))[0]
        return self._count_in_gnu_hash()

    def _count_in_gnu_hash(self) -> int:
        """GNU's hash table holds no count. The last symbol ends the chain of the last bucket."""
        table = self._offset(elf_h.DT_GNU_HASH)
        bucket_count, first_hashed, bloom_words = self._unpack("III", table)
        buckets = table + _GNU_HASH_HEADER_SIZE + bloom_words * struct.calcsize(self._word)
        chains = buckets + bucket_count * _GNU_HASH_ENTRY_SIZE
        (last,) = max(self._table("I", buckets, bucket_count), default=(0,))
        if last < first_hashed:  # Every bucket is empty.
            return first_hashed
        while True:
            (entry,) = self._unpack("I", chains + (last - first_hashed) * _GNU_HASH_ENTRY_SIZE)
            if entry & _ENDS_CHAIN:
                return last + 1
            last += 1

    def _chain(self, at: int | None, link: int) -> Iterator[int]:
        """Yield the offset of each record in a list. At ``link``, each has the step to the next."""
        while at is not None:
            self._links_left -= 1
            if self._links_left < 0:
                raise ValueError("it lists too many symbol versions")
            yield at
            (step,) = self._unpack("I", at + link)
            at = at + step if step else None

    def _offset_if_any(self, tag: int) -> int | None:
        return self._offset(tag) if tag in self.tags else None

    def _offset(self, tag: int) -> int:
        address = self.tags[tag]
        for segment in self.segments:
            if segment.kind == elf_h.PT_LOAD and 0 <= address - segment.address < segment.size:
                return address - segment.address + segment.offset
        raise ValueError("a table lies outside every segment")

    def _text(self, at: int) -> str:
        text = self._strings[at : self._strings.index("\0", at)]
        self._name_bytes_left -= len(text)
        if self._name_bytes_left < 0:
            raise ValueError("its names overlap without end")
        return text if text.isascii() else text.encode("latin-1").decode(errors="surrogateescape")

    def _unpack(self, layout: str, at: int) -> _Row:
        return struct.unpack_from(self.order + layout, self.data, at)

    def _table(self, layout: str, at: int, count: int) -> list[_Row]:
        row = struct.Struct(self.order + layout)
        if at + row.size * count > len(self.data):
            raise ValueError("a table ends past the file")
        return list(row.iter_unpack(self.data[at : at + row.size * count]))
