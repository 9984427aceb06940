"""Brings several machines' files into one wheelhouse, and checks that they are one release."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._util import console, platforms
from wheelyard._util.errors import UsageError, WheelyardError, bullets
from wheelyard._wheel.wheelhouse import TargetBuild, Wheelhouse


def take_in(wheelhouse: Wheelhouse, folders: Sequence[Path]) -> None:
    """Copy every wheelhouse at or below these folders, with its record of the gates."""
    found: dict[str, tuple[Wheelhouse, TargetBuild]] = {}
    for folder in folders:
        others = [Wheelhouse(records.parent) for records in sorted(folder.rglob(".wheelyard"))]
        if not others:
            fix = "copy each machine's whole wheelhouse/, with its hidden files."
            raise UsageError(f"{folder} holds no wheelhouse with its records.", fix)
        for other in (one for one in others if not one.folder.samefile(wheelhouse.folder)):
            for target_build in other.release():
                if found.setdefault(target_build.name, (other, target_build))[1] != target_build:
                    raise WheelyardError(
                        f"Two folders hold differing builds of {target_build.name}."
                    )
    begun = {name: wheelhouse.begin(one.platform, one.variant) for name, (_, one) in found.items()}
    for other, target_build in found.values():
        own = dataclasses.replace(
            target_build, finished=False, files=begun[target_build.name].files
        )
        wheelhouse.finish(own, [(one, other.path(one).parent) for one in target_build.files])
        console.detail(f"took {target_build.name} from {other.folder}")


def check(config: Config, target_builds: Sequence[TargetBuild], variants: Sequence[str]) -> None:
    """Refuse anything but the whole matrix of these variants, from one commit and one version."""
    if problems := list(_problems(config.during(target_builds[0].run), target_builds, variants)):
        fix = "build them all from one commit with `nox -s wheels`, and `gather` other machines'."
        raise WheelyardError(f"wheelhouse/ is not one whole release:{bullets(problems)}", fix)
    if any(target_build.origin["uncommitted"] for target_build in target_builds):
        console.warn("these files hold uncommitted changes")


def _problems(
    config: Config, target_builds: Sequence[TargetBuild], variants: Sequence[str]
) -> Iterator[str]:
    by_name = {target_build.name: target_build for target_build in target_builds}
    for cell in matrix.whole(
        config, [platforms.named(target_build.platform) for target_build in target_builds]
    ):
        if variants and cell.variant not in variants:
            continue
        if (target_build := by_name.get(cell.name)) is None:
            yield f"It has no wheels for {cell.platform.name} {cell.variant}".rstrip() + "."
            continue
        served = {python for wheel in target_build.wheels for python in wheel.pythons}
        if lacking := [python for python in cell.pythons() if python not in served]:
            yield f"{cell.name} has no wheel for Python {', '.join(lacking)}."
        needs_sdist = (
            cell.makes_sdist and target_build.run != "trial"
        )  # Its --name may rule one out.
        kinds = {one.kind for one in target_build.files}
        for kind, wanted in (("sdist", needs_sdist), ("archive", cell.settings.archive)):
            if wanted and kind not in kinds:
                yield f"{cell.name} has no {kind}."
    # A clean checkout's files differ between systems, in their line ends and modes.
    dirty = any(target_build.origin["uncommitted"] for target_build in target_builds)
    for what, values in (
        ("commits", [target_build.origin["commit"] for target_build in target_builds]),
        ("sources", [target_build.origin["sources"] for target_build in target_builds if dirty]),
        ("versions", [target_build.base_version for target_build in target_builds]),
        ("kinds of run", [target_build.run for target_build in target_builds]),
    ):
        if len(set(values)) > 1:
            each = ", ".join(
                f"{b.name}: {str(v)[:24]}" for b, v in zip(target_builds, values, strict=True)
            )
            yield f"The builds are of differing {what} ({each})."
