"""Removes the launcher's records once they are of no more use."""

from __future__ import annotations

import collections
import contextlib
import json
import re
import shutil
import time
from pathlib import Path

from wheelyard._link import recorder

_NAME = re.compile(r"\w{1,16}-\w{8}")
_DAY = 24 * 60 * 60
_MOST_FOR_ONE_OUTPUT = 12  # One build folder may serve each Python in turn, before any repair.


def sweep(records: Path) -> None:
    """Remove the records that are a day old, and the oldest of an output that is linked often.

    An output's newest record stays for as long as the output does, since an incremental build may
    not redo the link. It shares most of its files with that build, so it takes little room.
    """
    links: collections.Counter[str | None] = collections.Counter()
    for made, folder in _newest_first(records):
        output = _output_of(folder)
        is_current = output and not links[output] and Path(output).exists()
        is_surplus = output and links[output] >= _MOST_FOR_ONE_OUTPUT
        if is_surplus or (time.time() - made > _DAY and not is_current):
            shutil.rmtree(folder, ignore_errors=True)
        links[output] += 1
    sweep_copies(records)


def sweep_copies(records: Path) -> None:
    """Remove the copies that belong to no record any more, and so have no other hard link."""
    for copy in records.glob(f"{recorder.COPIES}/[0-9]*-*-*-*[0-9]"):
        with contextlib.suppress(OSError):
            if copy.stat().st_nlink == 1:
                copy.unlink()


def _newest_first(records: Path) -> list[tuple[float, Path]]:
    found = []
    for folder in filter(_is_ours, records.glob("*-*")):
        with contextlib.suppress(OSError):  # A link beside this one may be sweeping too.
            found.append((folder.stat().st_mtime, folder))
    return sorted(found, reverse=True)


def _is_ours(folder: Path) -> bool:
    """Say whether a folder is a record. The cache may share its place with other programs."""
    parts = {recorder.RECORD, recorder.INPUTS, recorder.PARTIAL}
    try:
        held = {path.name for path in folder.iterdir()}
    except OSError:
        return False
    return bool(_NAME.fullmatch(folder.name)) and held <= parts


def _output_of(folder: Path) -> str | None:
    """Return the file that a record's link wrote, or ``None`` if the record is unfinished."""
    try:
        return str(json.loads((folder / recorder.RECORD).read_bytes())["output"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
