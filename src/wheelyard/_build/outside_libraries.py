"""Libraries that a repair bundles from folders which no cache key covers.

A build may install a library into a fixed folder, such as ``/tmp/deps``. The build of another
Python or commit then replaces that file, so only a raw wheel from this run is sure to match it.
"""

from pathlib import Path

from wheelyard._passes.kinds import Draft


class StaleBuildError(Exception):
    """A raw wheel from an earlier run has to be built again. The argument says why."""


def bundled(draft: Draft) -> list[Path]:
    """Return those that the draft's repair took."""
    job = draft.job
    covered = [job.scratch, job.context.cache / "store", *draft.request.folders]
    covered = [folder.resolve() for folder in covered]
    sources = [Path(change.old) for change in job.report.changes if change.action == "bundled"]
    return [
        path
        for path in sources
        if path.is_absolute() and not any(map(path.resolve().is_relative_to, covered))
    ]
