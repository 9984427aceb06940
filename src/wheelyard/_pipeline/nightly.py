"""Skips each variant of a nightly that its destination already has."""

import functools
from collections.abc import Callable, Sequence

from packaging.utils import parse_wheel_filename

from wheelyard._build import versions
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._pipeline import runner, table
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult, finished
from wheelyard._util import console, platforms


def not_yet_published(run: Run, targets: Sequence[Target]) -> list[Target]:
    """Return the targets that are still to build. A backend's version may need LLVM first."""

    def base_version(target: Target) -> str:
        rows = table.needed_for(table.named("version"))
        (result,), _ = runner.execute(run, rows, [TargetResult(target)])
        return str(result.base_version)

    variants = dict.fromkeys(target.variant for target in targets)
    lacking = [variant for variant in variants if not is_published(run, variant, base_version)]
    return [target for target in targets if target.variant in lacking]


def is_published(run: Run, variant: str, base_version: Callable[[Target], str]) -> bool:
    """Say whether the destination has this commit's nightly of a variant, before that is built."""
    chosen = list(map(platforms.for_arch, run.options.arches)) or [platforms.host()]
    targets = [target for target in matrix.whole(run.config, chosen) if target.variant == variant]
    native = next((target for target in targets if not target.platform.is_foreign), targets[0])

    def version() -> str:
        return versions.with_suffix(base_version(native), native)

    return _has(run, targets, native.distribution, version)


def without_published(run: Run, results: Sequence[TargetResult]) -> list[TargetResult]:
    """Leave out the built variants that are there already, even if from another build."""
    kept = []
    for variant in dict.fromkeys(result.target.variant for result in results):
        own = [result for result in results if result.target.variant == variant]
        _, build = finished(own)[0]
        distribution = parse_wheel_filename(build.wheels[0].file)[0]
        targets = [result.target for result in own]
        if not _has(run, targets, distribution, functools.partial(str, build.version)):
            kept += own
    return kept


def _has(
    run: Run, targets: Sequence[Target], distribution: str | None, version: Callable[[], str]
) -> bool:
    destination = run.destination(targets[0])
    is_there = destination.has_nightly(targets, distribution, run.checkout.commit or "", version)
    if is_there:
        variant = targets[0].variant
        console.say(f"{destination.name} already has this commit's nightly {variant}".rstrip())
    return is_there
