"""Where each command starts: which stages it runs, and with which results in hand."""

import contextlib
import dataclasses

from wheelyard._build import unsupported
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._config.model import RUNS
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._llvm import component_list, provider
from wheelyard._pipeline import auto_components, nightly, origin, report, runner, table, unfinished
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.run import Run, wheelhouse_of
from wheelyard._pipeline.schedule import Schedule
from wheelyard._pipeline.stage import TargetResult, finished
from wheelyard._pipeline.table import Phase, Row
from wheelyard._publish.destination import LOCAL, check_name, sent_to
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._systems import platforms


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
            options = _for_the_builds_that_are_there(context, config, options)
        run = stack.enter_context(Run(context, config, options, schedule))
        auto_components.execute(run, schedule.rows, _STARTING_POINTS[row.phase](run, row))


def release(context: Context, config: Config, options: RunOptions) -> None:
    """Run every stage, against the embedded index unless another destination is named."""
    name = check_name(options.destination or LOCAL)
    options = dataclasses.replace(options, destination=name)
    rows = [row for row in table.STAGES if not (options.dry_run and row.phase is Phase.VERIFY)]
    with wheelhouse_of(context).locked(), Run(context, config, options, Schedule(rows)) as run:
        targets = _sent_here(run, name, _targets(run))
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
        for target in _targets(run):
            settings = target.settings.llvm
            text = provider.describe(context, target, settings) if settings else "No LLVM."
            console.result(f"{target.name}: {text}")


def find_components(context: Context, config: Config, options: RunOptions) -> None:
    """Write or extend the list of ``components = "auto"``, and compile nothing."""
    with Run(context, config, options) as run:
        targets = list(filter(auto_components.is_auto, _targets(run)))
        if not targets:
            raise UsageError(
                "--find-components has no list to write.", 'set llvm.components = "auto".'
            )
        runner.check(run, table.in_phases(Phase.BUILD), list(map(TargetResult, targets)))
        if not auto_components.find(run, targets):
            console.detail(f"{component_list.FILE} has all that the project asks for")


def _targets(run: Run) -> list[Target]:
    targets = run.targets()
    if not targets:
        console.say("An override skips all of these builds, so there is nothing to do.")
    unsupported.report(targets, targets)
    return targets


def _sent_here(run: Run, name: str, targets: list[Target]) -> list[Target]:
    """Leave out the variants whose own `publish.to` sends them elsewhere."""
    whole = matrix.whole(run.config, [target.platform for target in targets])
    wanted = {target.name for target in sent_to(name, whole)}
    kept = [target for target in targets if target.name in wanted]
    if targets and not kept:
        console.say(f"None of these builds goes to {name}.")
    return kept


def _from_checkout(run: Run, row: Row) -> list[TargetResult]:
    """A build stage starts with nothing, for each target that has work for it."""
    results = []
    for target in _targets(run):
        if reason := row.load().skip_reason(target):
            console.say(f"{target.name} {reason}.")
        else:
            results.append(TargetResult(target))
    return results


def _from_current_builds(run: Run, _: Row) -> list[TargetResult]:
    """A gate starts with the builds that still match the checkout. Only the rest are built."""
    results = []
    for target in _targets(run):
        build = run.wheelhouse.find(target.name)
        if build and origin.can_be_checked_as_it_is(run, build):
            console.warn_again(build.warnings)
            results.append(TargetResult(origin.target_of(run, build), build=build))
            continue
        if build:
            _refuse_to_replace_another_kind(run, build)
        results.append(TargetResult(target))
    return results


def _refuse_to_replace_another_kind(run: Run, build: TargetBuild) -> None:
    """A gate makes a stale build again, but never puts another kind in the place of one."""
    is_promoted = build.origin.promoted is not None
    has_other_flags = origin.flags_of(build, run.project_config) != run.options.release
    if is_promoted or (has_other_flags and build.run in ("trial", "nightly")):
        kind = "promoted" if is_promoted else build.run
        raise UsageError(
            f"wheelhouse/ holds a {kind} build of {build.name}, which this would replace.",
            "to check that build, leave the flags out and restore its config. To replace it, run"
            " `nox -s wheels` with these flags first.",
        )


def _from_builds_as_they_are(run: Run, row: Row) -> list[TargetResult]:
    """A device test starts with what another machine built, and refuses to build in its place."""
    stage = row.load()
    configs = map(run.project_config.during, RUNS)
    matrices = (matrix.whole(config, [platforms.host()]) for config in configs)
    if all(stage.skip_reason(target) for targets in matrices for target in targets):
        raise UsageError(
            "The config has no command for a GPU.", "list some in tool.wheelyard.smoke.device.run."
        )
    results = []
    for target in _targets(run):
        build = run.wheelhouse.find(target.name)
        as_built = origin.target_of(run, build) if build else target
        if reason := stage.skip_reason(as_built):
            console.say(f"{target.name} {reason}.")
            continue
        fix = "run `nox -s wheels`, here or on another machine whose wheelhouse/ you then copy."
        if build is None:
            raise WheelyardError(f"wheelhouse/ holds nothing for {target.name}.", fix)
        if damage := run.wheelhouse.damage(build):
            raise WheelyardError(damage, fix)
        origin.refuse_stale(run, [build])
        results.append(TargetResult(as_built, build=build))
    return results


def _from_nothing(run: Run, _: Row) -> list[TargetResult]:
    """`gather` itself reads wheelhouse/."""
    return []


def _from_published_builds(run: Run, _: Row) -> list[TargetResult]:
    """`verify` tests what was uploaded, whatever has happened to the checkout since."""
    builds = run.wheelhouse.intact_builds(run.options.variants)
    config = run.project_config.during(builds[0].run)
    if arches := run.options.arches:
        wanted = {target.platform.name for target in matrix.targets(config, arches, ())}
        builds = [build for build in builds if build.platform in wanted]
        if lacking := wanted - {build.platform for build in builds}:
            raise WheelyardError(f"wheelhouse/ holds nothing for {', '.join(sorted(lacking))}.")
    whole = matrix.whole(config, [platforms.named(build.platform) for build in builds])
    sent = {target.name: target for target in sent_to(str(run.options.destination), whole)}
    return [TargetResult(sent[build.name], build=build) for build in builds if build.name in sent]


_STARTING_POINTS = {
    Phase.BUILD: _from_checkout,
    Phase.GATE: _from_current_builds,
    Phase.DEVICE: _from_builds_as_they_are,
    Phase.GATHER: _from_nothing,
    Phase.COMPARE: _from_nothing,
    Phase.PUBLISH: _from_nothing,
    Phase.VERIFY: _from_published_builds,
}


def _for_the_builds_that_are_there(
    context: Context, config: Config, options: RunOptions
) -> RunOptions:
    """A gate with no flags for the kind of run takes them from the builds in wheelhouse/."""
    asked = options.release
    if asked.nightly or asked.name or asked.version:
        return options
    builds = wheelhouse_of(context).target_builds()
    wanted = [platforms.for_arch(arch).name for arch in options.arches] or [platforms.host().name]
    selected = [build for build in builds if build.platform in wanted]
    if options.variants:
        selected = [build for build in selected if build.variant in options.variants]
    kinds = {origin.flags_of(build, config) for build in selected or builds}
    if len(kinds) > 1:
        each = ", ".join(f"{build.name}: {build.run}" for build in selected or builds)
        raise UsageError(
            f"wheelhouse/ holds builds of differing kinds ({each}).",
            "choose one with --arch or --variant, or build them alike with `nox -s wheels`.",
        )
    return dataclasses.replace(options, release=kinds.pop()) if kinds else options
