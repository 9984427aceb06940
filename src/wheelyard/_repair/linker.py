"""The slot for recording a build's links, and for running them again."""

from __future__ import annotations

import abc
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wheelyard._repair.request import RepairContext, Request
    from wheelyard._wheel.unpacked import UnpackedWheel


class Linker(abc.ABC):
    """Speaks the dialect of one system's linker."""

    @abc.abstractmethod
    def start_recording(self, build: Path, python: Path, llvm: Path) -> dict[str, str]:
        """Return the variables that have the links recorded, for a build in that folder."""

    @abc.abstractmethod
    def keep(self, build: Path, cache: Path, wheel: Path, entry: Path) -> None:
        """Copy the records of the wheel's own binaries into the raw wheel's cache entry."""

    @abc.abstractmethod
    def replay(
        self, job: RepairContext, tree: UnpackedWheel, request: Request, entry: Path
    ) -> Request:
        """Repeat the links that were kept in ``entry``. Add what that found out to the request."""
