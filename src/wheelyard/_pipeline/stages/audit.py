"""Reads the wheels without running them, and fails if one would break for its users."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

from wheelyard._audit import rules, verdict
from wheelyard._audit.finding import AuditFinding
from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import console, own_code
from wheelyard._pipeline.gate import Gate
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, TargetResult, Task, finished
from wheelyard._release.wheelhouse import Artifact, distinct


class AuditStage(Gate):
    """One task for all targets, since it prints one list, and compares the wheels as a set."""

    name = "audit"
    kinds = ("companion", "wheel", "sdist")

    def check(self, run: Run, target: Target) -> None:
        rules.check_waivers(target.settings)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> object:
        code = own_code.digest(__name__)  # A new rule applies to old wheels too.
        if artifact.kind == "sdist":
            return code
        return [code, rules.inputs(_settings_for(target, artifact))]

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        steps = [step for result in results for step in self.steps(run, result)]
        label = ", ".join(result.target.name for result in results)
        if results:
            yield Task(label, steps, functools.partial(self._run_all, run, results))

    def _run_all(self, run: Run, results: Sequence[TargetResult]) -> Outcome:
        is_asked_for = run.schedule.reports_in_full  # Then even old warnings are shown again.
        findings = _compare_as_releases(run, results)
        examined: dict[tuple[str, str], Artifact] = {}
        for target, build in finished(results):
            for artifact in self.artifacts(build):
                if not is_asked_for and self.has_passed(run, target, artifact):
                    console.detail(f"{artifact.file} has passed already")
                    console.warn_again(artifact.warnings.get(self.name, ()))
                    continue
                own_findings, examined[build.name, artifact.file] = _examine(run, target, artifact)
                findings += own_findings
        if examined or findings or is_asked_for:
            verdict.conclude(findings, run.options.audit_style)

        updated = []
        keys = []
        for result, (target, build) in zip(results, finished(results), strict=True):
            for artifact in self.artifacts(build):
                if passed := examined.get((build.name, artifact.file)):
                    warnings = passed.warnings.get(self.name, ())
                    build = self.record_pass(run, target, build, passed, warnings)
                keys.append(self.key(run, target, artifact))
            updated.append(dataclasses.replace(result, build=build))
        return Outcome(updated, cached=not examined, keys=keys)


def _settings_for(target: Target, artifact: Artifact) -> Settings:
    return target.settings_for(artifact.pythons[0]) if artifact.pythons else target.settings


def _examine(run: Run, target: Target, artifact: Artifact) -> tuple[list[AuditFinding], Artifact]:
    """Return the findings, and the file's record with its warnings and what PyPI would refuse."""
    path = run.wheelhouse.path(artifact)
    if artifact.kind == "sdist":
        verdict.check_sdist(run.context, path)
        return [], artifact
    findings, refusals = verdict.examine(run.context, path, _settings_for(target, artifact))
    warnings = [_summary(finding) for finding in findings if finding.fault.severity == "warning"]
    for warning in warnings:
        console.note_warning(warning)
    by_gate = {**artifact.warnings, AuditStage.name: warnings}
    return findings, dataclasses.replace(artifact, refusals=refusals, warnings=by_gate)


def _summary(finding: AuditFinding) -> str:
    """Return a finding as one line of the run's closing summary."""
    place = f"{finding.wheel}: {finding.fault.member}".removesuffix(": ")
    return console.printable(f"[{finding.rule}] {place}: {finding.fault.cause}")


def _compare_as_releases(run: Run, results: Sequence[TargetResult]) -> list[AuditFinding]:
    """Each variant's wheels are one release."""
    builds = [build for _, build in finished(results)]
    findings: list[AuditFinding] = []
    for variant in dict.fromkeys(build.variant for build in builds):
        wheels = distinct([build for build in builds if build.variant == variant], "wheel")
        findings += rules.as_one_release(list(map(run.wheelhouse.path, wheels)))
    return findings


STAGE = AuditStage()
