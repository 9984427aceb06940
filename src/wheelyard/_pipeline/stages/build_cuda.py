"""Builds the CUDA sidecar: once for a target, whatever the number of Pythons."""

import dataclasses

from wheelyard._build import versions
from wheelyard._build.sidecar import Sidecar, SidecarBuild
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._gpu import vendors
from wheelyard._gpu.toolkit import SidecarRecipe
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import BuildStage, Outcome, Step, TargetResult, Task


class BuildCuda(BuildStage):
    def skip_reason(self, target: Target) -> str | None:
        return None if vendors.sidecar_of(target.settings) else "has no CUDA sidecar"

    def check(self, run: Run, target: Target) -> None:
        settings = _settings(target)
        if not (target.config.project / settings.source).is_dir():
            key = f"tool.wheelyard.{settings.table}.source"
            raise UsageError(f"{key}: the project has no folder {settings.source}.")

    def resolve_target(self, run: Run, result: TargetResult) -> Task:
        target = result.target
        settings = _settings(target)
        if result.base_version is None:
            return Task.waiting_for_version(target.name, self.outline(target))
        build_inputs = run.build_inputs(result)
        version = versions.with_suffix(result.base_version, target)
        build = SidecarBuild(build_inputs, "build_cuda", settings, version)
        is_cached = build.slot.entry is not None
        if not is_cached:
            build.toolkit.check_targets_early()
            build_inputs.runners.check("build_cuda")

        def work() -> Outcome:
            sidecar = build.run()
            assert sidecar.entry is not None
            # Now, and not after the main build.
            build.toolkit.check_runtime(sidecar.file, target)
            console.detail(f"{build.toolkit.title} sidecar: {sidecar.file}")
            updated = dataclasses.replace(result, sidecar=sidecar)
            container = sidecar.entry.facts["container"]
            return Outcome([updated], sidecar.entry.reused, [sidecar.key], container)

        predicted = dataclasses.replace(result, sidecar=Sidecar(build.slot.key, build.toolkit))
        return Task(target.name, [Step.of(build.slot.inputs, cached=is_cached)], work, [predicted])


def _settings(target: Target) -> SidecarRecipe:
    recipe = vendors.sidecar_of(target.settings)
    assert recipe is not None, "other targets are skipped"
    return recipe


STAGE = BuildCuda()
