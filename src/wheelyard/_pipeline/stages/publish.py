"""Uploads gated files. After a failure, the same command goes on from there."""

from collections.abc import Iterator, Sequence

from wheelyard._core.secrets import redact
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task, finished
from wheelyard._publish.destination import GITHUB


class PublishStage(Stage):
    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        def upload() -> Outcome:
            destination = run.destination(results[0].target)
            destination.publish(run.wheelhouse, finished(results), dry_run=run.options.dry_run)
            if run.options.destination == GITHUB and not run.options.dry_run:
                run.wheelhouse.note_released([build for _, build in finished(results)])
            return Outcome()

        if results:
            name = redact(str(run.options.destination))  # It goes into the manifest.
            yield Task(name, [Step(note=f"to {name}")], upload)


STAGE = PublishStage()
