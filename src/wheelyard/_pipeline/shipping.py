"""The stages that talk to an index or to GitHub. They are apart because twine is slow to import."""

from collections.abc import Callable, Sequence
from pathlib import Path

from wheelyard._build import versions
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._pipeline import gates
from wheelyard._pipeline.building import Pipeline
from wheelyard._publish import destination, listing
from wheelyard._publish.destination import LOCAL, Destination, open_destination
from wheelyard._stages import gather as gather_stage
from wheelyard._stages import verify as verify_stage
from wheelyard._util import console, platforms
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import TargetBuild


def gather(pipeline: Pipeline, folders: Sequence[Path]) -> None:
    """Take other machines' files in. Fail unless all of them are a whole, gated release."""
    with pipeline.report.stage("gather"):
        gather_stage.take_in(pipeline.wheelhouse, folders)
        target_builds = _whole_release(pipeline)
    gates.run(pipeline, target_builds, *gates.GATES)


def publish(pipeline: Pipeline, name: str | None, *, dry: bool) -> None:
    """Gate and upload what ``wheels`` made. Nothing is built."""
    name = destination.check_name(name)
    target_builds = _built(pipeline) if name == LOCAL else _whole_release(pipeline)
    settings = pipeline.target_of(target_builds[0]).settings.publish
    with open_destination(
        pipeline.context, name, settings, to_upload=name == LOCAL or not dry
    ) as place:
        _publish(pipeline, place, _not_yet_there(pipeline, place, target_builds), dry=dry)


def verify(pipeline: Pipeline, name: str | None) -> None:
    """Test what is served. No other stage runs."""
    name, target_builds = destination.check_name(name), _built(pipeline)
    if arches := pipeline.order.arches:
        config = pipeline.config.during(target_builds[0].run)
        wanted = {target.platform.name for target in matrix.targets(config, arches, ())}
        target_builds = [
            target_build for target_build in target_builds if target_build.platform in wanted
        ]
        if lacking := wanted - {target_build.platform for target_build in target_builds}:
            raise WheelyardError(f"wheelhouse/ holds nothing for {', '.join(sorted(lacking))}.")
        if not target_builds:  # An override skips them in this kind of run.
            return
    settings = pipeline.target_of(target_builds[0]).settings.publish
    with open_destination(pipeline.context, name, settings, to_upload=False) as place:
        _verify(pipeline, place, target_builds)


def release(pipeline: Pipeline, name: str | None, *, dry: bool) -> None:
    """Run every stage, against the embedded index unless another place is named."""
    name = destination.check_name(name or LOCAL)
    if not pipeline.targets:
        return
    manifest, settings = pipeline.wheelhouse.manifest, pipeline.targets[0].settings.publish
    with open_destination(
        pipeline.context, name, settings, to_upload=name == LOCAL or not dry
    ) as place:
        variants = [target.variant for target in pipeline.targets]
        if pipeline.release_info.kind == "nightly" and name != LOCAL:
            variants = [
                one
                for one in dict.fromkeys(variants)
                if not has_nightly(pipeline, place, one, pipeline.base_version)
            ]
            pipeline.targets = [target for target in pipeline.targets if target.variant in variants]
        if not variants:
            return
        built = pipeline.wheels()
        target_builds = built if name == LOCAL else _whole_release(pipeline, variants)
        _publish(pipeline, place, target_builds, dry=dry)
        if dry:
            return
        _verify(pipeline, place, target_builds)
    pipeline.report.close(target_builds, place.name, manifest)


def has_nightly(
    pipeline: Pipeline, place: Destination, variant: str, version: Callable[[Target], str]
) -> bool:
    """Say whether the place has this commit's nightly for a variant, before that is built."""
    chosen = list(map(platforms.for_arch, pipeline.order.arches)) or [platforms.host()]
    cells = [one for one in matrix.whole(pipeline.config, chosen) if one.variant == variant]
    here = next((cell for cell in cells if not cell.platform.is_foreign), cells[0])
    commit = pipeline.sources.history.commit if pipeline.sources.history else ""
    return _has_nightly(
        place, cells, here.distribution, commit, lambda: versions.with_suffix(version(here), here)
    )


def _has_nightly(
    place: Destination,
    cells: Sequence[Target],
    name: str | None,
    commit: str,
    version: Callable[[], str],
) -> bool:
    found = place.has_nightly(cells, name, commit, version)
    if found:
        console.say(f"{place.name} already has this commit's nightly {cells[0].variant}".rstrip())
    return found


def _built(pipeline: Pipeline, variants: Sequence[str] = ()) -> list[TargetBuild]:
    return pipeline.wheelhouse.release(variants or pipeline.order.variants)


def _whole_release(pipeline: Pipeline, variants: Sequence[str] = ()) -> list[TargetBuild]:
    """Only the embedded index takes part of a release. A nightly's variants stand alone."""
    target_builds = _built(pipeline, variants)
    alone = variants or pipeline.order.variants if target_builds[0].run == "nightly" else ()
    gather_stage.check(pipeline.config, target_builds, alone)
    if target_builds[0].run in ("dev", "tag"):
        tag = versions.matching_tag(
            pipeline.config, pipeline.release_info.tags, target_builds[0].base_version
        )
        for target_build in target_builds:
            target_build.tag = target_build.tag or tag
            pipeline.wheelhouse.save(target_build)
    return target_builds


def _not_yet_there(
    pipeline: Pipeline, place: Destination, target_builds: Sequence[TargetBuild]
) -> list[TargetBuild]:
    """Leave out each variant of a nightly that is there already, even if from another build."""
    if target_builds[0].run != "nightly" or place.name == LOCAL:
        return list(target_builds)

    def is_there(target_build: TargetBuild) -> bool:
        name, commit = (
            listing.project_of(target_build.wheels[0].file),
            target_build.origin["commit"],
        )
        cells = [
            pipeline.target_of(one) for one in target_builds if one.variant == target_build.variant
        ]
        return _has_nightly(place, cells, name, commit, lambda: target_build.version)

    firsts = {target_build.variant: target_build for target_build in target_builds}
    lacking = {variant for variant, target_build in firsts.items() if not is_there(target_build)}
    return [target_build for target_build in target_builds if target_build.variant in lacking]


def _publish(
    pipeline: Pipeline, place: Destination, target_builds: Sequence[TargetBuild], *, dry: bool
) -> None:
    if target_builds:
        gates.run(pipeline, target_builds, *gates.GATES)
        with pipeline.report.stage("publish", place.name):
            built = [
                (pipeline.target_of(target_build), target_build) for target_build in target_builds
            ]
            place.publish(pipeline.wheelhouse, built, dry_run=dry)


def _verify(pipeline: Pipeline, place: Destination, target_builds: Sequence[TargetBuild]) -> None:
    for target_build in target_builds:
        with pipeline.report.stage("verify", target_build.name):
            verify_stage.run(
                pipeline.context,
                place,
                pipeline.wheelhouse,
                pipeline.target_of(target_build),
                target_build,
            )
