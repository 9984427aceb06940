"""Reads the commands of MSVC's link and of lld-link.

A build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.
"""

from __future__ import annotations

import codecs
import locale
import mmap
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._link.dialect import Dialect, Fingerprint

# A word runs up to a space outside quotes. A backslash is special only before a quote.
_WORD = re.compile(r'(?:\\\\|\\"|[^\s"]|"(?:\\\\|\\"|[^"])*"?)+')
_QUOTE = re.compile(r'(\\*)"')
_FILE_HEADER = struct.Struct("<4s2xHI8xH2s")  # Magic, sections, time stamp, the rest's size, flags.
_SECTION = struct.Struct("<8s8xII16x")  # Its name, size and offset.
# In the optional header, before the data directories. Signing a file changes its checksum.
_BEFORE_CHECKSUM = slice(0, 64)
_AFTER_CHECKSUM = slice(68, 92)


def option(argument: str) -> tuple[str, str]:
    """Return ``("out", "x.dll")`` for ``/OUT:x.dll`` or ``-out:x.dll``. A file has no name."""
    if not argument.startswith(("/", "-")):
        return "", argument
    name, _, value = argument[1:].partition(":")
    return name.lower(), value


def values(name: str, arguments: Sequence[str]) -> list[str]:
    """Return the value that an option has each time that it is given."""
    return [value for given, value in map(option, arguments) if given == name]


def words_of(text: str) -> list[str]:
    """Cut a command line into words as Windows' programs do."""

    def unquoted(found: re.Match[str]) -> str:
        pairs, is_escaped = divmod(len(found[1]), 2)
        return "\\" * pairs + '"' * is_escaped

    return [_QUOTE.sub(unquoted, word) for word in _WORD.findall(text)]


class MsvcDialect(Dialect):
    """CMake puts a launcher right before the linker, also inside ``cmake -E vs_link_dll``."""

    variables = ("PATH", "LIB", "LIBPATH", "LINK", "_LINK_")

    def output(self, command: Sequence[str]) -> str | None:
        return next(reversed(values("out", command)), None)

    def fingerprint(self, file: Path) -> Fingerprint | None:
        with file.open("rb") as stream:
            if stream.read(2) != b"MZ":
                return None
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    return _fingerprint(data)
                except struct.error:
                    return None

    def search_folders(self, command: Sequence[str]) -> dict[int, str]:
        options = enumerate(map(option, command))
        return {number: value for number, (name, value) in options if name == "libpath" and value}

    def searched_names(self, command: Sequence[str]) -> Iterator[str]:
        for name, value in map(option, command[1:]):
            if name in ("", "wholearchive", "defaultlib") and not Path(value).is_absolute():
                yield from (value, f"{value}.lib")
        # An object file may ask for a library by itself, as each that includes Python.h does.
        for folder in self.search_folders(command).values():
            names = (library.name for library in Path(folder).glob("*.lib"))
            yield from (name for name in names if not name.startswith(("LLVM", "MLIR")))

    def words(self, response_file: bytes) -> list[str]:
        if response_file.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return words_of(response_file.decode("utf-16"))
        try:
            return words_of(response_file.decode("utf-8-sig"))
        except UnicodeDecodeError:
            return words_of(response_file.decode(locale.getpreferredencoding()))


def _fingerprint(data: mmap.mmap) -> Fingerprint | None:
    """Checksum the headers and every section. Installing a PE file changes none of them."""
    (start,) = struct.unpack_from("<I", data, 60)
    magic, count, stamp, optional_size, flags = _FILE_HEADER.unpack_from(data, start)
    if magic != b"PE\0\0":
        return None
    table = start + _FILE_HEADER.size + optional_size
    optional = data[start + _FILE_HEADER.size : table]
    sections: dict[str, int] = {}
    for number in range(count):
        padded, size, offset = _SECTION.unpack_from(data, table + number * _SECTION.size)
        name = padded.rstrip(b"\0").decode("latin-1")
        sections[name] = zlib.crc32(data[offset : offset + size], sections.get(name, 0))
    sections["headers"] = zlib.crc32(flags + optional[_BEFORE_CHECKSUM] + optional[_AFTER_CHECKSUM])
    code_size, entry_point = struct.unpack_from("<4xI8xI", optional)
    return Fingerprint(f"{stamp:08x}{code_size:08x}{entry_point:08x}", sections)
