"""Reads ``ar`` archives: static libraries, and Debian packages."""

import contextlib
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary import elf

_MAGIC = b"!<arch>\n"
_HEADER = 60
_INIT_ARRAY = struct.pack("<I", 14)  # The section type SHT_INIT_ARRAY.
_INDEX_WIDTHS = {"/": 4, "/SYM64/": 8}  # The index's two names, and the size of its numbers.


def constructors(archive: Path) -> Iterator[bytes]:
    """Yield each 64-bit object file that has an ``.init_array`` section."""
    with _mapped(archive) as data:
        for _, start, size in _members(data):
            if data[start : start + 6] == elf.MAGIC + b"\x02\x01" and _has_init_array(data, start):
                yield data[start : start + size]


def defined_symbols(archive: Path) -> list[str]:
    """Return the names in a static library's index."""
    with _mapped(archive) as data:
        name, start, size = next(_members(data), ("", 0, 0))
        width = _INDEX_WIDTHS.get(name.strip())
        if width is None:
            return []
        count = int.from_bytes(data[start : start + width])
        return data[start + width * (count + 1) : start + size].decode("latin-1").split("\0")


def member(archive: Path, prefix: str) -> bytes:
    """Return the first member whose name starts with ``prefix``."""
    with _mapped(archive) as data:
        found = (
            data[at : at + size] for name, at, size in _members(data) if name.startswith(prefix)
        )
        return next(found, b"")


@contextlib.contextmanager
def _mapped(archive: Path) -> Iterator[mmap.mmap]:
    with (
        archive.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data


def _members(data: mmap.mmap) -> Iterator[tuple[str, int, int]]:
    at = len(_MAGIC) if data[: len(_MAGIC)] == _MAGIC else len(data)
    while at + _HEADER <= len(data):
        size = int(data[at + 48 : at + 58])
        yield data[at : at + 16].decode("latin-1"), at + _HEADER, size
        at += _HEADER + size + size % 2


def _has_init_array(data: mmap.mmap, start: int) -> bool:
    offset, size, count = struct.unpack_from("<Q10xHH", data, start + 40)
    table = start + offset
    count = count or struct.unpack_from("<Q", data, table + 32)[0]  # Past 65,279 sections.
    if _INIT_ARRAY[0] not in data[table + 4 : table + size * count : size]:  # Most have none.
        return False
    kinds = range(table + 4, table + size * count, size)
    return any(data[at : at + 4] == _INIT_ARRAY for at in kinds)
