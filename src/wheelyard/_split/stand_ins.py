"""The slot for the small files that take a moved binary's path, and lead on to it."""

from __future__ import annotations

import abc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._repair.request import RepairContext
    from wheelyard._split.survey import Survey
    from wheelyard._systems.platforms import Platform
    from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class Move:
    """A binary that gets a new name in its folder. Its libraries' folders are paths from there."""

    binary: Binary
    new_name: str
    library_folders: Sequence[str]


class StandIns(abc.ABC):
    """What a split needs from one system."""

    @abc.abstractmethod
    def platform(self, arch: str, libc: str) -> Platform | None:
        """Return the platform whose compiler makes the stand-ins for a machine, if any does."""

    @abc.abstractmethod
    def survey(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> Survey:
        """Find out which of a wheel's binaries a stand-in could serve."""

    @abc.abstractmethod
    def make(self, job: RepairContext, moves: Sequence[Move]) -> list[Path]:
        """Return a stand-in for each, in the job's scratch folder."""

    @abc.abstractmethod
    def link_directly(self, job: RepairContext, user: Binary, new_names: Mapping[str, str]) -> None:
        """Have a binary ask for moved libraries by their new names, and for their stand-ins too."""

    @abc.abstractmethod
    def before_split(self, user: Binary, old_names: Mapping[str, str]) -> Binary:
        """Return a binary as it read before that edit. Its file stays as it is."""
