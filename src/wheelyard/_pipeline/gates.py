"""Runs the gates, and records each pass beside the file's hash."""

import dataclasses
from collections.abc import Callable, Sequence

from wheelyard._audit import rules
from wheelyard._audit.finding import Finding
from wheelyard._audit.output import Style
from wheelyard._config.matrix import Target
from wheelyard._pipeline.building import Pipeline
from wheelyard._stages import audit, check_size, smoke
from wheelyard._util import console, files
from wheelyard._util.store import key_of
from wheelyard._wheel.wheelhouse import Artifact, TargetBuild, distinct

GATES = {"check_size": ("wheel",), "audit": ("wheel", "sdist"), "smoke": ("wheel", "archive")}


def run(pipeline: Pipeline, target_builds: Sequence[TargetBuild], *names: str) -> None:
    """Run gates on each file that has not passed them with these bytes and settings."""
    for name in names:
        for target_build in target_builds:
            with pipeline.report.stage(name, target_build.name) as timing:
                timing.cached = True
                for artifact in (one for one in target_build.files if one.kind in GATES[name]):
                    key, check = _gate(pipeline, name, pipeline.target_of(target_build), artifact)
                    if artifact.gates.get(name) == key:
                        console.detail(f"{artifact.file} has passed already")
                        continue
                    timing.cached = False
                    check()
                    artifact.gates[name] = key
                    pipeline.wheelhouse.save(target_build)
        if name == "audit" and (findings := _compare(pipeline, target_builds)):
            audit.conclude(findings, "text")


def show_audit(pipeline: Pipeline, target_builds: Sequence[TargetBuild], style: Style) -> None:
    """Print every finding at once, even for wheels that have passed before."""
    findings, passed = [], []
    with pipeline.report.stage("audit"):
        for target_build in target_builds:
            target = pipeline.target_of(target_build)
            for wheel in target_build.wheels:
                findings += _examine(pipeline, target, wheel)
                passed.append((target_build, wheel, _gate(pipeline, "audit", target, wheel)[0]))
        audit.conclude([*findings, *_compare(pipeline, target_builds)], style)
    for target_build, wheel, key in passed:
        wheel.gates["audit"] = key
        pipeline.wheelhouse.save(target_build)


def _gate(
    pipeline: Pipeline, name: str, target: Target, artifact: Artifact
) -> tuple[str, Callable[[], None]]:
    """Return the key of a gate's verdict, which is the same on every machine, and the check."""
    context, path = pipeline.context, pipeline.wheelhouse.path(artifact)

    def key(inputs: object) -> str:
        return key_of({"file": artifact.sha256, "code": files.own_code(), "gate": inputs})

    if name == "smoke":
        return key(smoke.inputs(target, artifact)), lambda: smoke.run(
            context, target, artifact, path
        )
    if artifact.kind == "sdist":
        return key(None), lambda: audit.check_sdist(context, path)
    if name == "check_size":
        limit = min(target.settings_for(python).max_size for python in artifact.pythons)
        return key(limit), lambda: check_size.run(context, [path], limit)
    settings = target.settings_for(artifact.pythons[0])
    asked = [dataclasses.asdict(one) for one in (settings.audit, settings.repair)]
    inputs = [asked, settings.cuda and settings.cuda.targets]
    return key(inputs), lambda: audit.conclude(_examine(pipeline, target, artifact), "text")


def _examine(pipeline: Pipeline, target: Target, wheel: Artifact) -> list[Finding]:
    settings = target.settings_for(wheel.pythons[0])
    findings, wheel.refusals = audit.examine(
        pipeline.context, pipeline.wheelhouse.path(wheel), settings
    )
    return findings


def _compare(pipeline: Pipeline, target_builds: Sequence[TargetBuild]) -> list[Finding]:
    """Each variant's wheels are one release."""
    variants = dict.fromkeys(target_build.variant for target_build in target_builds)
    groups = (distinct([b for b in target_builds if b.variant == one], "wheel") for one in variants)
    return [
        f
        for group in groups
        for f in rules.as_one_release(list(map(pipeline.wheelhouse.path, group)))
    ]
