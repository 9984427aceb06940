"""The limits on a wheel's archive, which every command checks before it unpacks anything."""

import os
import struct
import zipfile
from collections.abc import Sequence
from typing import IO, NamedTuple

MAX_MEMBERS = 500_000
MAX_UNPACKED = 16 * 10**9
MAX_RATIO = 200
MAX_NAME = 1024
_RATIO_COUNTS_FROM = 256 * 10**6
_MAX_NAME_PART = 255  # What file systems allow for one file or folder, in bytes.
_MAX_METADATA = 128 * 10**6
_READ_WHOLE = tuple(
    f".dist-info/{name}" for name in ("METADATA", "WHEEL", "RECORD", "entry_points.txt")
)
_METHOD_NAMES = {zipfile.ZIP_BZIP2: "bzip2", zipfile.ZIP_LZMA: "lzma"}

# The records at the end of a ZIP file, with only the fields that are needed here.
END_MAGIC = b"PK\5\6"
END_RECORD = struct.Struct("<12xI4xH")  # The directory's size, and the comment's.
ZIP64_LOCATOR_MAGIC = b"PK\6\7"
ZIP64_LOCATOR_SIZE = 20
ZIP64_END_MAGIC = b"PK\6\6"
ZIP64_END_RECORD = struct.Struct("<40xQ8x")  # The directory's size.
_MAX_COMMENT = 1 << 16
_ENTRY_MAGIC = b"PK\1\2"
_SMALLEST_ENTRY = 46
_CHUNK = 1 << 20


class Violation(NamedTuple):
    """Why an archive is refused. ``member`` is empty if no single one is to blame."""

    cause: str
    fix: str
    member: str = ""


_TOO_MANY_MEMBERS = Violation(
    f"it has over {MAX_MEMBERS:,} members", "leave files out, or put small ones in an archive."
)


def check_directory(stream: IO[bytes]) -> Violation | None:
    """Count the members in constant memory, before ``zipfile`` makes an object of each.

    The count that the archive states is of no use, since ``zipfile`` goes by the directory's size.
    """
    start, end = _directory_span(stream)
    if end - start <= MAX_MEMBERS * _SMALLEST_ENTRY:
        return None
    count = 0
    for position in range(start, end, _CHUNK):
        stream.seek(position)
        # The overlap takes in a magic number that straddles two chunks.
        count += stream.read(_CHUNK + len(_ENTRY_MAGIC) - 1).count(_ENTRY_MAGIC)
        if count > MAX_MEMBERS:
            return _TOO_MANY_MEMBERS
    return None


def _directory_span(stream: IO[bytes]) -> tuple[int, int]:
    """Return the offsets between which the central directory lies."""
    zip64_size = ZIP64_END_RECORD.size + ZIP64_LOCATOR_SIZE
    file_size = stream.seek(0, os.SEEK_END)
    tail_start = stream.seek(max(0, file_size - _MAX_COMMENT - END_RECORD.size - zip64_size))
    tail = stream.read()
    end = find_end_record(tail)
    if end < 0:
        return 0, 0  # zipfile says that it is no archive.
    size, _ = END_RECORD.unpack_from(tail, end)
    if end >= zip64_size and tail.startswith(ZIP64_LOCATOR_MAGIC, end - ZIP64_LOCATOR_SIZE):
        end -= zip64_size
        if not tail.startswith(ZIP64_END_MAGIC, end):
            return 0, file_size  # The record is somewhere else, so the directory may be anywhere.
        (size,) = ZIP64_END_RECORD.unpack_from(tail, end)
    return max(0, tail_start + end - size), tail_start + end


def find_end_record(tail: bytes) -> int:
    """Return where the last whole end record starts in an archive's last bytes, or -1."""
    return tail.rfind(END_MAGIC, 0, max(0, len(tail) - END_RECORD.size + len(END_MAGIC)))


def check_members(members: Sequence[zipfile.ZipInfo], archive_size: int) -> Violation | None:
    """Return the first reason not to unpack these members, if there is one."""
    unpacked = sum(member.file_size for member in members)
    if len(members) > MAX_MEMBERS:
        return _TOO_MANY_MEMBERS
    if unpacked > MAX_UNPACKED:
        return Violation(f"it unpacks to over {MAX_UNPACKED:,} bytes", "leave large files out.")
    if unpacked > max(_RATIO_COUNTS_FROM, MAX_RATIO * archive_size):
        cause = f"it unpacks to over {MAX_RATIO} times its size"
        return Violation(cause, "leave out the files that are mostly padding.")
    seen = set()
    for member in members:
        name = member.filename.removesuffix("/")
        violation = _check_name(name) or _check_storage(member)
        if not violation and name in seen:
            violation = Violation("is a duplicate: it is stored twice", "install it only once.")
        if violation:
            return Violation(f"{member.filename} {violation.cause}", violation.fix, member.filename)
        seen.add(name)
    return None


def _check_name(name: str) -> Violation | None:
    parts = name.split("/")
    has_drive = name[1:2] == ":"
    fix = "store it under a plain relative path, with forward slashes."
    if ".." in parts or "\\" in name or not parts[0] or has_drive:
        return Violation("leaves its folder", fix)
    if "" in parts or "." in parts:
        return Violation("has an empty or '.' part in its name", fix)
    if len(name) > MAX_NAME or any(len(os.fsencode(part)) > _MAX_NAME_PART for part in parts):
        return Violation("has too long a name", "shorten it.")
    return None


def _check_storage(member: zipfile.ZipInfo) -> Violation | None:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods unpack without a bound, and PyPI refuses them.
        method = _METHOD_NAMES.get(member.compress_type, member.compress_type)
        cause = f"has a compression method other than deflate ({method})"
        return Violation(cause, "unzip the wheel, and pack it again with `wheel pack`.")
    if member.file_size > _MAX_METADATA and member.filename.endswith(_READ_WHOLE):
        return Violation(f"has over {_MAX_METADATA:,} bytes", "shorten it.")
    return None
