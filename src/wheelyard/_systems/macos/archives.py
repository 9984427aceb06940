"""Reads which macOS a static library was compiled for."""

import struct
from pathlib import Path

from wheelyard._binary import static_archive

_MAGIC = b"\xcf\xfa\xed\xfe"
_HEADER = struct.Struct("<16xI12x")  # Of a 64-bit object file. This takes its number of commands.
_COMMAND = struct.Struct("<II")  # Each load command starts with its kind and its size.
# Where the version lies in LC_VERSION_MIN_MACOSX and in LC_BUILD_VERSION.
_VERSION_OFFSETS = {0x24: 8, 0x32: 12}


def deployment_target(archive: Path) -> tuple[int, int] | None:
    """Return that of the first object file. An archive of bitcode has none."""
    with static_archive.opened(archive) as data:
        for _, start, size in static_archive.members(data):
            contents = data[start : start + size]
            if contents.startswith(_MAGIC):
                return _of_object(contents)
    return None


def _of_object(contents: bytes) -> tuple[int, int] | None:
    (count,) = _HEADER.unpack_from(contents)
    offset = _HEADER.size
    for _ in range(count):
        kind, size = _COMMAND.unpack_from(contents, offset)
        if kind in _VERSION_OFFSETS:
            _, minor, major = struct.unpack_from("<BBH", contents, offset + _VERSION_OFFSETS[kind])
            return major, minor
        offset += size
    return None
