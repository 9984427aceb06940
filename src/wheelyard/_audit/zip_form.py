"""The rule on the forms of ZIP that PyPI refuses, although installers read them."""

import os
import re
import struct
import zipfile
from collections.abc import Iterator
from typing import IO

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._wheel import archive, limits

_LOCAL_HEADER = struct.Struct("<6xH10xIIHH")  # Flags, both sizes, and the name's and extras' sizes.
_EXTRA_HEADER = struct.Struct("<HH")  # An extra field's kind and size.
_HAS_DATA_DESCRIPTOR = 0x08
_ZIP64_EXTRA = 0x0001
_UNICODE_PATH_EXTRA = 0x7075
_SIZE_IS_IN_ZIP64 = 0xFFFFFFFF
_BOMB_SIZE = 64 << 20
_BOMB_RATIO = 50
_REPACK = "write it again with `wheelyard repack`."


def zip_form(wheel: AuditedWheel) -> Iterator[Fault]:
    """The archive has none of the forms that PyPI refuses.

    Those are data descriptors, comments on members, stray bytes, headers that disagree, control
    characters in names, repeated extras, and over 50 times its size when unpacked.
    """
    with archive.opened(wheel.file) as zipped, wheel.file.open("rb") as stream:
        faults = [
            *_content_faults(zipped, wheel.file.stat().st_size),
            *_member_faults(zipped, stream),
            *_ending_faults(zipped, stream),
        ]
    # One writer gives every member the same form, so the first stands for all.
    first: dict[str, Fault] = {}
    for fault in faults:
        first.setdefault(fault.cause, fault)
    yield from first.values()


def _refused(form: str, member: str = "", fix: str = _REPACK) -> Fault:
    return Fault(member, f"PyPI refuses a ZIP file with {form}.", fix, only_pypi=True)


def _content_faults(zipped: zipfile.ZipFile, size: int) -> Iterator[Fault]:
    """Yield the faults that packing the same members again would not cure."""
    members = zipped.infolist()
    if sum(member.file_size for member in members) > max(_BOMB_SIZE, _BOMB_RATIO * size):
        padded = max(members, key=lambda member: member.file_size - member.compress_size)
        fix = f"leave out or shrink the files that are mostly padding, such as {padded.filename}."
        yield _refused(f"a compression ratio over {_BOMB_RATIO}, as a possible bomb", fix=fix)
    for member in members:
        if re.search(r"[\0-\x1f\x7f]", member.orig_filename):
            yield _refused("a control character in a name", member.filename, "rename the file.")


def _member_faults(zipped: zipfile.ZipFile, stream: IO[bytes]) -> Iterator[Fault]:
    next_offset: int | None = 0  # It is unknown after a data descriptor, whose size varies.
    for member in sorted(zipped.infolist(), key=lambda member: member.header_offset):
        if next_offset not in (None, member.header_offset):
            yield _refused("prefixed bytes before or between its members")
        stream.seek(member.header_offset)
        header = stream.read(_LOCAL_HEADER.size).ljust(_LOCAL_HEADER.size)
        flags, compressed, unpacked, name_size, extras_size = _LOCAL_HEADER.unpack(header)
        stream.seek(name_size, os.SEEK_CUR)
        extras = stream.read(extras_size)
        next_offset = stream.tell() + member.compress_size
        if flags & _HAS_DATA_DESCRIPTOR:
            next_offset = None
            yield _refused("data descriptors, as a writer to a pipe leaves them", member.filename)
        elif _differs(compressed, member.compress_size) or _differs(unpacked, member.file_size):
            yield _refused("sizes that differ between its two headers", member.filename)
        if member.comment:
            yield _refused("a comment on a member", member.filename)
        if _repeats_an_extra(extras) or _repeats_an_extra(member.extra):
            yield _refused("a repeated ZIP64 or Unicode-path extra", member.filename)
    if next_offset not in (None, zipped.start_dir):
        yield _refused("bytes before its directory")


def _differs(local_size: int, listed_size: int) -> bool:
    return local_size not in (listed_size, _SIZE_IS_IN_ZIP64)


def _ending_faults(zipped: zipfile.ZipFile, stream: IO[bytes]) -> Iterator[Fault]:
    stream.seek(zipped.start_dir)
    tail = stream.read()
    end = limits.find_end_record(tail)
    _, comment_size = limits.END_RECORD.unpack_from(tail, end)
    if end + limits.END_RECORD.size + comment_size != len(tail):
        yield _refused("trailing bytes after its end")
    locator = end - limits.ZIP64_LOCATOR_SIZE
    is_zip64 = tail.startswith(limits.ZIP64_LOCATOR_MAGIC, locator)
    plain_record = locator - limits.ZIP64_END_RECORD.size
    if is_zip64 and not tail.startswith(limits.ZIP64_END_MAGIC, plain_record):
        yield _refused("ZIP64 extensible data")


def _repeats_an_extra(extras: bytes) -> bool:
    kinds = []
    offset = 0
    while offset + _EXTRA_HEADER.size <= len(extras):
        kind, size = _EXTRA_HEADER.unpack_from(extras, offset)
        kinds.append(kind)
        offset += _EXTRA_HEADER.size + size
    return kinds.count(_ZIP64_EXTRA) > 1 or kinds.count(_UNICODE_PATH_EXTRA) > 1
