"""The stages that talk to an index. They are apart because twine is slow to import."""

import contextlib
from collections.abc import Sequence

from wheelyard._core.errors import WheelyardError
from wheelyard._index import destination, local
from wheelyard._index.destination import LOCAL, Destination
from wheelyard._pipeline.building import GATES, Pipeline
from wheelyard._stages import publish as publish_stage
from wheelyard._stages import verify as verify_stage
from wheelyard._wheel.wheelhouse import Batch


def publish(pipeline: Pipeline, name: str | None) -> None:
    """Gate and upload what ``wheels`` made. Nothing is built."""
    name = destination.check_name(name)
    batches = _to_ship(pipeline, name)
    with _index(pipeline, name, to_upload=True) as index:
        _publish(pipeline, index, batches)


def verify(pipeline: Pipeline, name: str | None) -> None:
    """Test what the index serves. No other stage runs."""
    name = destination.check_name(name)
    batches = pipeline.house.release()
    with _index(pipeline, name, to_upload=False) as index:
        _verify(pipeline, index, batches)


def release(pipeline: Pipeline, name: str | None) -> None:
    """Run every stage, against the embedded index unless another is named."""
    name = destination.check_name(name or LOCAL)
    manifest = pipeline.house.manifest
    with _index(pipeline, name, to_upload=True) as index:
        built = pipeline.wheels()
        batches = built if name == LOCAL else _to_ship(pipeline, name)
        _publish(pipeline, index, batches)
        _verify(pipeline, index, batches)
    pipeline.report.close(batches, index.name, manifest)


def _to_ship(pipeline: Pipeline, name: str) -> list[Batch]:
    """Only the embedded index takes part of a release."""
    batches = pipeline.house.release()
    if name == LOCAL:
        return batches
    base = pipeline.config.base
    built = {(batch.platform, batch.variant) for batch in batches}
    for platform in base.platforms or sorted({batch.platform for batch in batches}):
        for variant in base.variants or ("",):
            if (platform, variant) not in built:
                cause = f"wheelhouse/ has no wheels for {platform} {variant}".rstrip()
                raise WheelyardError(f"{cause}.", "build them with `nox -s wheels`.")
    if len({batch.origin["sources"] for batch in batches}) > 1:
        raise WheelyardError(
            "The wheels in wheelhouse/ were built from differing sources.",
            "build them all again with `nox -s wheels`.",
        )
    return batches


def _index(
    pipeline: Pipeline, name: str, *, to_upload: bool
) -> contextlib.AbstractContextManager[Destination]:
    if name == LOCAL:
        return local.serve(pipeline.yard, emptied=to_upload)
    return contextlib.nullcontext(destination.find(name, to_upload=to_upload))


def _publish(pipeline: Pipeline, index: Destination, batches: Sequence[Batch]) -> None:
    for name in GATES:
        pipeline.gate(name, batches)
    with pipeline.report.stage("publish", index.name):
        wheels = [wheel for batch in batches for wheel in batch.wheels]
        publish_stage.run(pipeline.yard, index, pipeline.house, wheels)


def _verify(pipeline: Pipeline, index: Destination, batches: Sequence[Batch]) -> None:
    for batch in batches:
        with pipeline.report.stage("verify", batch.name):
            for wheel in batch.wheels:
                verify_stage.run(pipeline.yard, index, pipeline.target_of(batch), wheel)
