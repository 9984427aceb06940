"""The stages that talk to an index or to GitHub. They are apart because twine is slow to import."""

from collections.abc import Callable, Sequence
from pathlib import Path

from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core import platforms
from wheelyard._core.errors import WheelyardError
from wheelyard._index import destination, listing
from wheelyard._index.destination import LOCAL
from wheelyard._index.places import Place, open_place
from wheelyard._pipeline import gates
from wheelyard._pipeline.building import Pipeline
from wheelyard._project import versions
from wheelyard._stages import gather as gather_stage
from wheelyard._stages import publish as publish_stage
from wheelyard._stages import verify as verify_stage
from wheelyard._wheel.wheelhouse import Batch


def gather(pipeline: Pipeline, folders: Sequence[Path]) -> None:
    """Take other machines' files in. Fail unless all of them are a whole, gated release."""
    with pipeline.report.stage("gather"):
        gather_stage.take_in(pipeline.house, folders)
        batches = _whole_release(pipeline)
    gates.run(pipeline, batches, *gates.GATES)


def publish(pipeline: Pipeline, name: str | None, *, dry: bool) -> None:
    """Gate and upload what ``wheels`` made. Nothing is built."""
    name = destination.check_name(name)
    batches = _built(pipeline) if name == LOCAL else _whole_release(pipeline)
    settings = pipeline.target_of(batches[0]).settings.publish
    with open_place(pipeline.yard, name, settings, to_upload=name == LOCAL or not dry) as place:
        _publish(pipeline, place, _not_yet_there(pipeline, place, batches), dry=dry)


def verify(pipeline: Pipeline, name: str | None) -> None:
    """Test what is served. No other stage runs."""
    name, batches = destination.check_name(name), _built(pipeline)
    if arches := pipeline.order.arches:
        config = pipeline.config.during(batches[0].run)
        wanted = {target.platform.name for target in matrix.targets(config, arches, ())}
        batches = [batch for batch in batches if batch.platform in wanted]
        if lacking := wanted - {batch.platform for batch in batches}:
            raise WheelyardError(f"wheelhouse/ holds nothing for {', '.join(sorted(lacking))}.")
        if not batches:  # An override skips them in this kind of run.
            return
    settings = pipeline.target_of(batches[0]).settings.publish
    with open_place(pipeline.yard, name, settings, to_upload=False) as place:
        _verify(pipeline, place, batches)


def release(pipeline: Pipeline, name: str | None, *, dry: bool) -> None:
    """Run every stage, against the embedded index unless another place is named."""
    name = destination.check_name(name or LOCAL)
    if not pipeline.targets:
        return
    manifest, settings = pipeline.house.manifest, pipeline.targets[0].settings.publish
    with open_place(pipeline.yard, name, settings, to_upload=name == LOCAL or not dry) as place:
        variants = [target.variant for target in pipeline.targets]
        if pipeline.occasion.kind == "nightly" and name != LOCAL:
            variants = [
                one
                for one in dict.fromkeys(variants)
                if not has_nightly(pipeline, place, one, pipeline.base_version)
            ]
            pipeline.targets = [target for target in pipeline.targets if target.variant in variants]
        if not variants:
            return
        built = pipeline.wheels()
        batches = built if name == LOCAL else _whole_release(pipeline, variants)
        _publish(pipeline, place, batches, dry=dry)
        if dry:
            return
        _verify(pipeline, place, batches)
    pipeline.report.close(batches, place.name, manifest)


def has_nightly(
    pipeline: Pipeline, place: Place, variant: str, version: Callable[[Target], str]
) -> bool:
    """Say whether the place has this commit's nightly for a variant, before that is built."""
    chosen = list(map(platforms.for_arch, pipeline.order.arches)) or [platforms.host()]
    cells = [one for one in matrix.whole(pipeline.config, chosen) if one.variant == variant]
    here = next((cell for cell in cells if not cell.platform.is_foreign), cells[0])
    commit = pipeline.sources.history.commit if pipeline.sources.history else ""
    return publish_stage.has_nightly(
        place, cells, here.distribution, commit, lambda: versions.with_suffix(version(here), here)
    )


def _built(pipeline: Pipeline, variants: Sequence[str] = ()) -> list[Batch]:
    return pipeline.house.release(variants or pipeline.order.variants)


def _whole_release(pipeline: Pipeline, variants: Sequence[str] = ()) -> list[Batch]:
    """Only the embedded index takes part of a release. A nightly's variants stand alone."""
    batches = _built(pipeline, variants)
    alone = variants or pipeline.order.variants if batches[0].run == "nightly" else ()
    gather_stage.check(pipeline.config, batches, alone)
    if batches[0].run in ("dev", "tag"):
        tag = versions.matching_tag(
            pipeline.config, pipeline.occasion.tags, batches[0].base_version
        )
        for batch in batches:
            batch.tag = batch.tag or tag
            pipeline.house.save(batch)
    return batches


def _not_yet_there(pipeline: Pipeline, place: Place, batches: Sequence[Batch]) -> list[Batch]:
    """Leave out each variant of a nightly that is there already, even if from another build."""
    if batches[0].run != "nightly" or place.name == LOCAL:
        return list(batches)

    def is_there(batch: Batch) -> bool:
        name, commit = listing.project_of(batch.wheels[0].file), batch.origin["commit"]
        cells = [pipeline.target_of(one) for one in batches if one.variant == batch.variant]
        return publish_stage.has_nightly(place, cells, name, commit, lambda: batch.version)

    firsts = {batch.variant: batch for batch in batches}
    lacking = {variant for variant, batch in firsts.items() if not is_there(batch)}
    return [batch for batch in batches if batch.variant in lacking]


def _publish(pipeline: Pipeline, place: Place, batches: Sequence[Batch], *, dry: bool) -> None:
    if batches:
        gates.run(pipeline, batches, *gates.GATES)
        with pipeline.report.stage("publish", place.name):
            built = [(pipeline.target_of(batch), batch) for batch in batches]
            publish_stage.run(pipeline.yard, place, pipeline.house, built, dry=dry)


def _verify(pipeline: Pipeline, place: Place, batches: Sequence[Batch]) -> None:
    for batch in batches:
        with pipeline.report.stage("verify", batch.name):
            verify_stage.run(pipeline.yard, place, pipeline.house, pipeline.target_of(batch), batch)
