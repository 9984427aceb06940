"""Runs the gates, and records each pass beside the file's hash."""

import dataclasses
from collections.abc import Callable, Sequence

from wheelyard._audit import rules
from wheelyard._audit.finding import Finding
from wheelyard._audit.output import Style
from wheelyard._config.matrix import Target
from wheelyard._core import console, files
from wheelyard._core.store import key_of
from wheelyard._pipeline.building import Pipeline
from wheelyard._stages import audit, check_size, smoke
from wheelyard._wheel.wheelhouse import Artifact, Batch, distinct

GATES = {"check_size": ("wheel",), "audit": ("wheel", "sdist"), "smoke": ("wheel", "archive")}


def run(pipeline: Pipeline, batches: Sequence[Batch], *names: str) -> None:
    """Run gates on each file that has not passed them with these bytes and settings."""
    for name in names:
        for batch in batches:
            with pipeline.report.stage(name, batch.name) as timing:
                timing.cached = True
                for artifact in (one for one in batch.files if one.kind in GATES[name]):
                    key, check = _gate(pipeline, name, pipeline.target_of(batch), artifact)
                    if artifact.gates.get(name) == key:
                        console.detail(f"{artifact.file} has passed already")
                        continue
                    timing.cached = False
                    check()
                    artifact.gates[name] = key
                    pipeline.house.save(batch)
        if name == "audit" and (findings := _compare(pipeline, batches)):
            audit.conclude(findings, "text")


def show_audit(pipeline: Pipeline, batches: Sequence[Batch], style: Style) -> None:
    """Print every finding at once, even for wheels that have passed before."""
    findings, passed = [], []
    with pipeline.report.stage("audit"):
        for batch in batches:
            target = pipeline.target_of(batch)
            for wheel in batch.wheels:
                findings += _examine(pipeline, target, wheel)
                passed.append((batch, wheel, _gate(pipeline, "audit", target, wheel)[0]))
        audit.conclude([*findings, *_compare(pipeline, batches)], style)
    for batch, wheel, key in passed:
        wheel.gates["audit"] = key
        pipeline.house.save(batch)


def _gate(
    pipeline: Pipeline, name: str, target: Target, artifact: Artifact
) -> tuple[str, Callable[[], None]]:
    """Return the key of a gate's verdict, which is the same on every machine, and the check."""
    yard, path = pipeline.yard, pipeline.house.path(artifact)

    def key(inputs: object) -> str:
        return key_of({"file": artifact.sha256, "code": files.own_code(), "gate": inputs})

    if name == "smoke":
        return key(smoke.inputs(target, artifact)), lambda: smoke.run(yard, target, artifact, path)
    if artifact.kind == "sdist":
        return key(None), lambda: audit.check_sdist(yard, path)
    if name == "check_size":
        limit = min(target.settings_for(python).max_size for python in artifact.pythons)
        return key(limit), lambda: check_size.run(yard, [path], limit)
    settings = target.settings_for(artifact.pythons[0])
    asked = [dataclasses.asdict(one) for one in (settings.audit, settings.repair)]
    inputs = [asked, settings.cuda and settings.cuda.targets]
    return key(inputs), lambda: audit.conclude(_examine(pipeline, target, artifact), "text")


def _examine(pipeline: Pipeline, target: Target, wheel: Artifact) -> list[Finding]:
    settings = target.settings_for(wheel.pythons[0])
    findings, wheel.refusals = audit.examine(pipeline.yard, pipeline.house.path(wheel), settings)
    return findings


def _compare(pipeline: Pipeline, batches: Sequence[Batch]) -> list[Finding]:
    """Each variant's wheels are one release."""
    variants = dict.fromkeys(batch.variant for batch in batches)
    groups = (distinct([b for b in batches if b.variant == one], "wheel") for one in variants)
    return [
        f for group in groups for f in rules.as_one_release(list(map(pipeline.house.path, group)))
    ]
