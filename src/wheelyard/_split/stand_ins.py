"""The slot for the small files that take a moved binary's path, and lead on to it."""

from __future__ import annotations

import abc
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._binary.malformed import mapped

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._binary.tags import PlatformTag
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

    def platform(self, arch: str, libc: str) -> Platform | None:
        """Return the platform whose compiler makes the stand-ins for a machine, if any does."""
        return None

    @abc.abstractmethod
    def serves(self, binary: Binary, tag: PlatformTag) -> bool:
        """Say whether there are stand-ins for its kind of binary. ``survey`` looks closer."""

    def digest(self, binary: Binary) -> str:
        """Return a SHA-256 that two links of the same inputs have in common."""
        digest = hashlib.sha256()
        start = 0
        with mapped(binary.path) as data, memoryview(data) as view:
            for stamp in sorted(self._stamps(binary), key=lambda stamp: stamp.start):
                digest.update(view[start : stamp.start])
                start = max(start, stamp.stop)
            digest.update(view[start:])
        return digest.hexdigest()

    def _stamps(self, binary: Binary) -> Iterable[slice]:
        """Return where a file says when it was linked, and what the linker worked out from that."""
        return ()

    @abc.abstractmethod
    def survey(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> Survey:
        """Find out which of a wheel's binaries a stand-in could serve."""

    @abc.abstractmethod
    def make(self, job: RepairContext, moves: Sequence[Move]) -> list[Path]:
        """Return a stand-in for each, in the job's scratch folder."""

    def link_directly(self, job: RepairContext, user: Binary, new_names: Mapping[str, str]) -> None:
        """Have a binary ask for moved libraries by their new names, and for their stand-ins too.

        Where each import names its library, no other can answer first, and nothing has to change.
        """
        return

    def before_split(self, user: Binary, old_names: Mapping[str, str]) -> Binary:
        """Return a binary as it read before ``link_directly``. Its file stays as it is."""
        return user

    def after_renaming(self, file: Path) -> None:
        """Make a binary valid again, once the names of moved files in it were overwritten."""
        return
