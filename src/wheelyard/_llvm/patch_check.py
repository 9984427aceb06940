"""Finds the changes in a patch that ``git apply`` would skip or misplace, and still exit with 0.

git takes each line that is not in a header or a hunk for a comment, and has no option to list
those. So this goes through the lines as git does, and looks at the ones that are left over.
Prose may stand there. Whatever a diff program wrote may not. Here git drops ``+three``, because
someone added it without raising the count:

    @@ -1 +1,2 @@
     one
    +two
    +three
"""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass

_HUNK = re.compile(rb"@@ -(?P<start>\d+)(?:,(?P<old>\d+))? \+\d+(?:,(?P<new>\d+))? @@")
_GIT_HEADER = b"diff --git "
_HEADER_FIELD = re.compile(
    rb"(old|new|new file|deleted file) mode \d{6}|(rename|copy) (from|to) |"
    rb"(dis)?similarity index \d+%|index [0-9a-f]+\.\.|--- |\+\+\+ |Binary files "
)
# As `git format-patch` and `git show` start a commit.
_COMMIT = re.compile(rb"(From|commit) [0-9a-f]{40}\b")
_MAIL_ENCODING = re.compile(rb"(?i)Content-Transfer-Encoding: *(quoted-printable|base64)")
_SIGNATURE = (b"-- ", b"--")
_LEFT_OVER = {
    rb".+diff --git |\W+@@ -\d\S* \+\d": "is part of a diff, with something in front of it",
    rb"(old|new|new file|deleted file) mode \d{6}\s*$|(rename|copy) (from|to) \S+\s*$": (
        "belongs to no `diff --git` header"
    ),
    rb"Only in .+: |(Binary files|Files|Symbolic links) .+ and .+ differ|File .+ while file |"
    rb"Submodule \S+ [0-9a-f]+\.\.": "names a change, and lacks its contents",
    rb"diff --(cc|combined) |\*\*\* \d+(,\d+)? \*{4}|\d+(,\d+)?[acd]\d+(,\d+)?\s*$": (
        "is part of a diff that is not in the unified format"
    ),
}


class _Place(enum.Enum):
    PROSE = enum.auto()
    COMMIT_MESSAGE = enum.auto()  # It may quote a diff.
    GIT_HEADER = enum.auto()
    AFTER_HUNK = enum.auto()


@dataclass(frozen=True)
class PatchFault:
    """``problem`` continues a sentence that starts with the line's number."""

    line: int
    problem: str


def first_fault(patch: bytes) -> PatchFault | None:
    """Return the first line whose change would be lost. git itself reports any other fault."""
    place = _Place.PROSE
    whole_lines = patch.count(b"\n")
    for number, line, following in _outside_hunks(patch):
        if number > whole_lines and place is _Place.GIT_HEADER and _HEADER_FIELD.match(line):
            return PatchFault(number, "has no line end")
        if problem := _problem(line, following, place):
            return PatchFault(number, problem)
        place = _place_after(line, following, place)
    return None


def _outside_hunks(patch: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each line that no hunk counts as its own, with its number and the line after it."""
    lines = patch.split(b"\n")
    old = new = 0  # The lines that the hunk has yet to give, of the old file and of the new.
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], b""], strict=True), 1):
        if old > 0 or new > 0:
            old -= not line.startswith((b"+", b"\\"))
            new -= not line.startswith((b"-", b"\\"))
            continue
        if hunk := _HUNK.match(line):
            old = int(hunk["old"] or 1)
            new = int(hunk["new"] or 1)
        yield number, line, following


def _problem(line: bytes, following: bytes, place: _Place) -> str | None:
    if b"\0" in line:
        return "is not UTF-8 text (PowerShell's `>` writes UTF-16)"
    if _MAIL_ENCODING.match(line):
        return "says that a mail program has encoded what follows"
    if hunk := _HUNK.match(line):
        has_no_context = hunk["old"] == b"0" and hunk["start"] != b"0"
        return (
            "starts a hunk with no context, which git adds at the end" if has_no_context else None
        )
    if line.startswith(_GIT_HEADER) and not _HEADER_FIELD.match(following):
        return "names a file, and no change follows"
    if line.startswith(_GIT_HEADER) or (place is _Place.GIT_HEADER and _HEADER_FIELD.match(line)):
        return "ends with CRLF, and other lines do not" if line.endswith(b"\r") else None
    if place is _Place.COMMIT_MESSAGE or _starts_a_file(line, following):
        return None
    if place is _Place.AFTER_HUNK and line.startswith((b"+", b"-")) and line not in _SIGNATURE:
        return "lies beyond the line counts of its hunk"
    return next((text for pattern, text in _LEFT_OVER.items() if re.match(pattern, line)), None)


def _place_after(line: bytes, following: bytes, place: _Place) -> _Place:
    if _HUNK.match(line):
        return _Place.AFTER_HUNK
    if line.startswith(_GIT_HEADER):
        return _Place.GIT_HEADER
    if _COMMIT.match(line):
        return _Place.COMMIT_MESSAGE
    if place is _Place.GIT_HEADER and _HEADER_FIELD.match(line):
        return place
    if place is _Place.COMMIT_MESSAGE and line != b"---" and not _starts_a_file(line, following):
        return place
    if place is _Place.AFTER_HUNK and line[:1] in (b"", b" ", b"\\", b"\r"):
        return place  # It may be context, with more changes behind it.
    return _Place.PROSE


def _starts_a_file(line: bytes, following: bytes) -> bool:
    return line.startswith(b"--- ") and following.startswith(b"+++ ")
