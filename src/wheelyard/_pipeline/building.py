"""The stages that build. Each runs what it depends on, and reuses what is made."""

import contextlib
import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._audit import rules
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import console, platforms
from wheelyard._core.yard import Yard
from wheelyard._llvm.install import Install
from wheelyard._pipeline.report import Report
from wheelyard._project import sources, submodules, versions
from wheelyard._project.backend import Backend
from wheelyard._project.versions import Occasion
from wheelyard._project.workspace import Materials
from wheelyard._smoke import trial
from wheelyard._stages import build_cuda, build_llvm, wheels
from wheelyard._stages.build_cuda import Sidecar
from wheelyard._stages.build_llvm import Choices
from wheelyard._toolchain import inventory
from wheelyard._wheel.wheelhouse import Batch, Wheelhouse


@dataclass(frozen=True)
class Order:
    """What the flags ask for."""

    arches: Sequence[str] = ()
    variants: Sequence[str] = ()
    occasion: Occasion = field(default_factory=Occasion)
    choices: Choices = field(default_factory=Choices)


class Pipeline(contextlib.ExitStack):
    """One run over the targets that were asked for."""

    def __init__(self, yard: Yard, config: Config, order: Order) -> None:
        super().__init__()
        self.yard, self.order, self.report = yard, order, Report()
        self.occasion = dataclasses.replace(order.occasion, tags=versions.tags_of(yard, config))
        self.config = config.during(self.occasion.kind, self.occasion.name)
        self._materials: dict[str, Materials] = {}

    @functools.cached_property
    def targets(self) -> list[Target]:
        found = matrix.targets(self.config, self.order.arches, self.order.variants)
        if not found:
            console.say("An override skips all of these builds, so there is nothing to do.")
        return found

    @functools.cached_property
    def house(self) -> Wheelhouse:
        """The wheelhouse, locked from its first use to the end of the run."""
        house = Wheelhouse(self.yard.root / "wheelhouse")
        self.enter_context(house.locked())
        return house

    @functools.cached_property
    def sources(self) -> sources.Sources:
        return sources.of_config(self.yard, self.config)

    def build_llvm(self) -> None:
        for target in self.targets:
            if self._llvm(target) is None:
                console.say(f"{target.name} needs no LLVM.")

    def explain_llvm(self) -> None:
        for target in self.targets:
            settings = target.settings.llvm
            text = build_llvm.describe(self.yard, target, settings) if settings else "No LLVM."
            console.result(f"{target.name}: {text}")

    def build_cuda(self) -> None:
        for target in self.targets:
            if target.settings.cuda and target.settings.cuda.sidecar:
                self._sidecar(target, versions.with_suffix(self.base_version(target), target))
            else:
                console.say(f"{target.name} has no CUDA sidecar.")

    def wheels(self) -> list[Batch]:
        """Build every target, after the checks that cost nothing."""
        batches = [self.house.begin(t.platform.name, t.variant) for t in self.targets]
        for batch in self.house.batches():
            if not self._is_in_matrix(batch):
                self.house.discard(batch)
        for target in self.targets:
            inventory.check(self.yard.root, target)
            rules.check_waivers(target.settings)
            trial.needed_files(self.config.project, target.settings.smoke.files)
        for target, batch in zip(self.targets, batches, strict=True):
            self._wheels(target, batch)
        return batches

    def base_version(self, target: Target) -> str:
        """Return the version without its suffix. Only a backend's own version needs LLVM first."""

        def from_backend() -> str:
            return Backend(self.yard, self._materials_of(target), target.pythons()[0]).version()

        return versions.base_version(self.yard, target, self.sources, self.occasion, from_backend)

    def paths(self, batches: Sequence[Batch]) -> list[Path]:
        return [self.house.path(wheel) for batch in batches for wheel in batch.wheels]

    def target_of(self, batch: Batch) -> Target:
        return matrix.target(
            self.config.during(batch.run), platforms.named(batch.platform), batch.variant
        )

    def _is_in_matrix(self, batch: Batch) -> bool:
        if batch.variant not in (self.config.base.variants or ("",)):
            return False
        target = matrix.target(self.config, platforms.named(batch.platform), batch.variant)
        return not target.is_skipped

    def _llvm(self, target: Target) -> Install | None:
        if target.settings.llvm is None:
            return None
        with self.report.stage("build_llvm", target.name) as timing:
            self._compare_pins(target.settings.llvm.commit)
            install = build_llvm.run(self.yard, target, target.settings.llvm, self.order.choices)
            timing.cached, timing.container = install.reused, install.container
        return install

    def _compare_pins(self, commit: str | None) -> None:
        """The config's pin may be a copy of a submodule's, which moves without it."""
        pins = submodules.llvm_pins(self.yard) if commit else []
        if pins and all(pin.commit != commit for pin in pins):
            console.warn(
                f"the submodule {pins[0].where} is at another commit than llvm.commit, which is"
                f" what gets built. To follow it, run `invoke bump-llvm {pins[0].commit}`."
            )

    def _materials_of(self, target: Target) -> Materials:
        if target.name not in self._materials:
            llvm = self._llvm(target)
            usable = build_llvm.for_building(self.yard, target, llvm) if llvm else None
            self._materials[target.name] = Materials.of(
                self.yard, target, self.sources, usable, contained=self.order.choices.container
            )
        return self._materials[target.name]

    def _sidecar(self, target: Target, version: str) -> Sidecar | None:
        cuda, materials = target.settings.cuda, self._materials_of(target)
        if not (cuda and cuda.sidecar):
            return None
        with self.report.stage("build_cuda", target.name) as timing:
            sidecar = build_cuda.run(self.yard, materials, cuda, cuda.sidecar, version)
            timing.cached, timing.container = sidecar.reused, sidecar.container
        return sidecar

    def _wheels(self, target: Target, batch: Batch) -> None:
        batch.run, batch.base_version = self.occasion.kind, self.base_version(target)
        if batch.run == "tag":
            batch.tag = versions.matching_tag(self.config, self.occasion.tags, batch.base_version)
        batch.version = versions.with_suffix(batch.base_version, target)
        sidecar, materials = self._sidecar(target, batch.version), self._materials_of(target)
        file, toolkit = (sidecar.file, sidecar.toolkit) if sidecar else (None, None)
        with self.report.stage("wheels", target.name) as timing:
            made = list(wheels.run(self.yard, materials, batch.version, file, toolkit))
            for one in (one.artifact for one in made):
                pythons = f" for Python {', '.join(one.pythons)}" if one.pythons else ""
                console.detail(f"{one.file} ({console.megabytes(one.size)}){pythons}")
            batch.origin = materials.origin()
            self.house.finish(batch, [(one.artifact, one.entry.path) for one in made])
            timing.cached = all(one.entry.reused for one in made)
            timing.container = made[0].container
