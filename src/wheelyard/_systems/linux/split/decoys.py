"""Rewrites a stand-in's symbol table, so that linkers see its exports and the loader does not.

Linkers read the table itself. The loader asks the hash table, so that leaves the exports out.

With symbol versions, this is not enough. A program records the file in which it found ``f@V1``.
Before 2.30, glibc stops with an error when its search finds no ``f`` in that file (its bug 24741).
But the search goes on if it finds a local ``f``. So each name gets such a *decoy*:

    row   name   binding   version   in the hash table
    1     f      local     none      yes, and the loader goes on to the real library
    2     f      global    V1        no, it is for linkers

A decoy with no version matches a search for any version.

The locked glibc 2.28 is RHEL 8's, which has the later behaviour. So the test uses 2.17.
"""

import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from wheelyard._systems.linux.binary import elf, elf_h, elf_reader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.binary.elf_aliases import gnu_hash

_PREFIX = "~"  # No compiler starts a name with it.
_SYMBOL = struct.Struct("<IBBHQQ")
_LOCAL_WITH_NO_TYPE = 0
_SECTION_INFO = 44  # Where a symbol table's section header has the number of its first global row.
_PASSES_EVERY_NAME = b"\xff" * 8  # A Bloom filter of one word.
_ENDS_BUCKET = 1


class _SymbolRow(NamedTuple):
    name: int  # An offset among the strings.
    info: int
    visibility: int
    section: int
    address: int
    size: int


def placeholders(binary: Elf) -> dict[str, str]:
    """Return the global symbols to link, each with the name of the decoy that it will become.

    No linker exports a local symbol. A decoy shares its export's string, so a number will do here.
    But a name with only an older version has no export, and ends its placeholder's.
    """
    versioned = [symbol for symbol in binary.symbols if symbol.defined and symbol.version]
    exported = {symbol.name for symbol in versioned if symbol.is_default} - elf.LINKER_SYMBOLS
    names = sorted({symbol.name for symbol in versioned})
    return {
        f"{_PREFIX}{number if name in exported else name}": name
        for number, name in enumerate(names)
    }


def hide_exports(library: Path, placeholders: Mapping[str, str]) -> None:
    """Turn the placeholders into decoys, and leave only those for the loader to find."""
    with elf_reader.opened(library) as reader:
        headers = reader.section_headers()
        file_header = reader.header
    by_kind = {header.kind: header for header in headers}
    symbols = by_kind[elf_h.SHT_DYNSYM]
    data = bytearray(library.read_bytes())
    table = data[symbols.offset : symbols.offset + symbols.size]
    rows = [_SymbolRow(*fields) for fields in _SYMBOL.iter_unpack(table)]

    names = [_text_at(data, headers[symbols.link].offset + row.name) for row in rows]
    offsets = {name: row.name for name, row in zip(names, rows, strict=True)}
    hashes = {}  # By the number of each decoy's row.
    for number, row in enumerate(rows):
        if name := placeholders.get(names[number]):
            offset = offsets.get(name, row.name + len(_PREFIX))
            rows[number] = row._replace(name=offset, info=_LOCAL_WITH_NO_TYPE)
            hashes[number] = gnu_hash(name.encode(errors="surrogateescape"))

    # Local rows have to come first, and the hash table wants its rows in the order of its buckets.
    first_decoy = symbols.info
    room = by_kind[elf_h.SHT_GNU_HASH]
    (bucket_count,) = struct.unpack_from("<I", data, room.offset)
    decoys = sorted(hashes, key=lambda number: hashes[number] % bucket_count)
    exports = [number for number in range(first_decoy, len(rows)) if number not in hashes]
    order = [*range(first_decoy), *decoys, *exports]

    def write(offset: int, contents: bytes) -> None:
        data[offset : offset + len(contents)] = contents

    write(symbols.offset, b"".join(_SYMBOL.pack(*rows[number]) for number in order))
    if versions := by_kind.get(elf_h.SHT_GNU_VERSYM):
        layout = struct.Struct(f"<{len(rows)}H")
        old = layout.unpack_from(data, versions.offset)
        write(versions.offset, layout.pack(*(old[number] for number in order)))
    header_start = file_header.section_table + headers.index(symbols) * file_header.section_size
    write(header_start + _SECTION_INFO, struct.pack("<I", first_decoy + len(decoys)))

    # It fits where the linker's was, since it has as many buckets and fewer rows.
    hash_table = _hash_table([hashes[number] for number in decoys], first_decoy, bucket_count)
    write(room.offset, hash_table)
    library.write_bytes(data)


def _text_at(data: bytearray, start: int) -> str:
    return data[start : data.index(0, start)].decode(errors="surrogateescape")


def _hash_table(hashes: Sequence[int], first_row: int, bucket_count: int) -> bytes:
    """Return GNU's hash table for consecutive rows: each bucket's first row, then each hash."""
    buckets = [0] * bucket_count
    chains: list[int] = []
    for row, value in enumerate(hashes, first_row):
        bucket = value % bucket_count
        if buckets[bucket]:
            chains[-1] &= ~_ENDS_BUCKET
        else:
            buckets[bucket] = row
        chains.append(value | _ENDS_BUCKET)
    header = struct.pack("<4I", bucket_count, first_row, 1, 0)  # Then the filter's size and shift.
    words = [*buckets, *chains]
    return header + _PASSES_EVERY_NAME + struct.pack(f"<{len(words)}I", *words)
