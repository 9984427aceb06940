"""What a run has in hand before its first stage: nothing, or some builds from wheelhouse/."""

import dataclasses

from wheelyard._build import unsupported
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._config.model import RUNS
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._pipeline import origin
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.run import Run, wheelhouse_of
from wheelyard._pipeline.stage import TargetResult
from wheelyard._pipeline.table import Phase, Row
from wheelyard._publish.destination import sent_to
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._systems import platforms


def of(run: Run, row: Row) -> list[TargetResult]:
    """Return the results that a run for one stage starts with."""
    return _STARTING_POINTS[row.phase](run, row)


def selected_targets(run: Run) -> list[Target]:
    """Return the targets that the flags select, and say which of their settings have no effect."""
    targets = run.targets()
    if not targets:
        console.say("An override skips all of these builds, so there is nothing to do.")
    unsupported.report(targets, targets)
    return targets


def _from_checkout(run: Run, row: Row) -> list[TargetResult]:
    """A build stage starts with nothing, for each target that has work for it."""
    results = []
    for target in selected_targets(run):
        if reason := row.load().skip_reason(target):
            console.say(f"{target.name} {reason}.")
        else:
            results.append(TargetResult(target))
    return results


def _from_current_builds(run: Run, _: Row) -> list[TargetResult]:
    """A gate starts with the builds that still match the checkout. Only the rest are built."""
    results = []
    for target in selected_targets(run):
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
    for target in selected_targets(run):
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


def options_of_the_builds(context: Context, config: Config, options: RunOptions) -> RunOptions:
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
