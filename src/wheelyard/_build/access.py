"""Tells whether a build read a file, by its access time.

A build may ask for the commit in any way: through git with a cleared environment, through a
library, or by opening `.git/HEAD` itself. Each of them reads that file.
"""

import os
from collections.abc import Sequence
from pathlib import Path


def watch(paths: Sequence[Path], folder: Path) -> None:
    """Start watching files. ``folder`` is on the same file system, and gets a probe."""
    probe = _probe(folder)
    probe.write_bytes(b"-")
    for path in (*paths, probe):
        # Under `relatime`, a read is noted only if the last one is older than the last write.
        os.utime(path, (0, path.stat().st_mtime))
    probe.read_bytes()


def any_was_read(paths: Sequence[Path], folder: Path) -> bool:
    """Say whether a watched file was read. Where the file system keeps no such times, say yes."""
    if not _was_read(_probe(folder)):
        return bool(paths)
    return any(map(_was_read, paths))


def _was_read(path: Path) -> bool:
    return not path.exists() or path.stat().st_atime > 0


def _probe(folder: Path) -> Path:
    return folder / "access-probe"
