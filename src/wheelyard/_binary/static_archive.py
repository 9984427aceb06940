"""Reads ``ar`` archives: static libraries, and Debian packages."""

import contextlib
import mmap
import struct
from collections.abc import Collection, Iterator
from pathlib import Path

from wheelyard._systems.linux.binary import elf

_MAGIC = b"!<arch>\n"
# Each member follows a header of text fields.
_HEADER_SIZE = 60
_NAME_FIELD = slice(0, 16)
_SIZE_FIELD = slice(48, 58)

_ELF64_LITTLE = elf.MAGIC + b"\x02\x01"
_SECTION_TABLE = struct.Struct("<40xQ10xHH")  # In the file header: offset, row size and row count.
_SECTION_SIZE = struct.Struct("<32xQ")  # In a row of that table.
_SECTION = struct.Struct("<4xI16xQQI")  # Such a row's kind, offset, size and linked section.
_SECTION_KIND_OFFSET = 4
_SHT_SYMTAB = 2
_FEW = 40
_START = 16  # Names that are looked for together mostly share this many characters.
_INIT_ARRAY = struct.pack("<I", 14)  # The section type SHT_INIT_ARRAY.
_INDEX_WIDTHS = {"/": 4, "/SYM64/": 8}  # The index's two names, and the size of its numbers.


def constructors(archive: Path) -> Iterator[bytes]:
    """Yield each 64-bit object file that has an ``.init_array`` section."""
    with _mapped(archive) as data:
        for _, start, size in _members(data):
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
        if kind == _SHT_SYMTAB:
            _, offset, size, _ = _SECTION.unpack_from(member, table + link * row_size)
            return member[offset : offset + size].decode("latin-1").split("\0")
    return []


def defined_symbols(archive: Path) -> list[str]:
    """Return the names in a static library's index."""
    return _index(archive).decode("latin-1").split("\0")


def defined_among(archive: Path, names: Collection[str]) -> set[str]:
    """Return those of ``names`` that are in a static library's index."""
    if len(names) > _FEW:
        return set(filter(names.__contains__, defined_symbols(archive)))
    # For a few names, searching is much faster than splitting the index up.
    index = b"\0" + _index(archive) if names else b""
    starts = {f"\0{name[:_START]}".encode() for name in names}
    if not any(start in index for start in starts):  # This rules out most archives at once.
        return set()
    return {name for name in names if f"\0{name}\0".encode() in index}


def _index(archive: Path) -> bytes:
    with _mapped(archive) as data:
        name, start, size = next(_members(data), ("", 0, 0))
        width = _INDEX_WIDTHS.get(name.strip())
        if width is None:
            return b""
        count = int.from_bytes(data[start : start + width])
        names_start = start + width * (1 + count)  # After the count, and each symbol's offset.
        return data[names_start : start + size]


def member(archive: Path, prefix: str) -> bytes:
    """Return the first member whose name starts with ``prefix``."""
    with _mapped(archive) as data:
        for name, start, size in _members(data):
            if name.startswith(prefix):
                return data[start : start + size]
    return b""


@contextlib.contextmanager
def _mapped(archive: Path) -> Iterator[mmap.mmap]:
    with (
        archive.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data


def _members(data: mmap.mmap) -> Iterator[tuple[str, int, int]]:
    """Yield each member's name, offset and size. A file that is no archive has none."""
    if data[: len(_MAGIC)] != _MAGIC:
        return
    at = len(_MAGIC)
    while at + _HEADER_SIZE <= len(data):
        header = data[at : at + _HEADER_SIZE]
        size = int(header[_SIZE_FIELD])
        yield header[_NAME_FIELD].decode("latin-1"), at + _HEADER_SIZE, size
        at += _HEADER_SIZE + size + size % 2  # Members start at even offsets.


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
