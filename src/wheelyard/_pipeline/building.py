"""The stages that build. Each runs what it depends on, and reuses what is made."""

import contextlib
import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._audit import rules
from wheelyard._build import sources, submodules, versions
from wheelyard._build.backend import Backend
from wheelyard._build.versions import ReleaseInfo
from wheelyard._build.workspace import BuildInputs
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._llvm.install import Install
from wheelyard._pipeline.report import Report
from wheelyard._smoke import smoke_test
from wheelyard._stages import build_cuda, build_llvm, wheels
from wheelyard._stages.build_cuda import Sidecar
from wheelyard._stages.build_llvm import LlvmOptions
from wheelyard._toolchain import inventory
from wheelyard._util import console, platforms
from wheelyard._util.context import Context
from wheelyard._wheel.wheelhouse import TargetBuild, Wheelhouse


@dataclass(frozen=True)
class RunOptions:
    """What the flags ask for."""

    arches: Sequence[str] = ()
    variants: Sequence[str] = ()
    release_info: ReleaseInfo = field(default_factory=ReleaseInfo)
    choices: LlvmOptions = field(default_factory=LlvmOptions)


class Pipeline(contextlib.ExitStack):
    """One run over the targets that were asked for."""

    def __init__(self, context: Context, config: Config, order: RunOptions) -> None:
        super().__init__()
        self.context, self.order, self.report = context, order, Report()
        self.release_info = dataclasses.replace(
            order.release_info, tags=versions.tags_of(context, config)
        )
        self.config = config.during(self.release_info.kind, self.release_info.name)
        self._build_inputs: dict[str, BuildInputs] = {}

    @functools.cached_property
    def targets(self) -> list[Target]:
        found = matrix.targets(self.config, self.order.arches, self.order.variants)
        if not found:
            console.say("An override skips all of these builds, so there is nothing to do.")
        return found

    @functools.cached_property
    def wheelhouse(self) -> Wheelhouse:
        """The wheelhouse, locked from its first use to the end of the run."""
        wheelhouse = Wheelhouse(self.context.root / "wheelhouse")
        self.enter_context(wheelhouse.locked())
        return wheelhouse

    @functools.cached_property
    def sources(self) -> sources.Sources:
        return sources.of_config(self.context, self.config)

    def build_llvm(self) -> None:
        for target in self.targets:
            if self._llvm(target) is None:
                console.say(f"{target.name} needs no LLVM.")

    def explain_llvm(self) -> None:
        for target in self.targets:
            settings = target.settings.llvm
            text = build_llvm.describe(self.context, target, settings) if settings else "No LLVM."
            console.result(f"{target.name}: {text}")

    def build_cuda(self) -> None:
        for target in self.targets:
            if target.settings.cuda and target.settings.cuda.sidecar:
                self._sidecar(target, versions.with_suffix(self.base_version(target), target))
            else:
                console.say(f"{target.name} has no CUDA sidecar.")

    def wheels(self) -> list[TargetBuild]:
        """Build every target, after the checks that cost nothing."""
        target_builds = [self.wheelhouse.begin(t.platform.name, t.variant) for t in self.targets]
        for target_build in self.wheelhouse.target_builds():
            if not self._is_in_matrix(target_build):
                self.wheelhouse.discard(target_build)
        for target in self.targets:
            inventory.check(self.context.root, target)
            rules.check_waivers(target.settings)
            smoke_test.needed_files(self.config.project, target.settings.smoke.files)
        for target, target_build in zip(self.targets, target_builds, strict=True):
            self._wheels(target, target_build)
        return target_builds

    def base_version(self, target: Target) -> str:
        """Return the version without its suffix. Only a backend's own version needs LLVM first."""

        def from_backend() -> str:
            return Backend(self.context, self._materials_of(target), target.pythons()[0]).version()

        return versions.base_version(
            self.context, target, self.sources, self.release_info, from_backend
        )

    def paths(self, target_builds: Sequence[TargetBuild]) -> list[Path]:
        return [
            self.wheelhouse.path(wheel)
            for target_build in target_builds
            for wheel in target_build.wheels
        ]

    def target_of(self, target_build: TargetBuild) -> Target:
        return matrix.target(
            self.config.during(target_build.run),
            platforms.named(target_build.platform),
            target_build.variant,
        )

    def _is_in_matrix(self, target_build: TargetBuild) -> bool:
        if target_build.variant not in (self.config.base.variants or ("",)):
            return False
        target = matrix.target(
            self.config, platforms.named(target_build.platform), target_build.variant
        )
        return not target.is_skipped

    def _llvm(self, target: Target) -> Install | None:
        if target.settings.llvm is None:
            return None
        with self.report.stage("build_llvm", target.name) as timing:
            self._compare_pins(target.settings.llvm.commit)
            install = build_llvm.run(self.context, target, target.settings.llvm, self.order.choices)
            timing.cached, timing.container = install.reused, install.container
        return install

    def _compare_pins(self, commit: str | None) -> None:
        """The config's pin may be a copy of a submodule's, which moves without it."""
        pins = submodules.llvm_pins(self.context) if commit else []
        if pins and all(pin.commit != commit for pin in pins):
            console.warn(
                f"the submodule {pins[0].where} is at another commit than llvm.commit, which is"
                f" what gets built. To follow it, run `invoke bump-llvm {pins[0].commit}`."
            )

    def _materials_of(self, target: Target) -> BuildInputs:
        if target.name not in self._build_inputs:
            llvm = self._llvm(target)
            usable = build_llvm.for_building(self.context, target, llvm) if llvm else None
            self._build_inputs[target.name] = BuildInputs.of(
                self.context, target, self.sources, usable, contained=self.order.choices.container
            )
        return self._build_inputs[target.name]

    def _sidecar(self, target: Target, version: str) -> Sidecar | None:
        cuda, build_inputs = target.settings.cuda, self._materials_of(target)
        if not (cuda and cuda.sidecar):
            return None
        with self.report.stage("build_cuda", target.name) as timing:
            sidecar = build_cuda.run(self.context, build_inputs, cuda, cuda.sidecar, version)
            timing.cached, timing.container = sidecar.reused, sidecar.container
        return sidecar

    def _wheels(self, target: Target, target_build: TargetBuild) -> None:
        target_build.run, target_build.base_version = (
            self.release_info.kind,
            self.base_version(target),
        )
        if target_build.run == "tag":
            target_build.tag = versions.matching_tag(
                self.config, self.release_info.tags, target_build.base_version
            )
        target_build.version = versions.with_suffix(target_build.base_version, target)
        sidecar, build_inputs = (
            self._sidecar(target, target_build.version),
            self._materials_of(target),
        )
        file, toolkit = (sidecar.file, sidecar.toolkit) if sidecar else (None, None)
        with self.report.stage("wheels", target.name) as timing:
            made = list(wheels.run(self.context, build_inputs, target_build.version, file, toolkit))
            for one in (one.artifact for one in made):
                pythons = f" for Python {', '.join(one.pythons)}" if one.pythons else ""
                console.detail(f"{one.file} ({console.megabytes(one.size)}){pythons}")
            target_build.origin = build_inputs.origin()
            self.wheelhouse.finish(target_build, [(one.artifact, one.entry.path) for one in made])
            timing.cached = all(one.entry.reused for one in made)
            timing.container = made[0].container
