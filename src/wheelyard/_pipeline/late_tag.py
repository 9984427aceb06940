"""Decides whether a build from before its commit was tagged may go out as that tag's release.

Such a build may hold what `git describe` said then. Only access times could say that it does not,
and a tag never rests on those. So it is taken on one of two proofs: its files are released
already, or a clean build on the tag gives the same bytes.
"""

import dataclasses
from collections.abc import Sequence

from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError, bullets, first_few
from wheelyard._pipeline import origin, runner, table
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.schedule import Schedule
from wheelyard._pipeline.stage import TargetResult, finished
from wheelyard._pipeline.table import Phase
from wheelyard._publish.destination import PublishedWheel
from wheelyard._release.wheelhouse import TargetBuild, Wheelhouse
from wheelyard._systems import platforms
from wheelyard._wheel.filenames import project_of


def check(run: Run, builds: Sequence[TargetBuild]) -> None:
    """Refuse the builds from before the tag that a clean build on it may not match."""
    if not (run.needs_finished_work and run.release.tags):
        return
    # A promoted build was made from no checkout here, and one with no commit had no git to ask.
    early = [
        build
        for build in builds
        if build.run == "dev" and build.origin.commit and not build.origin.promoted
    ]
    unproven = [build for build in early if not _is_released(run, build)]
    tags = ", ".join(run.release.tags)
    # Before any build here, which could not save the release.
    if foreign := [build.name for build in unproven if not _can_be_built_here(build)]:
        raise WheelyardError(
            f"These were built before their commit got the tag {tags}, and this machine cannot"
            f" build them to see that the tag changes nothing:{bullets(foreign)}",
            "fetch the tag where they were built, and run `nox -s wheels` there.",
        )
    for build in unproven:
        console.detail(f"{build.name} is older than the tag {tags}, so it is built to compare")
        if differing := _differing_on_the_tag(run, build):
            raise WheelyardError(
                f"{build.name} was built before its commit got the tag {tags}, and a clean build"
                f" on the tag gives other contents for {first_few(differing)}.",
                "run `nox -s wheels`, which takes that build from the cache.",
            )


def _can_be_built_here(build: TargetBuild) -> bool:
    return platforms.named(build.platform).can_compile_here


def _is_released(run: Run, build: TargetBuild) -> bool:
    """Say whether a build's GitHub release made the tag, or its upload to here has begun.

    A published file is never replaced, so no other build could finish that release.
    """
    if run.wheelhouse.is_released(build):
        return True
    target = origin.target_of(run, build)
    ours = {wheel.file: wheel.sha256 for wheel in build.wheels}
    distribution = project_of(build.wheels[0].file)
    published = run.destination(target).wheels_of(
        target, distribution, build.base_version, build.version
    )
    return any(_sha256(run, wheel) == ours[wheel.name] for wheel in published if wheel.name in ours)


def _sha256(run: Run, wheel: PublishedWheel) -> str:
    if wheel.sha256:
        return wheel.sha256
    with run.context.scratch() as scratch:
        wheel.save(scratch / wheel.name)
        return files.sha256(scratch / wheel.name)


def _differing_on_the_tag(run: Run, build: TargetBuild) -> list[str]:
    """Build a target on the tag, and name the files that come out otherwise.

    The new files go to a folder of their own, since `publish` never changes what it was given.
    """
    rows = table.in_phases(Phase.BUILD)
    options = dataclasses.replace(run.options, destination=None)
    with (
        run.context.scratch() as scratch,
        Run(run.context, run.project_config, options, Schedule(rows)) as on_the_tag,
    ):
        on_the_tag.wheelhouse = Wheelhouse(scratch)
        start = TargetResult(origin.target_of(run, build))
        results, _timings = runner.execute(on_the_tag, rows, [start])
    ((_target, rebuilt),) = finished(results)
    old = {(artifact.file, artifact.sha256) for artifact in build.files}
    new = {(artifact.file, artifact.sha256) for artifact in rebuilt.files}
    return sorted({name for name, _ in old ^ new})
