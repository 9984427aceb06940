"""Holds each wheel under the size limit."""

import functools
from collections.abc import Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._pipeline.gate import FileGate
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, TargetResult, Task, finished
from wheelyard._wheel import size_limit
from wheelyard._wheel.wheelhouse import Artifact, distinct


class CheckSize(FileGate):
    name = "check_size"
    kinds = ("wheel",)

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if run.options.command == self.name:
            yield Task("", [], functools.partial(_say_where_the_bytes_are, run, results))
        yield from super().resolve(run, results)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> int:
        limits = [target.settings_for(python).max_size for python in artifact.pythons]
        return run.options.max_size or min(limits)

    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        limit = self.inputs(run, target, artifact)
        size_limit.check(run.context, [run.wheelhouse.path(artifact)], limit)


def _say_where_the_bytes_are(run: Run, results: Sequence[TargetResult]) -> Outcome:
    wheels = distinct([build for _, build in finished(results)], "wheel")
    paths = list(map(run.wheelhouse.path, wheels))
    limit = run.options.max_size or run.config.base.max_size
    size_limit.report(run.context, paths, limit, run.options.against, run.options.html)
    return Outcome()


STAGE = CheckSize()
