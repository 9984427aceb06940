"""Reads patch files, so that every system's checkout of one gives the same bytes."""

import codecs
import hashlib
import re
from pathlib import Path

from wheelyard._core.errors import UsageError
from wheelyard._llvm import patch_check


def read(patch: Path) -> bytes:
    """Return the patch as git wrote it. Refuse one that git would apply only in part.

    It stays bytes, since its lines are in whatever encoding the patched files have.
    """
    data = _with_lf(patch).removeprefix(codecs.BOM_UTF8)
    if fault := patch_check.first_fault(data):
        raise UsageError(
            f"The patch {patch} cannot be applied whole: line {fault.line} {fault.problem}.",
            "make it again with `git diff --binary --output=FILE`, or with `git format-patch`.",
        )
    return data


def sha256(patch: Path) -> str:
    """Return the patch's part of LLVM's cache key, which has always counted a byte-order mark."""
    read(patch)  # A cached LLVM must not hide that its patch was applied in part.
    return hashlib.sha256(_with_lf(patch)).hexdigest()


def has_byte_order_mark(patch: Path) -> bool:
    """Before version 0.2 git was given the mark, and so skipped the line that it stood on."""
    return patch.read_bytes().startswith(codecs.BOM_UTF8)


def _with_lf(patch: Path) -> bytes:
    data = patch.read_bytes()
    # git ends a patch's headers with LF, even where the patched file has CRLF. So if every line
    # has CRLF, a checkout on Windows or an editor has converted it.
    if data.count(b"\n") == data.count(b"\r\n"):
        return data.replace(b"\r\n", b"\n")
    return data


def failed_hunk(patch: Path, git_output: str) -> str:
    """Say where ``git apply`` stopped, as the end of a sentence. It is empty if that is unknown."""
    failure = re.search(r"patch failed: (.+):(\d+)", git_output)
    if not failure:
        return ""
    failed_file, failed_line = failure.groups()
    file = ""
    number = 0
    for line in read(patch).decode(errors="replace").splitlines():
        if header := re.match(r"\+\+\+ [^/]*/([^\t]*)", line):
            file = header[1]
            number = 0
        elif hunk := re.match(r"@@ -(\d+)\S* \S+ @@", line):
            number += 1
            if file == failed_file and hunk[1] == failed_line:
                return f" at hunk {number} of {file} ({hunk[0]})"
    return f" at line {failed_line} of {failed_file}"
