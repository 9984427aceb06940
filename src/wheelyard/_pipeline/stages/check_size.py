"""Holds each wheel under the size limit."""

import functools
from collections.abc import Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._pipeline.gate import FileGate
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, TargetResult, Task, finished
from wheelyard._release.wheelhouse import Artifact, distinct
from wheelyard._wheel import quota, size_limit


class CheckSize(FileGate):
    name = "check_size"
    kinds = ("companion", "wheel")

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if run.schedule.reports_in_full:
            yield Task("", [], functools.partial(_say_where_the_bytes_are, run, results))
        yield from super().resolve(run, results)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> int:
        pythons = artifact.pythons or target.pythons()  # A companion serves them all.
        limits = [target.settings_for(python).max_size for python in pythons]
        return run.options.max_size or min(limits)

    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        limit = self.inputs(run, target, artifact)
        size_limit.check(run.context, [run.wheelhouse.path(artifact)], limit)


def _say_where_the_bytes_are(run: Run, results: Sequence[TargetResult]) -> Outcome:
    wheels = distinct([build for _, build in finished(results)], *CheckSize.kinds)
    paths = list(map(run.wheelhouse.path, wheels))
    limit = run.options.max_size or run.config.base.max_size
    size_limit.report(run.context, paths, limit, run.options.against, run.options.html)
    everything = distinct([build for _, build in finished(results)], *CheckSize.kinds, "sdist")
    sizes = {artifact.file: artifact.size for artifact in everything}
    console.result(quota.describe(sizes, run.config.base.publish.quota or quota.OF_PYPI))
    return Outcome()


STAGE = CheckSize()
