"""Brings several machines' files into one wheelhouse, and checks that they are one release."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._core import console, platforms
from wheelyard._core.errors import UsageError, WheelyardError, bullets
from wheelyard._wheel.wheelhouse import Batch, Wheelhouse


def take_in(house: Wheelhouse, folders: Sequence[Path]) -> None:
    """Copy every wheelhouse at or below these folders, with its record of the gates."""
    found: dict[str, tuple[Wheelhouse, Batch]] = {}
    for folder in folders:
        others = [Wheelhouse(records.parent) for records in sorted(folder.rglob(".wheelyard"))]
        if not others:
            fix = "copy each machine's whole wheelhouse/, with its hidden files."
            raise UsageError(f"{folder} holds no wheelhouse with its records.", fix)
        for other in (one for one in others if not one.folder.samefile(house.folder)):
            for batch in other.release():
                if found.setdefault(batch.name, (other, batch))[1] != batch:
                    raise WheelyardError(f"Two folders hold differing builds of {batch.name}.")
    begun = {name: house.begin(one.platform, one.variant) for name, (_, one) in found.items()}
    for other, batch in found.values():
        own = dataclasses.replace(batch, finished=False, files=begun[batch.name].files)
        house.finish(own, [(one, other.path(one).parent) for one in batch.files])
        console.detail(f"took {batch.name} from {other.folder}")


def check(config: Config, batches: Sequence[Batch], variants: Sequence[str]) -> None:
    """Refuse anything but the whole matrix of these variants, from one commit and one version."""
    if problems := list(_problems(config.during(batches[0].run), batches, variants)):
        fix = "build them all from one commit with `nox -s wheels`, and `gather` other machines'."
        raise WheelyardError(f"wheelhouse/ is not one whole release:{bullets(problems)}", fix)
    if any(batch.origin["uncommitted"] for batch in batches):
        console.warn("these files hold uncommitted changes")


def _problems(config: Config, batches: Sequence[Batch], variants: Sequence[str]) -> Iterator[str]:
    by_name = {batch.name: batch for batch in batches}
    for cell in matrix.whole(config, [platforms.named(batch.platform) for batch in batches]):
        if variants and cell.variant not in variants:
            continue
        if (batch := by_name.get(cell.name)) is None:
            yield f"It has no wheels for {cell.platform.name} {cell.variant}".rstrip() + "."
            continue
        served = {python for wheel in batch.wheels for python in wheel.pythons}
        if lacking := [python for python in cell.pythons() if python not in served]:
            yield f"{cell.name} has no wheel for Python {', '.join(lacking)}."
        needs_sdist = cell.makes_sdist and batch.run != "trial"  # Its --name may rule one out.
        kinds = {one.kind for one in batch.files}
        for kind, wanted in (("sdist", needs_sdist), ("archive", cell.settings.archive)):
            if wanted and kind not in kinds:
                yield f"{cell.name} has no {kind}."
    # A clean checkout's files differ between systems, in their line ends and modes.
    dirty = any(batch.origin["uncommitted"] for batch in batches)
    for what, values in (
        ("commits", [batch.origin["commit"] for batch in batches]),
        ("sources", [batch.origin["sources"] for batch in batches if dirty]),
        ("versions", [batch.base_version for batch in batches]),
        ("kinds of run", [batch.run for batch in batches]),
    ):
        if len(set(values)) > 1:
            each = ", ".join(
                f"{b.name}: {str(v)[:24]}" for b, v in zip(batches, values, strict=True)
            )
            yield f"The builds are of differing {what} ({each})."
