"""Walks the table: once to resolve the stages, as ``plan`` does, and once to run them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wheelyard._core import console
from wheelyard._core.errors import WheelyardError, all_of
from wheelyard._pipeline import table
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult, Task
from wheelyard._pipeline.table import Phase, Row


# Its fields are stored in the manifest.
@dataclass(frozen=True)
class Timing:
    """One task that has run. ``cached`` is ``None`` for a stage that reuses nothing."""

    stage: str
    target: str
    seconds: float
    cached: bool | None
    container: str | None  # The base of the container that it was built in.
    keys: Sequence[str]


def check(run: Run, rows: Sequence[Row], results: Sequence[TargetResult]) -> None:
    """Report at once every fault of the config that would stop a build, or its gates after it."""
    builders = [row for row in rows if row.phase is Phase.BUILD]
    if any(row.load().uses_wheelhouse for row in builders):
        builders += table.in_phases(*table.GATES)
    errors = []
    for row in builders:
        stage = row.load()
        for result in results:
            if result.build or stage.skip_reason(result.target):
                continue
            try:
                stage.check(run, result.target)
            except WheelyardError as error:
                errors.append(error)
    if errors:
        raise all_of(errors)


def resolve(
    run: Run, rows: Sequence[Row], results: Sequence[TargetResult]
) -> Iterator[tuple[Row, Task]]:
    """Yield every task, each resolved against what the earlier ones would give."""
    for row in rows:
        for task in row.load().resolve(run, results):
            yield row, task
            results = _merged(results, task.predicted)


def execute(
    run: Run, rows: Sequence[Row], results: Sequence[TargetResult]
) -> tuple[Sequence[TargetResult], list[Timing]]:
    """Run the stages. Each is resolved again, against what the earlier ones really gave."""
    # Whatever `plan` would refuse stops the run now, and not after an hour of compiling.
    check(run, rows, results)
    list(resolve(run, [row for row in rows if row.phase is Phase.BUILD], results))
    timings = []
    for row in rows:
        for task in row.load().resolve(run, results):
            if task.steps:
                console.say(f"==> {row.name} {task.label}".rstrip())
            started = time.monotonic()
            outcome = task.run()
            seconds = round(time.monotonic() - started, 1)
            if task.steps:
                details = (outcome.cached, outcome.container, outcome.keys)
                timings.append(Timing(row.name, task.label, seconds, *details))
            results = _merged(results, outcome.results)
    return results, timings


def _merged(old: Sequence[TargetResult], new: Sequence[TargetResult]) -> list[TargetResult]:
    return list({result.target.name: result for result in (*old, *new)}.values())
