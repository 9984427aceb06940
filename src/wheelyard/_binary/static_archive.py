"""Reads and writes ``ar`` archives: static libraries, and Debian packages."""

import contextlib
import mmap
import re
from collections.abc import Collection, Iterator
from pathlib import Path

_MAGIC = b"!<arch>\n"
# Each member follows a header of text fields.
_HEADER_SIZE = 60
_NAME_FIELD = slice(0, 16)
_SIZE_FIELD = slice(48, 58)

_FEW = 40
_START = 16  # Names that are looked for together mostly share this many characters.
_INDEX_WIDTHS = {"/": 4, "/SYM64/": 8}  # The index's two names, and the size of its numbers.
_LONG_NAME = "#1/"  # In Apple's format, a name of that many bytes comes before the contents.
_APPLES_INDEX = "__.SYMDEF"
_LONG_NAMES = "//"  # In GNU's and MSVC's formats, the name /12 is an offset into this member.
_LONG_NAMES_ENTRY = re.compile(r"[^\n\0]+")


def defined_symbols(archive: Path) -> list[str]:
    """Return the names in a static library's index, as C spells them."""
    return _index(archive).decode("latin-1").split("\0")


def defined_among(archive: Path, names: Collection[str]) -> set[str]:
    """Return those of ``names`` that are in a static library's index."""
    if len(names) > _FEW:
        return set(filter(names.__contains__, defined_symbols(archive)))
    # For a few names, searching is much faster than parsing the whole index.
    index = b"\0" + _index(archive) if names else b""
    starts = {f"\0{name[:_START]}".encode() for name in names}
    if not any(start in index for start in starts):  # This rules out most archives at once.
        return set()
    return {name for name in names if f"\0{name}\0".encode() in index}


def _index(archive: Path) -> bytes:
    with opened(archive) as data:
        name, start, size = next(members(data), ("", 0, 0))
        if name.startswith(_APPLES_INDEX):
            return _apples_names(data[start : start + size], 8 if "_64" in name else 4)
        width = _INDEX_WIDTHS.get(name.strip())
        if width is None:
            return b""
        count = int.from_bytes(data[start : start + width])
        names_start = start + width * (1 + count)  # After the count, and each symbol's offset.
        return data[names_start : start + size]


def _apples_names(index: bytes, width: int) -> bytes:
    """Return the names in Apple's index, which has a table and then the names, each with a size."""
    table_size = int.from_bytes(index[:width], "little")
    names = b"\0" + index[width + table_size + width :]
    return names.replace(b"\0_", b"\0")[1:]  # Without each one's leading underscore.


def member(archive: Path, prefix: str) -> bytes:
    """Return the first member whose name starts with ``prefix``."""
    with opened(archive) as data:
        for name, start, size in members(data):
            if name.startswith(prefix):
                return data[start : start + size]
    return b""


@contextlib.contextmanager
def opened(archive: Path) -> Iterator[mmap.mmap]:
    with (
        archive.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data


def members(data: mmap.mmap) -> Iterator[tuple[str, int, int]]:
    """Yield each member's name, offset and size. A file that is no archive has none."""
    if data[: len(_MAGIC)] != _MAGIC:
        return
    at = len(_MAGIC)
    while at + _HEADER_SIZE <= len(data):
        header = data[at : at + _HEADER_SIZE]
        size = int(header[_SIZE_FIELD])
        name, start = header[_NAME_FIELD].decode("latin-1"), at + _HEADER_SIZE
        length = int(name.removeprefix(_LONG_NAME)) if name.startswith(_LONG_NAME) else 0
        if length:
            name = data[start : start + length].rstrip(b"\0").decode("latin-1")
        yield name, start + length, size - length
        at += _HEADER_SIZE + size + size % 2  # Members start at even offsets.


def named_members(data: mmap.mmap) -> Iterator[tuple[str, int, int]]:
    """Do as ``members`` does, with each file's whole name and without the archive's own tables."""
    long_names = ""
    for field, start, size in members(data):
        name = field.rstrip()
        if name == _LONG_NAMES:
            long_names = data[start : start + size].decode("latin-1")
        elif name.startswith("/") and name[1:].isdigit():
            found = _LONG_NAMES_ENTRY.match(long_names, int(name[1:]))
            yield found[0].removesuffix("/") if found else name, start, size
        elif not name.startswith(("/", _APPLES_INDEX)):
            yield name.removesuffix("/"), start, size


def holding(contents: bytes) -> bytes:
    """Return an archive of one object file. It has no index, so a linker must take it whole."""
    header = f"{'member.o/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(contents):<10}`\n"
    return _MAGIC + header.encode() + contents + b"\n" * (len(contents) % 2)
