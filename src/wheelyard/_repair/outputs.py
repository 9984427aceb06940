"""Writes the results of ``repair``, ``repack`` and ``split``, and never over another's file."""

import filecmp
import shutil
import stat
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

import deflate

from wheelyard._util import console, environment, files
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError

_EARLIEST_DATE = (1980, 1, 1, 0, 0, 0)
_MODES = (stat.S_IFREG | 0o644, stat.S_IFREG | 0o755)
_LEVELS = range(1, 13)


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
            return _was_packed_here(zipped) or filecmp.cmp(existing, result, shallow=False)
    except BadWheelError:
        return False


def _was_packed_here(zipped: zipfile.ZipFile) -> bool:
    """Know a wheel of ours by its form: one fixed date, two modes, and libdeflate's sizes."""
    members = [member for member in zipped.infolist() if not member.is_dir()]
    dates = (_EARLIEST_DATE[:5], tuple(time.gmtime(environment.source_date_epoch())[:5]))
    for member in members:
        is_plain = member.external_attr >> 16 in _MODES and not member.extra
        if not (is_plain and member.date_time[:5] in dates):
            return False
    samples = [member for member in members if ".dist-info/" in member.filename]
    return bool(samples) and all(_has_our_size(zipped, member) for member in samples)


def _has_our_size(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    if member.compress_type == zipfile.ZIP_STORED:
        return True
    data = zipped.read(member)
    sizes = (len(deflate.deflate_compress(data, level)) for level in _LEVELS)
    return member.compress_size < len(data) and member.compress_size in sizes
