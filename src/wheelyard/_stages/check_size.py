"""Holds each wheel under the size limit."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import archive

_SHOWN = 10


def run(wheels: Sequence[Path], limit: int) -> None:
    """Fail if a wheel is larger than ``limit`` bytes, and then say where its bytes are."""
    failures = []
    for wheel in wheels:
        largest = sorted(archive.members(wheel), key=lambda member: -member.compress_size)[:_SHOWN]
        size = wheel.stat().st_size
        if size <= limit:
            console.detail(f"{wheel.name}: {size:,} bytes, {size / limit:.0%} of the limit")
            continue
        rows = [(f"{one.compress_size:,}", f"{one.file_size:,}", one.filename) for one in largest]
        failures.append(
            f"{wheel.name} is {size:,} bytes, {size - limit:,} over the limit of {limit:,}. Its"
            f" largest members:\n{console.table([('compressed', 'unpacked', 'member'), *rows])}"
        )
    if failures:
        raise WheelyardError(
            "\n".join(failures),
            "leave out what users do not need. If your index allows more, raise max-size.",
        )
