"""Ends a release with tables and a manifest that say the same."""

import dataclasses
import importlib.metadata
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import console, files
from wheelyard._pipeline.runner import Timing
from wheelyard._release.wheelhouse import TargetBuild

FORMAT = 1
_CACHE_STATES = {True: "hit", False: "miss", None: "-"}


def close(
    timings: Sequence[Timing], builds: Sequence[TargetBuild], destination: str, manifest: Path
) -> None:
    """Write the manifest, and print the tables."""
    fields = {
        "wheelyard": importlib.metadata.version("wheelyard"),
        "index": destination,
        "stages": list(map(dataclasses.asdict, timings)),
        "builds": [build.as_record() for build in builds],
    }
    files.write_record(manifest, FORMAT, fields)
    console.result(f"\n{_stages_table(timings)}\n\n{_files_table(builds)}")
    console.result(f"\nManifest: {manifest}")


def _stages_table(timings: Sequence[Timing]) -> str:
    rows = [("stage", "target", "time", "cache", "where")]
    for timing in timings:
        time = console.duration(timing.seconds)
        where = timing.container or "host"
        rows.append((timing.stage, timing.target, time, _CACHE_STATES[timing.cached], where))
    total = sum(timing.seconds for timing in timings)
    return console.table([*rows, ("total", "", console.duration(total), "", "")])


def _files_table(builds: Sequence[TargetBuild]) -> str:
    rows = [("file", "bytes", "sha256")]
    for build in builds:
        rows += [(file.file, f"{file.size:,}", file.sha256) for file in build.files]
    return console.table(rows)
