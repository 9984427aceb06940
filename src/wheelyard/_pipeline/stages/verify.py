"""Downloads the exact files that were published, and smoke-tests them."""

import functools
from collections.abc import Iterator, Sequence

from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task
from wheelyard._release.wheelhouse import debug_archive
from wheelyard._smoke import smoke_test


class Verify(Stage):
    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        for result in results:
            step = Step(note=f"from {run.options.destination}")
            yield Task(result.target.name, [step], functools.partial(_verify, run, result))


def _verify(run: Run, result: TargetResult) -> Outcome:
    """Only these files come from the destination. Dependencies come from the user's usual index."""
    assert result.build is not None, "a plan runs nothing"
    target = result.target
    destination = run.destination(target)
    with run.context.scratch() as scratch:
        # All are downloaded first, since a wheel is tested with its companions.
        served = [
            artifact
            for artifact in result.build.files
            if destination.download(target, result.build, artifact, scratch / artifact.file)
        ]
        for artifact in served:
            if (found := files.sha256(scratch / artifact.file)) != artifact.sha256:
                raise WheelyardError(
                    f"{destination.name} serves {artifact.file} with SHA-256 {found}, not"
                    f" {artifact.sha256}.",
                    "find out which build was uploaded, and release this one under a new version.",
                )
            console.detail(f"{destination.name} serves {artifact.file} unchanged")
        if not target.platform.can_run_here:
            console.detail(f"not tried here: run verify on {target.platform.name} for that")
            return Outcome()
        # A release has just tested these very bytes in full, and a project's suite may take hours.
        only_import = run.schedule.runs_gates
        for artifact in served:
            debug = debug_archive(run.wheelhouse.path(artifact))
            smoke_test.run(
                run.context,
                target,
                artifact,
                scratch / artifact.file,
                debug,
                only_import=only_import,
                passes=run.scenario_passes,
            )
    return Outcome()


STAGE = Verify()
