"""Works out the wheels' version. Only a version that the build backend gives needs LLVM first."""

import dataclasses
from collections.abc import Sequence

from wheelyard._build import versions
from wheelyard._build.backend import Backend
from wheelyard._config.matrix import Target
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import BuildStage, Outcome, TargetResult, Task
from wheelyard._toolchain import inventory


class Version(BuildStage):
    def check(self, run: Run, target: Target) -> None:
        inventory.check(run.context.root, target)
        if base_version := run.base_version(target):
            _check_version(run, target, base_version)

    def outline(self, target: Target) -> Sequence[str | None]:
        return []

    def resolve_target(self, run: Run, result: TargetResult) -> Task:
        target = result.target

        def with_version(base_version: str) -> list[TargetResult]:
            _check_version(run, target, base_version)
            return [dataclasses.replace(result, base_version=base_version)]

        if base_version := run.base_version(target):
            known = with_version(base_version)
            return Task(target.name, [], lambda: Outcome(known), known)

        backend = Backend(run.build_inputs(result), target.pythons()[0])

        def from_backend() -> list[TargetResult]:
            stated = backend.version()
            return with_version(
                versions.base_version(run.context, stated, run.sources, run.release)
            )

        has_answered_before = backend.version_slot().entry is not None
        predicted = from_backend() if has_answered_before else []
        return Task(target.name, [], lambda: Outcome(from_backend()), predicted)


def _check_version(run: Run, target: Target, base_version: str) -> None:
    versions.with_suffix(base_version, target)
    if run.release.kind == "tag":
        versions.matching_tag(run.config, run.release.tags, base_version)


STAGE = Version()
