"""Which stages each command runs."""

import contextlib
import dataclasses

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._llvm import component_list, provider
from wheelyard._pipeline import (
    auto_components,
    nightly,
    report,
    runner,
    starting_points,
    table,
    unfinished,
)
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.run import Run, wheelhouse_of
from wheelyard._pipeline.schedule import Schedule
from wheelyard._pipeline.stage import TargetResult, finished
from wheelyard._pipeline.table import Phase, Row
from wheelyard._publish.destination import LOCAL, check_name, sent_to


def run_stage(context: Context, config: Config, options: RunOptions, row: Row) -> None:
    """Run one stage, and those that it needs."""
    schedule = Schedule.up_to(row)
    if row.phase is Phase.COMPARE:
        options = dataclasses.replace(options, destination=options.destination or LOCAL)
    if row.phase in (Phase.COMPARE, Phase.PUBLISH, Phase.VERIFY):
        check_name(options.destination)
    with contextlib.ExitStack() as stack:
        if row.load().uses_wheelhouse:
            stack.enter_context(wheelhouse_of(context).locked())
        if row.phase in table.GATES:
            options = starting_points.options_of_the_builds(context, config, options)
        run = stack.enter_context(Run(context, config, options, schedule))
        auto_components.execute(run, schedule.rows, starting_points.of(run, row))


def release(context: Context, config: Config, options: RunOptions) -> None:
    """Run every stage, against the embedded index unless another destination is named."""
    name = check_name(options.destination or LOCAL)
    options = dataclasses.replace(options, destination=name)
    rows = [row for row in table.STAGES if not (options.dry_run and row.phase is Phase.VERIFY)]
    with wheelhouse_of(context).locked(), Run(context, config, options, Schedule(rows)) as run:
        targets = _sent_here(run, name, starting_points.selected_targets(run))
        if not targets:
            return
        destination = run.destination(targets[0])  # Missing credentials stop it before any work.
        unfinished.check_checkout(run, targets)
        if run.release.kind == "nightly" and name != LOCAL:
            targets = nightly.not_yet_published(run, targets)
        if not targets:
            return
        results, timings = auto_components.execute(run, rows, list(map(TargetResult, targets)))
        if not options.dry_run:
            builds = [build for _, build in finished(results)]
            report.close(timings, builds, destination.name, run.wheelhouse.manifest)


def explain_llvm(context: Context, config: Config, options: RunOptions) -> None:
    """Say why each target's LLVM has the key that it has."""
    with Run(context, config, options) as run:
        for target in starting_points.selected_targets(run):
            settings = target.settings.llvm
            text = provider.describe(context, target, settings) if settings else "No LLVM."
            console.result(f"{target.name}: {text}")


def find_components(context: Context, config: Config, options: RunOptions) -> None:
    """Write or extend the list of ``components = "auto"``, and compile nothing."""
    with Run(context, config, options) as run:
        targets = list(filter(auto_components.is_auto, starting_points.selected_targets(run)))
        if not targets:
            raise UsageError(
                "--find-components has no list to write.", 'set llvm.components = "auto".'
            )
        runner.check(run, table.in_phases(Phase.BUILD), list(map(TargetResult, targets)))
        if not auto_components.find(run, targets):
            console.detail(f"{component_list.FILE} has all that the project asks for")


def _sent_here(run: Run, name: str, targets: list[Target]) -> list[Target]:
    """Leave out the variants whose own `publish.to` sends them elsewhere."""
    whole = matrix.whole(run.config, [target.platform for target in targets])
    wanted = {target.name for target in sent_to(name, whole)}
    kept = [target for target in targets if target.name in wanted]
    if targets and not kept:
        console.say(f"None of these builds goes to {name}.")
    return kept
