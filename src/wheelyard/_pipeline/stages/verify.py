"""Downloads the exact files that were published, and smoke-tests them."""

import functools
from collections.abc import Iterator, Sequence

from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task
from wheelyard._smoke import smoke_test
from wheelyard._util import console, files
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import debug_archive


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
    for artifact in result.build.files:
        with run.context.scratch() as scratch:
            file = scratch / artifact.file
            if not destination.download(target, result.build, artifact, file):
                continue
            if (served := files.sha256(file)) != artifact.sha256:
                raise WheelyardError(
                    f"{destination.name} serves {file.name} with SHA-256 {served}, not"
                    f" {artifact.sha256}.",
                    "find out which build was uploaded, and release this one under a new version.",
                )
            console.detail(f"{destination.name} serves {file.name} unchanged")
            if target.platform.can_build_here:
                debug = debug_archive(run.wheelhouse.path(artifact))
                smoke_test.run(run.context, target, artifact, file, debug)
            else:
                console.detail(f"not tried here: run verify on {target.platform.name} for that")
    return Outcome()


STAGE = Verify()
