"""Prints the tasks that a run would run: their cache keys, and what is cached. Nothing is built."""

import contextlib
import dataclasses
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import unsupported
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._llvm import provider
from wheelyard._pipeline import auto_components, nightly, runner, table
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Step, TargetResult
from wheelyard._pipeline.table import Phase, Row
from wheelyard._publish.destination import GITHUB, check_name
from wheelyard._systems import platforms

_STATES = {True: "cached", False: "to do", None: "-"}
_OUTPUT_LINE = re.compile(rb"[A-Za-z][\w-]*(=|<<)")


@dataclass(frozen=True)
class TargetPlan:
    target: Target
    steps: Sequence[tuple[Row, Step]]
    base_version: str | None = None


class _UnknownVersionError(Exception):
    """Only the build backend can give the version, and a plan does not run it."""


def show(
    context: Context, config: Config, options: RunOptions, outputs: Path | None, *, as_json: bool
) -> None:
    """Print the plan. ``outputs`` gets what a CI job wants to know, as ``name=value`` lines."""
    if options.destination:
        check_name(options.destination)
    with Run(context, config, options) as run:
        plans = _plans(run)
        is_needed = not (_is_published_nightly(run, plans) or _is_promoted_tag(run, plans))
        if outputs:
            _refuse_other_files(run, outputs)
            # The job would build LLVM, and save it under a key that no later run asks for.
            auto_components.require_list(run, [plan.target for plan in plans])
    if outputs:
        _write_outputs(outputs, plans, is_needed=is_needed)
    if as_json:
        targets = list(map(_as_json, plans))
        document = {"run": run.config.run, "needed": is_needed, "targets": targets}
        console.result(json.dumps(document, indent=2))
        return
    rows = [("target", "stage", "Python", "key", "state", "")]
    for plan in plans:
        for row, step in plan.steps:
            state = (step.key or "-", _STATES[step.cached], step.note)
            rows.append((plan.target.name, row.name, step.python or "", *state))
    console.result(console.table(rows))


def _plans(run: Run) -> list[TargetPlan]:
    """Plan the whole matrix. Only a target that this same command would build can fail it."""
    options = run.options
    matrix.check_variants(run.config, options.variants)
    targets = run.targets() if options.arches else matrix.whole(run.config, [platforms.host()])
    if options.variants:
        targets = [target for target in targets if target.variant in options.variants]
    built_here = [target for target in targets if options.arches or target.platform.is_host]
    unsupported.report(targets, built_here)
    runner.check(run, table.STAGES, list(map(TargetResult, built_here)))
    plans = []
    for target in targets:
        if not target.platform.can_compile_here:
            _warn_of_a_sure_failure(run, target)
            plans.append(_outline(target, f"known only on {target.platform.name}"))
            continue
        try:
            if target not in built_here:
                runner.check(run, table.STAGES, [TargetResult(target)])
            plans.append(_resolve(run, target))
        except WheelyardError as error:
            if target in built_here:
                raise
            plans.append(_outline(target, f"not on this machine: {error.cause.splitlines()[0]}"))
    return plans


def _warn_of_a_sure_failure(run: Run, target: Target) -> None:
    """Name a fault of another system's LLVM now, and not only when that system's job runs."""
    try:
        provider.check_for_another_system(run.context, target, run.options.llvm)
    except UsageError as error:
        console.warn(f"the build of {target.name} will stop. {error}", lasting=False)


def _resolve(run: Run, target: Target) -> TargetPlan:
    rows = table.in_phases(Phase.BUILD, *table.GATES)
    if run.options.destination:
        rows += table.in_phases(Phase.COMPARE, Phase.PUBLISH, Phase.VERIFY)
    steps = []
    base_version = None
    for row, task in runner.resolve(run, rows, [TargetResult(target)]):
        steps += [(row, step) for step in task.steps]
        for result in task.predicted:
            base_version = result.base_version
    return TargetPlan(target, steps, base_version)


def _outline(target: Target, reason: str) -> TargetPlan:
    steps = []
    for row in table.in_phases(Phase.BUILD):
        pythons = row.load().outline(target)
        steps += [(row, Step(python=python, note=reason)) for python in pythons]
    return TargetPlan(target, steps)


def _is_published_nightly(run: Run, plans: Sequence[TargetPlan]) -> bool:
    """Say whether the destination is known to have this nightly, for every variant."""
    if not (plans and run.options.destination and run.release.kind == "nightly"):
        return False

    def base_version(target: Target) -> str:
        versions = {plan.target.name: plan.base_version for plan in plans}
        # Only another system's target has none yet, and its version may be known all the same.
        version = versions.get(target.name) or run.base_version(target)
        if version is None:
            raise _UnknownVersionError
        return version

    variants = {plan.target.variant for plan in plans}
    with contextlib.suppress(_UnknownVersionError):
        return all(nightly.is_published(run, variant, base_version) for variant in sorted(variants))
    return False


def _is_promoted_tag(run: Run, plans: Sequence[TargetPlan]) -> bool:
    """Say whether the tag's release holds promoted files. Fail if it could take no others."""
    if not (plans and run.options.destination == GITHUB and run.release.kind == "tag"):
        return False
    from wheelyard._publish import github_plan  # It is slow to import.

    is_promoted = not github_plan.needs_build(plans[0].target, run.release.tags)
    if is_promoted:
        console.say("This tag's release holds promoted files, so it needs no build.")
    return is_promoted


def _refuse_other_files(run: Run, file: Path) -> None:
    present = file.read_bytes() if file.is_file() else b""
    name = Path(os.path.relpath(file.resolve(), run.sources.folder)).as_posix()
    is_source = name in run.sources.contents and not present.startswith(b"needed=")
    if present and (is_source or not _OUTPUT_LINE.match(present)):
        raise UsageError(
            f"--outputs would add lines to {file}, which holds something else.",
            'name a new file, or "$GITHUB_OUTPUT".',
        )


def _write_outputs(file: Path, plans: Sequence[TargetPlan], *, is_needed: bool) -> None:
    llvm_keys = []
    for plan in plans:
        llvm_keys += [step.key for row, step in plan.steps if row.job == "llvm" and step.key]
    on_a_device = [plan.target.name for plan in plans if plan.target.device_tests()]
    with file.open("a", encoding="utf-8") as stream:
        stream.write(f"needed={json.dumps(is_needed)}\n")
        stream.write(f"llvm={'-'.join(dict.fromkeys(llvm_keys))}\n")
        stream.write(f"device={json.dumps(on_a_device)}\n")


def _as_json(plan: TargetPlan) -> dict[str, object]:
    """Keys are only ever added. So ``stages`` holds the builds, and ``then`` what follows them."""
    target = plan.target
    stages: list[object] = []
    then: list[object] = []
    for row, step in plan.steps:
        group = stages if row.phase is Phase.BUILD else then
        group.append({"stage": row.name, **dataclasses.asdict(step)})
    return {
        "platform": target.platform.name,
        "variant": target.variant,
        "name": target.distribution,
        "pythons": target.pythons(),
        "sdist": target.makes_sdist,
        "archive": target.settings.archive is not None,
        "stages": stages,
        "then": then,
    }
