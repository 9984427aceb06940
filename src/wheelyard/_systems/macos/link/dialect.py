"""Reads the commands with which a compiler runs Apple's linker or ld64.lld.

A build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.
"""

from __future__ import annotations

import mmap
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._link.dialect import Dialect, Fingerprint

_MAGIC = b"\xcf\xfa\xed\xfe"
_UNIVERSAL_MAGIC = b"\xca\xfe\xba\xbe"
_HEADER = struct.Struct("<4s12xI12x")  # The magic, and the number of load commands.
_LC_SEGMENT_64 = 0x19
_LC_UUID = 0x1B
_SEGMENT = struct.Struct("<64xI4x")  # The number of its sections.
_SECTION = struct.Struct("<16s16s8xQI28x")  # Its name, segment, size and offset.
_LIBRARY = re.compile(r"-(?:(?:weak|reexport|needed|hidden|upward)-)?l(.+)")
_FOLDER = re.compile(r"(?:-Wl,)?-L,?(.+)")


class AppleDialect(Dialect):
    variables = (
        *("PATH", "LIBRARY_PATH", "DEVELOPER_DIR", "SDKROOT"),
        *("MACOSX_DEPLOYMENT_TARGET", "TOOLCHAINS"),
    )
    lasting_folders = ("/Applications", "/Library", "/System", "/usr")

    def output(self, command: Sequence[str]) -> str | None:
        outputs = [command[at + 1] for at, word in enumerate(command[:-1]) if word == "-o"]
        return outputs[-1] if outputs else None

    def fingerprint(self, file: Path) -> Fingerprint | None:
        with file.open("rb") as stream:
            magic = stream.read(4)
            if magic not in (_MAGIC, _UNIVERSAL_MAGIC):
                return None
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    # A universal file is known by its first slice.
                    start = 0 if magic == _MAGIC else struct.unpack_from(">16xI", data)[0]
                    return _fingerprint(data, start)
                except struct.error:
                    return None

    def search_folders(self, command: Sequence[str]) -> dict[int, str]:
        folders = {}
        for number, word in enumerate(command):
            if number and command[number - 1] == "-L":
                folders[number] = word
            elif found := _FOLDER.fullmatch(word):
                folders[number] = found[1]
        return folders

    def searched_names(self, command: Sequence[str]) -> Iterator[str]:
        for word in command:
            for part in word.split(",") if word.startswith("-Wl,") else [word]:
                if found := _LIBRARY.fullmatch(part):
                    yield from (f"lib{found[1]}.{ending}" for ending in ("tbd", "dylib", "so", "a"))


def _fingerprint(data: mmap.mmap, start: int) -> Fingerprint | None:
    """Read the UUID, and checksum each section. No step of an install changes those."""
    magic, count = _HEADER.unpack_from(data, start)
    if magic != _MAGIC:
        return None
    uuid = ""
    sections = {}
    at = start + _HEADER.size
    for _ in range(count):
        kind, size = struct.unpack_from("<II", data, at)
        if not size:
            return None
        if kind == _LC_UUID:
            uuid = data[at + 8 : at + size].hex()
        section_count = _SEGMENT.unpack_from(data, at)[0] if kind == _LC_SEGMENT_64 else 0
        for number in range(section_count):
            row = at + _SEGMENT.size + number * _SECTION.size
            name, segment, length, offset = _SECTION.unpack_from(data, row)
            if offset:  # The others are only zeros in memory.
                label = b",".join(text.rstrip(b"\0") for text in (segment, name)).decode("latin-1")
                sections[label] = zlib.crc32(data[start + offset : start + offset + length])
        at += size
    return Fingerprint(uuid or f"{sections.get('__TEXT,__text', 0):08x}", sections)
