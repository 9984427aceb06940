"""Writes the results of ``repair``, ``repack`` and ``split``, and never over another's file."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import console, files
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._wheel import archive, packing
from wheelyard._wheel.archive import BadWheelError


class Outputs:
    """One run's folder of results. ``max_size`` is a limit that the user gave."""

    def __init__(self, folder: Path, inputs: Sequence[Path], max_size: int | None) -> None:
        if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
            raise UsageError(f"-w: {folder} is no folder.", "give a folder for the results.")
        self._folder = folder
        self._inputs = inputs
        self._max_size = max_size
        self._written: dict[Path, Path] = {}

    def check_name(self, name: str) -> Path:
        """Return the path of a result, unless that is an input or another result."""
        output = self._folder / name
        for wheel in self._inputs:
            if output.exists() and output.samefile(wheel):
                raise UsageError(
                    f"The result would replace {wheel}.", "give another folder with -w."
                )
        if output in self._written:
            raise UsageError(
                f"{name} was already made from {self._written[output]}, in this run.",
                "give only one of the two wheels, or run again with another folder.",
            )
        return output

    def add(self, wheel: Path, result: Path) -> Path:
        """Move the ``result`` for an input ``wheel`` into the folder."""
        size = result.stat().st_size
        output = self.put(wheel, result)
        console.detail(f"{wheel.stat().st_size:,} bytes -> {size:,} bytes")
        return output

    def put(self, wheel: Path, result: Path) -> Path:
        """Do what ``add`` does, and say nothing."""
        output = self.check(result)
        with files.replacing(output) as partial:
            shutil.move(result, partial)
        self._written[output] = wheel
        return output

    def check(self, result: Path) -> Path:
        """Return where a result would go, unless it is too large or must not go there."""
        output = self.check_name(result.name)
        size = result.stat().st_size
        if self._max_size and size > self._max_size:
            raise WheelyardError(
                f"{result.name} packs to {size:,} bytes, which is still over {self._max_size:,}.",
                "see what would help with `wheelyard check-size`, or raise --max-size.",
            )
        if (output.exists() or output.is_symlink()) and not _may_replace(output, result):
            raise UsageError(
                f"{output} exists, and wheelyard did not make it.",
                "remove it, or give another folder with -w.",
            )
        return output


def _may_replace(existing: Path, result: Path) -> bool:
    if existing.is_symlink() or not existing.is_file():
        return False
    try:
        with archive.opened(existing) as zipped:
            return packing.was_packed_here(zipped) or _has_the_members_of(result, zipped)
    except BadWheelError:
        return False


def _has_the_members_of(result: Path, existing: zipfile.ZipFile) -> bool:
    """Say whether two wheels hold the same files, so that replacing one loses nothing."""

    def contents(zipped: zipfile.ZipFile) -> set[tuple[str, int, int]]:
        return {(member.filename, member.file_size, member.CRC) for member in zipped.infolist()}

    with archive.opened(result) as new:
        return contents(new) == contents(existing)
