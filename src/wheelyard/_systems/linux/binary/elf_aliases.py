"""Gives renamed symbols of an ELF file their first names back, as aliases.

No linker or ``objcopy`` can add a dynamic symbol to a finished file, but patchelf can make room.
It is told to add three libraries as needs, which leaves three spare rows in ``.dynamic``. One has
a very long name, which leaves a gap in ``.dynstr``. Larger symbol tables then move into that gap:

    before  .dynsym  w1_f              .dynstr  f  WHEELYARD_1  ~~~~~~~~~~~~~~~~~~~~~~~~  w1_f
    after   .dynsym  (zeros)           .dynstr  f  WHEELYARD_1  w1_f | .dynsym: w1_f, f | hashes

Relocations go on naming ``w1_f``, so no other library can take their place. The new symbol ``f``
has the same address, and serves ``dlsym`` and code that is linked later. No segment changes.
"""

import array
import collections
import mmap
import struct
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._systems.linux.binary import elf, elf_h, elf_reader, elf_versions
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.binary.elf_reader import Reader, SectionHeader

# The dynamic tag that holds the address of each kind of section.
_ADDRESS_TAGS = {
    elf_h.SHT_DYNSYM: elf_h.DT_SYMTAB,
    elf_h.SHT_HASH: elf_h.DT_HASH,
    elf_h.SHT_GNU_HASH: elf_h.DT_GNU_HASH,
    elf_h.SHT_GNU_VERDEF: elf_h.DT_VERDEF,
    elf_h.SHT_GNU_VERSYM: elf_h.DT_VERSYM,
}
_NEW_SECTIONS = {elf_h.SHT_GNU_VERDEF: b".gnu.version_d", elf_h.SHT_GNU_VERSYM: b".gnu.version"}
_BINDING_SHIFT = 4
_KIND_MASK = 0xF
_HIDDEN_VERSION = 0x8000

_SYMBOL = struct.Struct("<IBBHQQ")  # Name, binding and kind, visibility, section, address, size.
_DYNAMIC = struct.Struct("<QQ")
_VERDEF = struct.Struct("<HHHHIIIII")  # A definition, and the record of its name that follows it.
_VERDEF_NAME_START = 20
_RELA_WORDS = 6  # A relocation is six 32-bit words, and the fourth is its symbol's index.
_RELA_SYMBOL_WORD = 3
_ALIGNMENT = 8
_ARCHES = ("x86_64", "aarch64", "ppc64le", "riscv64", "loongarch64")

_SPARE = "-"
_FILLER = "~"  # It sorts last, and patchelf writes the names of new needs in order.


@dataclass(frozen=True)
class Aliases:
    """Each of ``names`` is defined with ``prefix`` before it, and is to be defined without too.

    Those in ``versioned`` get ``version``. The others keep the symbol version that they have.
    """

    prefix: str
    names: Collection[str]
    versioned: Collection[str]
    version: str


def is_supported(binary: Elf) -> bool:
    """Say whether a binary can get aliases. The tables here are 64-bit and little-endian."""
    return binary.arch in _ARCHES and sys.byteorder == "little"


def placeholders(file: Path, aliases: Aliases) -> list[str]:
    """Return the needs that patchelf must add to a file, to make room for the new tables."""
    with elf_reader.opened(file) as reader:
        sizes = {header.kind: header.size for header in reader.section_headers()}
        older_versions = reader.count_older_versions()
    symbols = sizes[elf_h.SHT_DYNSYM] // _SYMBOL.size
    added = len(aliases.names) + older_versions  # A name may be defined in several versions.
    room = sum(sizes.get(kind, 0) + _ALIGNMENT for kind in _ADDRESS_TAGS)
    room += added * (_SYMBOL.size + 4 + 4)  # A row in the symbol table and in each hash table.
    room += (symbols + added) * 2 + 2 * _VERDEF.size
    return [_SPARE, aliases.version, _FILLER * room]


def add(file: Path, aliases: Aliases) -> None:
    """Edit a file that has its ``placeholders`` as needs, and its symbols renamed."""
    with file.open("r+b") as stream:
        with mmap.mmap(stream.fileno(), 0) as data:
            editor = _Editor(file, data)
            editor.add(aliases)
            appended = editor.section_table()
        stream.seek(0, 2)
        stream.write(appended)


class _Editor:
    def __init__(self, file: Path, data: mmap.mmap) -> None:
        self._file = file
        self._data = data
        self._reader = Reader(data)
        self._headers = self._reader.section_headers()
        self._index = {header.kind: index for index, header in enumerate(self._headers)}
        self._strings_index = self._headers[self._index[elf_h.SHT_DYNSYM]].link
        self._strings = self._contents_at(self._strings_index)
        rows = _DYNAMIC.iter_unpack(self._contents(elf_h.SHT_DYNAMIC))
        self._dynamic: list[tuple[int, int]] = [(tag, value) for tag, value in rows if tag]
        self._symbols = list(_SYMBOL.iter_unpack(self._contents(elf_h.SHT_DYNSYM)))
        self._versions = array.array("H", self._contents(elf_h.SHT_GNU_VERSYM))
        if not self._versions:
            self._versions.extend([0, *[elf_h.VER_NDX_GLOBAL] * (len(self._symbols) - 1)])
        self._tables: dict[int, bytes] = {}  # The new contents, by kind of section.
        self._new_section_names = b""

    def add(self, aliases: Aliases) -> None:
        version_name = self._take_need(aliases.version)
        self._take_need(_SPARE)
        self._close_gap(self._take_need(_FILLER))
        version = self._define_version(version_name) if aliases.versioned else None
        added = self._append_symbols(aliases, version)
        order = self._insert_into_gnu_hash(added)
        new_index = [0] * len(order)
        for new, old in enumerate(order):
            new_index[old] = new
        self._insert_into_sysv_hash(added, new_index)
        self._renumber_relocations(new_index)
        symbols = b"".join(_SYMBOL.pack(*self._symbols[old]) for old in order)
        self._tables[elf_h.SHT_DYNSYM] = symbols
        if version or elf_h.SHT_GNU_VERSYM in self._index:
            self._tables[elf_h.SHT_GNU_VERSYM] = _packed(
                "H", [self._versions[old] for old in order]
            )
        self._write_tables()

    def section_table(self) -> bytes:
        """Point the file's header at a new section table, and return it for the file's end."""
        header = self._reader.header
        end = len(self._data)
        names = self._contents_at(header.names_index) + self._new_section_names
        old = self._headers[header.names_index]
        self._headers[header.names_index] = old._replace(offset=end, size=len(names))
        names += bytes(-(end + len(names)) % _ALIGNMENT)
        header = header._replace(section_table=end + len(names), section_count=len(self._headers))
        layout = f"<{self._reader.header_layout}"
        struct.pack_into(layout, self._data, elf_h.EI_NIDENT, *header)
        row = struct.Struct(f"<{self._reader.section_layout}")
        return names + b"".join(row.pack(*section) for section in self._headers)

    def _take_need(self, start: str) -> int:
        """Remove a placeholder from the dynamic section. Return the offset of its name."""
        for row in self._dynamic:
            tag, offset = row
            if tag == elf_h.DT_NEEDED and self._strings.startswith(start.encode(), offset):
                self._dynamic.remove(row)
                return offset
        raise MalformedBinaryError(self._file, "patchelf made no room in it for more symbols")

    def _close_gap(self, start: int) -> None:
        """Cut the filler out of the strings. Only the names of renamed symbols follow it."""
        size = len(self._string(start))
        self._strings = self._strings[:start] + self._strings[start + size :]
        self._symbols = [
            (row[0] - size, *row[1:]) if row[0] > start else row for row in self._symbols
        ]

    def _define_version(self, name: int) -> int:
        """Add a symbol version, and return its index."""
        table = bytearray(self._contents(elf_h.SHT_GNU_VERDEF))
        if not table:  # The first definition always stands for the file itself.
            soname = dict(self._dynamic).get(elf_h.DT_SONAME, name)
            table += self._version_record(elf_h.VER_NDX_GLOBAL, soname, elf_h.VER_FLG_BASE)
        records = list(elf_versions.chain(table, 0, elf_reader.VD_NEXT))
        index = 1 + max(struct.unpack_from("<4xH", table, at)[0] for at in records)
        struct.pack_into("<I", table, records[-1] + elf_reader.VD_NEXT, len(table) - records[-1])
        self._tables[elf_h.SHT_GNU_VERDEF] = bytes(table + self._version_record(index, name))
        self._set_tag(elf_h.DT_VERDEFNUM, len(records) + 1)
        self._free_version_index(index)
        return int(index)

    def _version_record(self, index: int, name: int, flags: int = 0) -> bytes:
        name_hash = _sysv_hash(self._string(name))
        return _VERDEF.pack(1, flags, index, 1, name_hash, _VERDEF_NAME_START, 0, name, 0)

    def _free_version_index(self, index: int) -> None:
        """Needed versions are numbered after defined ones, so each moves up by one."""
        for position, value in enumerate(self._versions):
            if value & ~_HIDDEN_VERSION >= index:
                self._versions[position] += 1
        if elf_h.SHT_GNU_VERNEED not in self._index:
            return
        start = self._headers[self._index[elf_h.SHT_GNU_VERNEED]].offset
        for _, records in elf_versions.needed(self._data, start):
            for at in records:
                (old,) = struct.unpack_from("<H", self._data, at + elf_versions.VNA_INDEX)
                struct.pack_into("<H", self._data, at + elf_versions.VNA_INDEX, old + 1)

    def _append_symbols(self, aliases: Aliases, version: int | None) -> dict[int, bytes]:
        """Return the name of each new symbol, by its index."""
        prefix = aliases.prefix.encode()
        added = {}
        for index, (start, info, visibility, section, *rest) in enumerate(self._symbols[:]):
            if not section or not self._strings.startswith(prefix, start):
                continue
            start += len(prefix)  # The first name is the end of the private one.
            name = self._string(start)
            text = name.decode(errors="surrogateescape")
            if text not in aliases.names:
                continue
            # A unique symbol would reach past RTLD_LOCAL. And a program that copies a variable
            # gives the copy both names only if the alias is weak, as `environ` is in glibc.
            if (kind := info & _KIND_MASK) in elf.DATA:
                info = elf_h.STB_WEAK << _BINDING_SHIFT | kind
            added[len(self._symbols)] = name
            self._symbols.append((start, info, visibility, section, *rest))
            old = self._versions[index]
            is_versioned = text in aliases.versioned and not old & _HIDDEN_VERSION
            self._versions.append(version if version and is_versioned else old)
        return added

    def _insert_into_gnu_hash(self, added: dict[int, bytes]) -> list[int]:
        """Return the symbols' indices in their new order: this table wants them by bucket.

        It has a Bloom filter, each bucket's first symbol, and each symbol's hash. The lowest bit
        of a hash marks the last symbol of a bucket.
        """
        table = self._contents(elf_h.SHT_GNU_HASH)
        if not table:
            return list(range(len(self._symbols)))
        bucket_count, first_hashed, bloom_count, shift = struct.unpack_from("<4I", table)
        bloom_end = 16 + 8 * bloom_count
        bloom = array.array("Q", table[16:bloom_end])
        words = array.array("I", table[bloom_end:])
        buckets = collections.defaultdict(list)
        for bucket, index in enumerate(words[:bucket_count]):
            while index:
                value = words[bucket_count + index - first_hashed]
                buckets[bucket].append((index, value))
                index = 0 if value & 1 else index + 1
        for index, name in added.items():
            value = gnu_hash(name)
            buckets[value % bucket_count].append((index, value))
            bloom[value // 64 % bloom_count] |= 1 << value % 64 | 1 << (value >> shift) % 64
        order = list(range(first_hashed))
        starts = [0] * bucket_count
        hashes: list[int] = []
        for bucket in sorted(buckets):
            starts[bucket] = len(order)
            order += [index for index, _ in buckets[bucket]]
            hashes += [value & ~1 for _, value in buckets[bucket]]
            hashes[-1] |= 1
        self._tables[elf_h.SHT_GNU_HASH] = (
            table[:16] + bloom.tobytes() + _packed("I", starts + hashes)
        )
        return order

    def _insert_into_sysv_hash(self, added: dict[int, bytes], new_index: list[int]) -> None:
        """This table has each bucket's first symbol, and for each symbol the next in its bucket."""
        words = array.array("I", self._contents(elf_h.SHT_HASH))
        if not words:
            return
        bucket_count, symbol_count = words[:2]
        buckets = [new_index[old] for old in words[2 : 2 + bucket_count]]
        following = [0] * len(new_index)
        for old, next_old in enumerate(words[2 + bucket_count :][:symbol_count]):
            following[new_index[old]] = new_index[next_old]
        for old, name in added.items():
            bucket = _sysv_hash(name) % bucket_count
            following[new_index[old]] = buckets[bucket]
            buckets[bucket] = new_index[old]
        self._tables[elf_h.SHT_HASH] = _packed(
            "I", [bucket_count, len(following), *buckets, *following]
        )

    def _renumber_relocations(self, new_index: list[int]) -> None:
        for index, header in enumerate(self._headers):
            if header.kind == elf_h.SHT_RELA and header.flags & elf_h.SHF_ALLOC:
                words = array.array("I", self._contents_at(index))
                symbols = slice(_RELA_SYMBOL_WORD, None, _RELA_WORDS)
                words[symbols] = array.array("I", [new_index[old] for old in words[symbols]])
                self._write(header.offset, words.tobytes())

    def _write_tables(self) -> None:
        """Put the strings where they were, and the other tables into the gap that follows."""
        room = self._headers[self._strings_index]
        self._write(room.offset, self._strings.ljust(room.size, b"\0"))
        self._headers[self._strings_index] = room._replace(size=len(self._strings))
        self._set_tag(elf_h.DT_STRSZ, len(self._strings))
        offset = room.offset + len(self._strings)
        for kind, table in self._tables.items():
            offset += -offset % _ALIGNMENT
            if offset + len(table) > room.offset + room.size:
                raise MalformedBinaryError(self._file, "its symbol tables have no room to grow")
            if kind not in self._index:
                self._add_section(kind)
            old = self._headers[self._index[kind]]
            self._write(old.offset, bytes(old.size))  # Zeros take no room in a wheel.
            self._write(offset, table)
            address = room.address + offset - room.offset
            info = (
                dict(self._dynamic)[elf_h.DT_VERDEFNUM]
                if kind == elf_h.SHT_GNU_VERDEF
                else old.info
            )
            moved = old._replace(address=address, offset=offset, size=len(table), info=info)
            self._headers[self._index[kind]] = moved
            self._set_tag(_ADDRESS_TAGS[kind], address)
            offset += len(table)
        dynamic = self._headers[self._index[elf_h.SHT_DYNAMIC]]
        rows = b"".join(_DYNAMIC.pack(*row) for row in self._dynamic)
        self._write(dynamic.offset, rows.ljust(dynamic.size, b"\0"))

    def _add_section(self, kind: int) -> None:
        names = self._headers[self._reader.header.names_index]
        name = names.size + len(self._new_section_names)
        self._new_section_names += _NEW_SECTIONS[kind] + b"\0"
        if kind == elf_h.SHT_GNU_VERSYM:
            link, align, entry_size = self._index[elf_h.SHT_DYNSYM], 2, 2
        else:
            link, align, entry_size = self._strings_index, 4, 0
        self._index[kind] = len(self._headers)
        header = SectionHeader(name, kind, elf_h.SHF_ALLOC, 0, 0, 0, link, 0, align, entry_size)
        self._headers.append(header)

    def _set_tag(self, tag: int, value: int) -> None:
        self._dynamic = [row for row in self._dynamic if row[0] != tag]
        self._dynamic.append((tag, value))

    def _string(self, start: int) -> bytes:
        return self._strings[start : self._strings.index(0, start)]

    def _contents(self, kind: int) -> bytes:
        return self._contents_at(self._index[kind]) if kind in self._index else b""

    def _contents_at(self, index: int) -> bytes:
        header = self._headers[index]
        return self._data[header.offset : header.offset + header.size]

    def _write(self, offset: int, data: bytes) -> None:
        self._data[offset : offset + len(data)] = data


def _packed(kind: str, numbers: list[int]) -> bytes:
    return array.array(kind, numbers).tobytes()


def gnu_hash(name: bytes) -> int:
    value = 5381
    for byte in name:
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value


def _sysv_hash(name: bytes) -> int:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value
