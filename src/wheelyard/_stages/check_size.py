"""Holds each wheel under the size limit, and says where its bytes are."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError, bullets
from wheelyard._wheel import archive, sizes, treemap


def run(context: Context, wheels: Sequence[Path], limit: int) -> None:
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
        failures.append(f"{over}\n\n{_described(measured)}\n")
    if failures:
        fix = "make the wheel smaller. If your index allows more, raise max-size."
        raise WheelyardError("\n".join(failures), fix)


def report(
    context: Context, wheels: Sequence[Path], limit: int, earlier: Path | None, page: Path | None
) -> None:
    """Print where the bytes are. For a wheel over the limit, ``run`` does that."""
    with context.scratch() as scratch:
        measured = [sizes.measure(wheel, scratch) for wheel in wheels]
        before = sizes.measure(earlier, scratch) if earlier else None
    for one in measured:
        if one.whole.size <= limit:
            console.result(f"{one.whole.name}\n\n{_described(one)}\n")
        if before:
            console.result(f"{one.changes_since(before)}\n")
    if page:
        with files.replacing(page) as partial:
            partial.write_text(treemap.page(measured), "utf-8")


def _described(measured: sizes.Sizes) -> str:
    return f"{measured.describe()}\n\nWhat would help most:{bullets(measured.advice())}"
