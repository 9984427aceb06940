"""Says what a run would build, under which keys, and what is cached. Nothing is built."""

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import versions
from wheelyard._build.backend import Backend
from wheelyard._build.workspace import BuildInputs
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._llvm import recipe
from wheelyard._pipeline import shipping
from wheelyard._pipeline.building import Pipeline
from wheelyard._publish.destination import open_destination
from wheelyard._stages import build_cuda, build_llvm, wheels
from wheelyard._toolchain import inventory
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._util import console, platforms
from wheelyard._util.store import Entry, key_of
from wheelyard._wheel.unpacked import runs_on


@dataclass
class Step:
    """One stage of one target. For a key that cannot be known yet, ``note`` says why."""

    stage: str
    python: str | None = None
    key: str | None = None
    cached: bool | None = None
    note: str = ""


class _UnknownError(Exception):
    """The remaining keys cannot be worked out without building."""


def run(pipeline: Pipeline, index: str | None, outputs: Path | None, *, as_json: bool) -> None:
    """Print the plan. ``outputs`` gets what a CI job wants to know, as ``name=value`` lines."""
    order, config = pipeline.order, pipeline.config
    targets = pipeline.targets if order.arches else matrix.whole(config, [platforms.host()])
    targets = [one for one in targets if not order.variants or one.variant in order.variants]
    planned = [(target, _steps(pipeline, target)) for target in targets]
    needed = not (index and _has_nightly(pipeline, index, targets))
    if outputs:
        keys = [s.key for _, steps in planned for s in steps if s.stage == "build_llvm" and s.key]
        with outputs.open("a", encoding="utf-8") as stream:
            stream.write(f"needed={json.dumps(needed)}\nllvm={'-'.join(dict.fromkeys(keys))}\n")
    if as_json:
        listed = [_as_json(target, steps) for target, steps in planned]
        document = {"run": pipeline.release_info.kind, "needed": needed, "targets": listed}
        print(json.dumps(document, indent=2))
        return
    words = {True: "cached", False: "to do", None: "-"}
    rows = [
        (target.name, s.stage, s.python or "", s.key or "-", words[s.cached], s.note)
        for target, steps in planned
        for s in steps
    ]
    console.result(console.table([("target", "stage", "Python", "key", "state", ""), *rows]))


def _has_nightly(pipeline: Pipeline, index: str, targets: Sequence[Target]) -> bool:
    """Say whether this is a nightly that the place is known to have, for every variant."""
    if not targets or pipeline.release_info.kind != "nightly":
        return False
    variants = dict.fromkeys(target.variant for target in targets)
    version = functools.partial(_version, pipeline, None)
    with (
        open_destination(
            pipeline.context, index, targets[0].settings.publish, to_upload=False
        ) as place,
        contextlib.suppress(_UnknownError),
    ):
        return all(shipping.has_nightly(pipeline, place, one, version) for one in variants)
    return False


def _as_json(target: Target, steps: list[Step]) -> dict[str, object]:
    return {
        "platform": target.platform.name,
        "variant": target.variant,
        "name": target.distribution,
        "pythons": target.pythons(),
        "sdist": target.makes_sdist,
        "archive": target.settings.archive is not None,
        "stages": list(map(dataclasses.asdict, steps)),
    }


def _steps(pipeline: Pipeline, target: Target) -> list[Step]:
    llvm, cuda = target.settings.llvm, target.settings.cuda
    if llvm:
        recipe.make(llvm, target.platform, pipeline.context.root)  # It refuses what LLVM would.
    steps = [Step("build_llvm")] if llvm else []
    if cuda and cuda.sidecar:
        steps.append(Step("build_cuda"))
    steps += [Step("wheels", python) for python in target.pythons()]
    try:
        for step, found in zip(steps, _keys(pipeline, target), strict=True):
            step.key, step.cached, step.note = found
    except _UnknownError as reason:
        for step in (one for one in steps if one.key is None):
            step.note = str(reason)
    return steps


def _keys(pipeline: Pipeline, target: Target) -> Iterator[tuple[str, bool, str]]:
    context, settings, choices = pipeline.context, target.settings, pipeline.order.choices
    if not target.platform.can_build_here:
        raise _UnknownError(f"known only on {target.platform.name}")
    if lacking := inventory.missing(context.root, inventory.specs_of(target, platforms.host())):
        raise _UnknownError(f"{lacking[0].name} ({lacking[0].platform}) needs `invoke lock`")
    llvm = None
    if settings.llvm:
        llvm = build_llvm.predict(context, target, settings.llvm, choices)
        origin = "from the source" if llvm.origin == "source" else "from a prebuilt"
        yield llvm.key, llvm.reused, origin
        llvm = build_llvm.predict_for_building(context, target, settings.llvm, llvm)
    build_inputs = BuildInputs.of(
        context, target, pipeline.sources, llvm, contained=choices.container
    )

    base = _version(pipeline, build_inputs, target)
    version, sidecar = versions.with_suffix(base, target), None
    if (cuda := settings.cuda) and cuda.sidecar:
        inputs = build_cuda.inputs(
            build_inputs, cuda, Toolkit(context, cuda, build_inputs.compiler), version
        )
        sidecar = key_of(inputs)
        yield sidecar, context.store.find(build_cuda.KIND, inputs) is not None, ""
    built: list[Entry] = []
    for python in target.pythons():
        if earlier := next((one for one in built if runs_on(one.facts["file"], python)), None):
            yield earlier.key, True, earlier.facts["file"]
            continue
        raw = key_of(Backend(context, build_inputs, python).wheel_inputs(version, sidecar))
        inputs = wheels.wheel_inputs(build_inputs, python, raw)
        entry = context.store.find("wheel", inputs)
        built += [entry] if entry else []
        yield key_of(inputs), entry is not None, entry.facts["file"] if entry else version


def _version(pipeline: Pipeline, build_inputs: BuildInputs | None, target: Target) -> str:
    """Return the base version, but only if no backend has to run for it."""

    def from_backend() -> str:
        known = (
            build_inputs
            and Backend(pipeline.context, build_inputs, target.pythons()[0]).known_version()
        )
        if not known:
            raise _UnknownError("known once the backend has given the version")
        return known

    return versions.base_version(
        pipeline.context, target, pipeline.sources, pipeline.release_info, from_backend
    )
