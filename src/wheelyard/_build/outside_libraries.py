"""Libraries that a repair takes from folders which no cache key covers.

A build may install a library into a fixed folder, such as ``/tmp/deps``, or link one that lies
there. Another Python's build, an upgrade or a clean-up may then replace or remove that file. So:

- A raw wheel that names such a folder serves only the run that built it.
- A repaired file is reused only while the libraries that it bundled have the same bytes.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._core import files
from wheelyard._passes.kinds import Draft

_OF_MACOS = (Path("/usr/lib"), Path("/System"))  # A Mach-O file names these libraries by path.


def places_named(draft: Draft) -> list[Path]:
    """Return the outside folders and libraries that a raw wheel's binaries name."""
    binaries = draft.tree.binaries()
    needed = [Path(name) for binary in binaries for name in binary.needed]
    libraries = [path for path in needed if not any(map(path.is_relative_to, _OF_MACOS))]
    folders = [Path(folder) for binary in binaries for folder in binary.search_path]
    return _outside(draft, [*libraries, *folders])


def bundled(draft: Draft, places: Iterable[Path]) -> dict[str, str]:
    """Return the hash of each outside library that the draft's repair took, by all its names.

    An upgrade may leave the old file, and only move a link such as ``libz.so.1`` or ``current``.
    ``places`` are those that the raw wheel named.
    """
    changes = draft.job.report.changes
    sources = [Path(change.old) for change in changes if change.action == "bundled"]
    hashes = {path.resolve(): files.sha256(path) for path in _outside(draft, sources)}
    folders = {*places, *(path.parent for path in hashes)} if hashes else set()
    names = {*folders, *(path for folder in folders for path in folder.glob("*"))}
    real = {name: Path(os.path.realpath(name)) for name in sorted(names)}
    return {str(name): hashes[path] for name, path in real.items() if path in hashes}


def change_among(hashes: Mapping[str, str]) -> str | None:
    """Say which library is no longer as ``bundled`` found it."""
    for name, old in hashes.items():
        if not Path(name).is_file() or files.sha256(Path(name)) != old:
            return f"it bundles {name}, which has changed since"
    return None


def _outside(draft: Draft, paths: Iterable[Path]) -> list[Path]:
    job = draft.job
    covered = [job.scratch, job.context.cache, *draft.request.folders]
    covered = [folder.resolve() for folder in covered]
    return [
        path
        for path in paths
        if path.is_absolute() and not any(map(path.resolve().is_relative_to, covered))
    ]
