"""Reads which macOS a static library was compiled for."""

import struct
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._systems.macos import constants as mh

_HEADER = struct.Struct("<16xI12x")  # Of a 64-bit object file. This takes its number of commands.
_VERSION_OFFSETS = {mh.LC_VERSION_MIN_MACOSX: 8, mh.LC_BUILD_VERSION: 12}  # In each command.


def deployment_target(archive: Path) -> tuple[int, int] | None:
    """Return the first object file's deployment target. An archive of bitcode has none."""
    with static_archive.opened(archive) as data:
        for _, start, size in static_archive.members(data):
            contents = data[start : start + size]
            if contents.startswith(mh.MH_MAGIC_64):
                return _of_object(contents)
    return None


def _of_object(contents: bytes) -> tuple[int, int] | None:
    (count,) = _HEADER.unpack_from(contents)
    offset = _HEADER.size
    for _ in range(count):
        kind, size = mh.COMMAND.unpack_from(contents, offset)
        if kind in _VERSION_OFFSETS:
            _, minor, major = struct.unpack_from("<BBH", contents, offset + _VERSION_OFFSETS[kind])
            return major, minor
        offset += size
    return None
