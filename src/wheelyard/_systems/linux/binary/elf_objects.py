"""Reads the object files in a static library, as far as a link needs to know them."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._systems.linux.binary import elf, elf_h

_ELF64_LITTLE = elf.MAGIC + b"\x02\x01"
_SECTION_TABLE = struct.Struct("<40xQ10xHH")  # In the file header: offset, row size and row count.
_SECTION_SIZE = struct.Struct("<32xQ")  # In a row of that table.
_SECTION = struct.Struct("<4xI16xQQI")  # Such a row's kind, offset, size and linked section.
_SECTION_KIND_OFFSET = 4
_INIT_ARRAY = struct.pack("<I", elf_h.SHT_INIT_ARRAY)


def constructors(archive: Path) -> Iterator[bytes]:
    """Yield each 64-bit object file that has an ``.init_array`` section."""
    with static_archive.opened(archive) as data:
        for _, start, size in static_archive.members(data):
            is_elf = data[start : start + len(_ELF64_LITTLE)] == _ELF64_LITTLE
            if is_elf and _has_init_array(data, start):
                yield data[start : start + size]


def symbol_names(member: bytes) -> list[str]:
    """Return the names that a 64-bit object file defines or refers to."""
    table, row_size, count = _SECTION_TABLE.unpack_from(member)
    if not count:
        (count,) = _SECTION_SIZE.unpack_from(member, table)
    for at in range(table, table + row_size * count, row_size)[::-1]:  # It is among the last.
        kind, _, _, link = _SECTION.unpack_from(member, at)
        if kind == elf_h.SHT_SYMTAB:
            _, offset, size, _ = _SECTION.unpack_from(member, table + link * row_size)
            return member[offset : offset + size].decode("latin-1").split("\0")
    return []


def _has_init_array(data: mmap.mmap, start: int) -> bool:
    offset, row_size, count = _SECTION_TABLE.unpack_from(data, start)
    table = start + offset
    if not count:  # Past 65,279 sections, the first row holds the count.
        (count,) = _SECTION_SIZE.unpack_from(data, table)
    first_kind = table + _SECTION_KIND_OFFSET
    end = table + row_size * count
    # One slice takes each kind's lowest byte, which rules out most files at once.
    if _INIT_ARRAY[0] not in data[first_kind:end:row_size]:
        return False
    kinds = range(first_kind, end, row_size)
    return any(data[at : at + len(_INIT_ARRAY)] == _INIT_ARRAY for at in kinds)
