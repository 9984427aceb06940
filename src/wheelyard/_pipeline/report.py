"""Times the stages, and ends a release with a table and a manifest that say the same."""

import contextlib
import dataclasses
import importlib.metadata
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._util import console, files
from wheelyard._wheel.wheelhouse import TargetBuild

FORMAT = 1


@dataclass
class Timing:
    """One stage for one target. ``cached`` is ``None`` for a stage that reuses nothing."""

    stage: str
    target: str
    seconds: float = 0.0
    cached: bool | None = None
    container: str | None = None  # The base of the container that it was built in.


class Report:
    """What happened in one run."""

    def __init__(self) -> None:
        self._timings: list[Timing] = []

    @contextlib.contextmanager
    def stage(self, name: str, target: str = "") -> Iterator[Timing]:
        """Announce and time a stage."""
        console.say(f"==> {name} {target}".rstrip())
        timing, started = Timing(name, target), time.monotonic()
        yield timing
        timing.seconds = round(time.monotonic() - started, 1)
        self._timings.append(timing)

    def close(self, target_builds: Sequence[TargetBuild], index: str, manifest: Path) -> None:
        """Write the manifest, and print the tables."""
        fields = {
            "wheelyard": importlib.metadata.version("wheelyard"),
            "index": index,
            "stages": list(map(dataclasses.asdict, self._timings)),
            "builds": list(map(dataclasses.asdict, target_builds)),
        }
        files.write_record(manifest, FORMAT, fields)
        words = {True: "hit", False: "miss", None: "-"}
        stages = [
            (t.stage, t.target, console.duration(t.seconds), words[t.cached], t.container or "host")
            for t in self._timings
        ]
        total = ("total", "", console.duration(sum(t.seconds for t in self._timings)), "", "")
        wheels = [
            (w.file, f"{w.size:,}", w.sha256)
            for target_build in target_builds
            for w in target_build.files
        ]
        console.result(
            "\n" + console.table([("stage", "target", "time", "cache", "where"), *stages, total])
        )
        console.result("\n" + console.table([("file", "bytes", "sha256"), *wheels]))
        if any(target_build.origin["uncommitted"] for target_build in target_builds):
            console.result("\nThese wheels hold uncommitted changes.")
        console.result(f"\nManifest: {manifest}")
