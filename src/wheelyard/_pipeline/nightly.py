"""Skips each variant of a nightly that its destination already has."""

import functools
import operator
from collections.abc import Callable, Sequence

from wheelyard._build import versions
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._pipeline import project_name, runner, table
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult, finished
from wheelyard._systems import platforms
from wheelyard._wheel.filenames import project_of


def not_yet_published(run: Run, targets: Sequence[Target]) -> list[Target]:
    """Return the targets that are still to build. A backend's version may need LLVM first."""

    def base_version(target: Target) -> str:
        rows = table.needed_for(table.named("version"))
        (result,), _ = runner.execute(run, rows, [TargetResult(target)])
        return str(result.base_version)

    def name_of(target: Target) -> str | None:
        try:
            return project_name.of(run, target)
        except WheelyardError:  # As with `build.command`, which may never call the backend.
            return None

    variants = dict.fromkeys(target.variant for target in targets)
    lacking = [
        variant for variant in variants if not is_published(run, variant, base_version, name_of)
    ]
    return [target for target in targets if target.variant in lacking]


def is_published(
    run: Run,
    variant: str,
    base_version: Callable[[Target], str],
    name_of: Callable[[Target], str | None] = operator.attrgetter("distribution"),
) -> bool:
    """Say whether the destination has this commit's nightly of a variant, before that is built.

    Without the project's name it cannot be told from another project's. It is then built, and
    looked for by its wheels' name before the upload.
    """
    chosen = list(map(platforms.for_arch, run.options.arches)) or [platforms.host()]
    targets = [target for target in matrix.whole(run.config, chosen) if target.variant == variant]
    native = next((target for target in targets if target.platform.is_host), targets[0])

    def version() -> str:
        return versions.with_suffix(base_version(native), native)

    name = name_of(native)
    if name is None:
        return False
    # An override may give a platform a name of its own.
    names = [target.distribution or name for target in targets]
    return _has(run, list(zip(names, targets, strict=True)), version)


def without_published(run: Run, results: Sequence[TargetResult]) -> list[TargetResult]:
    """Leave out the built variants that are there already, even if from another build."""
    kept = []
    for variant in dict.fromkeys(result.target.variant for result in results):
        own = [result for result in results if result.target.variant == variant]
        _, build = finished(own)[0]
        named = [(project_of(made.wheels[0].file), target) for target, made in finished(own)]
        if not _has(run, named, functools.partial(str, build.version)):
            kept += own
    return kept


def _has(run: Run, named: Sequence[tuple[str, Target]], version: Callable[[], str]) -> bool:
    """Say whether the destination has a variant. ``named`` pairs its targets with wheels' names."""
    _, first = named[0]
    destination = run.destination(first)
    by_name: dict[str, list[Target]] = {}
    for name, target in named:
        by_name.setdefault(name, []).append(target)
    for name, targets in by_name.items():
        if not destination.has_nightly(targets, name, run.checkout.commit or "", version):
            return False
    console.say(f"{destination.name} already has this commit's nightly {first.variant}".rstrip())
    return True
