"""Takes other machines' files in, and refuses anything but one whole release of this checkout."""

import functools
from collections.abc import Iterator, Sequence

from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._pipeline import incoming_builds, late_tag, nightly, origin, unfinished
from wheelyard._pipeline.incoming_builds import Incoming
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task, finished
from wheelyard._publish.destination import LOCAL, sent_to
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._systems import platforms


class Gather(Stage):
    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if results and run.options.destination == LOCAL:
            # A rehearsal takes just what it has built, and only says what an index would refuse.
            yield Task("", [], functools.partial(_rehearse, run, results))
            return
        incoming = incoming_builds.find(run.wheelhouse, run.options.gather_from)
        steps = [Step(note=str(each.home.folder)) for each in incoming]
        # A release has already left out the variants that it need not publish.
        variants = [result.target.variant for result in results] or run.options.variants
        yield Task("", steps, functools.partial(_gather, run, incoming, variants))


def _rehearse(run: Run, results: Sequence[TargetResult]) -> Outcome:
    unfinished.check_builds(run, [build for _, build in finished(results)])
    return Outcome()


def _gather(run: Run, incoming: Sequence[Incoming], variants: Sequence[str]) -> Outcome:
    incoming_builds.take(run, incoming)
    builds = run.wheelhouse.intact_builds(variants)
    for path in run.wheelhouse.other_files():
        console.warn(f"leaving out wheelhouse/{path.name}, which `wheels` did not make")
    origin.refuse_stale(run, builds)
    destination = run.options.destination
    if destination != LOCAL:  # Only the embedded index takes part of a release.
        builds = _whole_release(run, builds, variants)
    if builds:
        unfinished.check_builds(run, builds)
        late_tag.check(run, builds)
    results = []
    for build in builds:
        console.warn_again(build.warnings)
        results.append(TargetResult(origin.target_of(run, build), build=build))
    is_nightly = bool(builds) and builds[0].run == "nightly"
    # A run that builds has asked the destination already, before it began.
    if is_nightly and destination != LOCAL and run.schedule.uploads and not run.schedule.builds:
        results = nightly.without_published(run, results)
    if results and destination:
        run.destination(results[0].target)  # Missing credentials stop it before the gates.
    return Outcome(results)


def _whole_release(
    run: Run, builds: Sequence[TargetBuild], variants: Sequence[str]
) -> list[TargetBuild]:
    """Return the builds that go to this destination, if none of them is missing."""
    built_on = [platforms.named(build.platform) for build in builds]
    targets = matrix.whole(origin.config_of(run, builds[0]), built_on)
    if run.options.destination:
        targets = sent_to(run.options.destination, targets)
    if variants and builds[0].run == "nightly":  # A nightly's variants stand alone.
        targets = [target for target in targets if target.variant in variants]
    names = {target.name for target in targets}
    sent = [build for build in builds if build.name in names]
    if not sent:
        console.say(f"None of these builds goes to {run.options.destination}.")
        return []
    # With --variant, the other variants are not uploaded, but must be ready to follow.
    others = [
        build
        for build in run.wheelhouse.target_builds()
        if build.name in names and build not in builds and not run.wheelhouse.damage(build)
    ]
    origin.refuse_stale(run, others)
    if problems := [*_mixtures(run, [*builds, *others]), *_gaps(targets, [*sent, *others])]:
        fix = "build them all from one commit with `nox -s wheels`, and `gather` other machines'."
        raise WheelyardError(f"wheelhouse/ is not one whole release:{bullets(problems)}", fix)
    return sent


def _mixtures(run: Run, builds: Sequence[TargetBuild]) -> Iterator[str]:
    versions = {build.name: build.base_version for build in builds}
    kinds = {build.name: origin.kind_now(run, build) for build in builds}
    names = {build.name: origin.flags_of(build, run.project_config).name for build in builds}
    for what, values in (("versions", versions), ("kinds of run", kinds), ("trial names", names)):
        if len(set(values.values())) > 1:
            each = ", ".join(f"{name}: {value}" for name, value in values.items())
            yield f"The builds are of differing {what} ({each})."


def _gaps(targets: Sequence[Target], builds: Sequence[TargetBuild]) -> Iterator[str]:
    names = {build.name for build in builds}
    for target in targets:
        if target.name not in names:
            yield f"It has no wheels for {target.platform.name} {target.variant}".rstrip() + "."


STAGE = Gather()
