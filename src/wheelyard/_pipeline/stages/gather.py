"""Takes other machines' files in, and refuses anything but one whole release of this checkout."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._pipeline import late_tag, nightly, origin, unfinished
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task, finished
from wheelyard._publish.destination import LOCAL, sent_to
from wheelyard._release.wheelhouse import TargetBuild, Wheelhouse
from wheelyard._systems import platforms


class Gather(Stage):
    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if results and run.options.destination == LOCAL:
            # A rehearsal takes just what it has built, and only says what an index would refuse.
            yield Task("", [], functools.partial(_rehearse, run, results))
            return
        incoming = _find_incoming(run.wheelhouse, run.options.gather_from)
        steps = [Step(note=str(other.folder)) for other, _ in incoming]
        # A release has already left out the variants that it need not publish.
        variants = [result.target.variant for result in results] or run.options.variants
        yield Task("", steps, functools.partial(_gather, run, incoming, variants))


def _rehearse(run: Run, results: Sequence[TargetResult]) -> Outcome:
    unfinished.check_builds(run, [build for _, build in finished(results)])
    return Outcome()


def _find_incoming(
    wheelhouse: Wheelhouse, folders: Sequence[Path]
) -> list[tuple[Wheelhouse, TargetBuild]]:
    """Find every wheelhouse at or below these folders."""
    found: dict[str, tuple[Wheelhouse, TargetBuild]] = {}
    for folder in folders:
        others = [Wheelhouse(records.parent) for records in sorted(folder.rglob(".wheelyard"))]
        if not others:
            fix = "copy each machine's whole wheelhouse/, with its hidden files."
            raise UsageError(f"{folder} holds no wheelhouse with its records.", fix)
        for other in others:
            if other.folder.samefile(wheelhouse.folder):
                continue
            for build in other.intact_builds():
                # A machine with a GPU hands back the build that it was given, with one more pass.
                home, first = found.get(build.name, (other, build))
                if first.without_verdicts() != build.without_verdicts():
                    raise WheelyardError(f"Two folders hold differing builds of {build.name}.")
                found[build.name] = (home, build.with_verdicts_of(first))
    return list(found.values())


def _gather(
    run: Run, incoming: Sequence[tuple[Wheelhouse, TargetBuild]], variants: Sequence[str]
) -> Outcome:
    # Before the copy, so that a stale build never takes the place of a current one.
    origin.refuse_stale(run, [build for _, build in incoming])
    replaced = [build.name for _, build in incoming]
    for other, build in incoming:
        replaced.remove(build.name)
        folders = {artifact.file: other.path(artifact).parent for artifact in build.files}
        run.wheelhouse.add(build, folders, outdated=replaced)
        console.detail(f"took {build.name} from {other.folder}")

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
