"""The stages up to the gates. Each runs what it depends on, and reuses what is made."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from wheelyard._audit import rules
from wheelyard._audit.finding import Finding
from wheelyard._audit.output import Style
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._container.sites import Sites
from wheelyard._core import console, files, platforms
from wheelyard._core.store import key_of
from wheelyard._core.yard import Yard
from wheelyard._llvm.install import Install
from wheelyard._pipeline.report import Report
from wheelyard._project import backend
from wheelyard._project.sources import Sources, read_sources
from wheelyard._project.workspace import Materials
from wheelyard._smoke import trial
from wheelyard._stages import audit, build_cuda, build_llvm, check_size, smoke, wheels
from wheelyard._stages.build_cuda import Sidecar
from wheelyard._stages.build_llvm import Choices
from wheelyard._toolchain import inventory
from wheelyard._toolchain.compiler import Compiler
from wheelyard._wheel.wheelhouse import Batch, Wheel, Wheelhouse

GATES = ("check_size", "audit", "smoke")


class Pipeline(contextlib.ExitStack):
    """One run over the targets that were asked for."""

    def __init__(
        self, yard: Yard, config: Config, targets: Sequence[Target], choices: Choices
    ) -> None:
        super().__init__()
        self.yard, self.config, self._targets, self._choices = yard, config, targets, choices
        self.report = Report()

    def build_llvm(self) -> None:
        for target in self._targets:
            if self._llvm(target) is None:
                console.say(f"{target.name} needs no LLVM.")

    def explain_llvm(self) -> None:
        for target in self._targets:
            settings = target.settings.llvm
            text = build_llvm.describe(self.yard, target, settings) if settings else "No LLVM."
            console.result(f"{target.name}: {text}")

    def build_cuda(self) -> None:
        for target in self._targets:
            if target.settings.cuda and target.settings.cuda.sidecar:
                self._sidecar(*self._materials(target))
            else:
                console.say(f"{target.name} has no CUDA sidecar.")

    def wheels(self) -> list[Batch]:
        """Build every target, after the checks that cost nothing."""
        batches = [self.house.begin(t.platform.name, t.variant) for t in self._targets]
        for batch in self.house.batches():
            if batch.variant not in (self.config.base.variants or ("",)):
                self.house.discard(batch)
        for target in self._targets:
            inventory.check(self.yard.root, target)
            rules.check_waivers(target.settings)
            trial.needed_files(self.config.project, target.settings.smoke.files)
        for target, batch in zip(self._targets, batches, strict=True):
            self._wheels(target, batch)
        return batches

    def gate(self, name: str, batches: Sequence[Batch]) -> None:
        """Run one gate on each wheel that has not passed it with these bytes and settings."""
        for batch in batches:
            with self.report.stage(name, batch.name) as timing:
                timing.cached = True
                for wheel in batch.wheels:
                    inputs, check = self._gate(name, self.target_of(batch), wheel)
                    key = key_of({"wheel": wheel.sha256, "code": files.own_code(), "gate": inputs})
                    if wheel.gates.get(name) == key:
                        console.detail(f"{wheel.file} has passed already")
                        continue
                    timing.cached = False
                    check()
                    wheel.gates[name] = key
                    self.house.save(batch)

    def audit(self, batches: Sequence[Batch], style: Style) -> None:
        """Print every finding, even for wheels that have passed before."""
        wheels = [(self.target_of(batch), wheel) for batch in batches for wheel in batch.wheels]
        audit.conclude([one for pair in wheels for one in self._examine(*pair)], style)

    def _examine(self, target: Target, wheel: Wheel) -> list[Finding]:
        settings = target.settings_for(wheel.pythons[0])
        findings, wheel.refusals = audit.examine(self.yard, self.house.path(wheel), settings)
        return findings

    def paths(self, batches: Sequence[Batch]) -> list[Path]:
        return [self.house.path(wheel) for batch in batches for wheel in batch.wheels]

    @functools.cached_property
    def house(self) -> Wheelhouse:
        """The wheelhouse, locked from its first use to the end of the run."""
        house = Wheelhouse(self.yard.root)
        self.enter_context(house.locked())
        return house

    @functools.cached_property
    def _sources(self) -> Sources:
        return read_sources(self.yard, self.config.project)

    def _llvm(self, target: Target) -> Install | None:
        if target.settings.llvm is None:
            return None
        with self.report.stage("build_llvm", target.name) as timing:
            install = build_llvm.run(self.yard, target, target.settings.llvm, self._choices)
            timing.cached, timing.container = install.reused, install.container
        return install

    def _materials(self, target: Target) -> tuple[Materials, str]:
        """Return what the target's builds start from, and their version."""
        llvm = self._llvm(target)
        usable = build_llvm.for_building(self.yard, target, llvm) if llvm else None
        sites = Sites(self.yard, target.settings, everything=self._choices.container)
        materials = Materials(target, self._sources, Compiler.of(self.yard, target), usable, sites)
        return materials, backend.version_of(self.yard, materials)

    def _sidecar(self, materials: Materials, version: str) -> Sidecar | None:
        cuda = materials.target.settings.cuda
        if not (cuda and cuda.sidecar):
            return None
        with self.report.stage("build_cuda", materials.target.name) as timing:
            sidecar = build_cuda.run(self.yard, materials, cuda, cuda.sidecar, version)
            timing.cached, timing.container = sidecar.reused, sidecar.container
        return sidecar

    def _wheels(self, target: Target, batch: Batch) -> None:
        materials, batch.version = self._materials(target)
        sidecar = self._sidecar(materials, batch.version)
        file, toolkit = (sidecar.file, sidecar.toolkit) if sidecar else (None, None)
        with self.report.stage("wheels", target.name) as timing:
            made = list(wheels.run(self.yard, materials, batch.version, file, toolkit))
            batch.origin = materials.origin()
            self.house.finish(batch, [(one.wheel, one.path.parent) for one in made])
            timing.cached, timing.container = all(one.reused for one in made), made[0].container

    def _gate(self, name: str, target: Target, wheel: Wheel) -> tuple[object, Callable[[], None]]:
        """Return what a gate's verdict depends on, and the check itself."""
        yard, path, pythons = self.yard, self.house.path(wheel), wheel.pythons
        if name == "check_size":
            limit = min(target.settings_for(python).max_size for python in pythons)
            return limit, lambda: check_size.run(yard, [path], limit)
        if name == "audit":
            settings = target.settings_for(pythons[0])
            asked = [dataclasses.asdict(one) for one in (settings.audit, settings.repair)]
            asked.append({"targets": settings.cuda and settings.cuda.targets})
            return asked, lambda: audit.conclude(self._examine(target, wheel), "text")
        return smoke.inputs(target, pythons), lambda: smoke.run(yard, target, pythons, path)

    def target_of(self, batch: Batch) -> Target:
        return matrix.target(self.config, platforms.named(batch.platform), batch.variant)
