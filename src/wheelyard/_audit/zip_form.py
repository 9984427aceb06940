"""The rule on the forms of ZIP that PyPI refuses, although installers read them."""

import re
import struct
import zipfile
from collections.abc import Iterator
from typing import IO

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._wheel import archive

_LOCAL = struct.Struct("<4s2xH10xIIHH")
_END = struct.Struct("<4s8xIIH")
_ZIP64_END, _ZIP64_LOCATOR = 56, 20
_ZIP64, _UNICODE_PATH, _WIDE = 1, 0x7075, 0xFFFFFFFF
_BOMB_SIZE, _BOMB_RATIO = 64 << 20, 50


def zip_form(subject: AuditedWheel) -> Iterator[Fault]:
    """The archive has none of the forms that PyPI refuses.

    Those are data descriptors, comments on members, stray bytes, headers that disagree, control
    characters in names, repeated extras, and over 50 times its size when unpacked.
    """
    seen = set()
    with archive.opened(subject.file) as zipped, subject.file.open("rb") as stream:
        for member, what in _forms(zipped, stream, subject.file.stat().st_size):
            if what not in seen:  # One writer gives every member the same form.
                seen.add(what)
                fix = "write it again with `wheelyard repack`."
                yield Fault(member, f"PyPI refuses a ZIP file with {what}.", fix, only_pypi=True)


def _forms(zipped: zipfile.ZipFile, stream: IO[bytes], size: int) -> Iterator[tuple[str, str]]:
    listed = sorted(zipped.infolist(), key=lambda one: one.header_offset)
    if sum(one.file_size for one in listed) > max(_BOMB_SIZE, _BOMB_RATIO * size):
        yield "", f"a compression ratio over {_BOMB_RATIO}, as a possible bomb"
    expected: int | None = 0
    for member in listed:
        stream.seek(member.header_offset)
        _, flags, packed, plain, name, extra = _LOCAL.unpack(
            stream.read(_LOCAL.size).ljust(_LOCAL.size)
        )
        stream.seek(name, 1)
        extras = stream.read(extra)
        if expected not in (None, member.header_offset):
            yield "", "prefixed bytes before or between its members"
        expected = None if flags & 8 else stream.tell() + member.compress_size
        if flags & 8:
            yield member.filename, "data descriptors, as a writer to a pipe leaves them"
        elif packed not in (member.compress_size, _WIDE) or plain not in (member.file_size, _WIDE):
            yield member.filename, "sizes that differ between its two headers"
        if member.comment:
            yield member.filename, "a comment on a member"
        if re.search(r"[\0-\x1f\x7f]", member.orig_filename):
            yield member.filename, "a control character in a name"
        if _repeats(extras) or _repeats(member.extra):
            yield member.filename, "a repeated ZIP64 or Unicode-path extra"
    if expected not in (None, zipped.start_dir):
        yield "", "bytes before its directory"
    yield from (("", what) for what in _ending(zipped, stream))


def _ending(zipped: zipfile.ZipFile, stream: IO[bytes]) -> Iterator[str]:
    stream.seek(zipped.start_dir)
    rest = stream.read()
    at = rest.rfind(b"PK\5\6", 0, len(rest) - _END.size + 4)
    if at + _END.size + _END.unpack_from(rest, at)[3] != len(rest):
        yield "trailing bytes after its end"
    wide = at - _ZIP64_LOCATOR
    if rest.startswith(b"PK\6\7", wide) and not rest.startswith(b"PK\6\6", wide - _ZIP64_END):
        yield "ZIP64 extensible data"


def _repeats(extras: bytes) -> bool:
    kinds, at = [], 0
    while at + 4 <= len(extras):
        kind, size = struct.unpack_from("<HH", extras, at)
        kinds.append(kind)
        at += 4 + size
    return max(kinds.count(_ZIP64), kinds.count(_UNICODE_PATH)) > 1
