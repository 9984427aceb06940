"""Reads patch files, so that every system's checkout of one gives the same bytes."""

import codecs
import hashlib
import re
from pathlib import Path


def read(patch: Path) -> bytes:
    """Return the patch as git wrote it."""
    data = patch.read_bytes()
    # PowerShell's `>` writes UTF-16.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    # git ends a patch's headers with LF, even where the patched file has CRLF. So if every line
    # has CRLF, a checkout on Windows or an editor has converted it.
    if data.count(b"\n") == data.count(b"\r\n"):
        return data.replace(b"\r\n", b"\n")
    return data


def sha256(patch: Path) -> str:
    """Return the patch's part of LLVM's cache key."""
    return hashlib.sha256(read(patch)).hexdigest()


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
