"""Holds each wheel under the size limit, and says where its bytes are."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._wheel import archive, sharing, sizes, treemap


def check(context: Context, wheels: Sequence[Path], limit: int) -> None:
    """Fail if a wheel is larger than ``limit`` bytes, and then say what is in it."""
    failures = []
    for wheel in wheels:
        with archive.opened(wheel):
            size = wheel.stat().st_size
        if size <= limit:
            console.detail(f"{wheel.name}: {size:,} bytes, {size / limit:.0%} of the limit")
            continue
        with context.scratch() as scratch:
            measured = sizes.measure(wheel, scratch)
        over = f"{wheel.name} is {size:,} bytes, {size - limit:,} over the limit of {limit:,}."
        split = sharing.advice_for_limit(size, measured.shareable, limit)
        failures.append("\n\n".join(filter(None, [over, _described(measured), split])) + "\n")
    if failures:
        fix = "make the wheel smaller. If your index allows more, raise max-size."
        raise WheelyardError("\n".join(failures), fix)


def report(
    context: Context, wheels: Sequence[Path], limit: int, earlier: Path | None, page: Path | None
) -> None:
    """Print where the bytes are. For a wheel over the limit, ``check`` does that."""
    if page:
        treemap.check_destination(page)
    with context.scratch() as scratch:
        measured = [sizes.measure(wheel, scratch) for wheel in wheels]
        before = sizes.measure(earlier, scratch) if earlier else None
    for wheel_sizes in measured:
        if wheel_sizes.whole.size <= limit:
            console.result(f"{wheel_sizes.whole.name}\n\n{_described(wheel_sizes)}\n")
        if before:
            console.result(f"{wheel_sizes.changes_since(before)}\n")
    if split := sharing.advice({each.whole.name: each.shareable for each in measured}):
        console.result(f"{split}\n")
    if page:
        treemap.write(page, measured)


def _described(measured: sizes.Sizes) -> str:
    return f"{measured.describe()}\n\nWhat would help most:{bullets(measured.advice())}"
