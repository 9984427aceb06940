"""Puts what several Pythons' wheels have in common through the harder scenarios only once."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._core import console, files
from wheelyard._core.store import Inputs
from wheelyard._wheel import archive, split_record

if TYPE_CHECKING:  # Every run makes one of these, and most test nothing.
    from wheelyard._smoke.surroundings import Surroundings

_NAMES_THE_PYTHON = re.compile(r"[^/]+\.dist-info/(WHEEL|RECORD)")


class ScenarioPasses:
    """The wheels that have passed in this run, by their contents."""

    def __init__(self) -> None:
        self._passed: dict[str, tuple[str, list[str]]] = {}  # A wheel's name, and its warnings.

    def check_once(
        self, wheel: Path, around: Surroundings, settings: Inputs, check: Callable[[], None]
    ) -> None:
        """Call ``check``, unless a wheel has passed that differs from this one only in its tag.

        Any other difference may change which code of a shared library runs, so it is tested.
        """
        contents = list(map(_contents, [wheel, *split_record.companions_beside(wheel)]))
        key = files.digest([contents, _linked_from_others(around), settings])
        if key in self._passed:
            name, warnings = self._passed[key]
            console.detail(f"the harder scenarios have passed on the same files, in {name}")
            console.warn_again(warnings)
            return
        with console.recording_warnings() as warnings:
            check()
        self._passed[key] = wheel.name, warnings


def _contents(wheel: Path) -> dict[str, object]:
    """Return each member's mode and hash. It is hashed as packed, which saves inflating it."""
    contents: dict[str, object] = {}
    with archive.opened(wheel) as opened:
        for member in opened.infolist():
            if not _NAMES_THE_PYTHON.fullmatch(member.filename):
                digest = hashlib.sha256(archive.packed_data(wheel, member)).hexdigest()
                contents[member.filename] = [archive.mode_of(member), member.compress_type, digest]
    return contents


def _linked_from_others(around: Surroundings) -> dict[str, str]:
    """Hash the libraries that the wheel links from other packages. Each Python has its own."""
    loaded = {library for binary in around.own for library in around.load(binary).loaded}
    paths = [library.path for library in loaded.difference(around.own)]
    return {around.member(path): files.sha256(path) for path in paths}
