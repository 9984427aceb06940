"""The slot for a system's repair."""

import abc
import os
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._repair.request import RepairContext, Request
from wheelyard._wheel.unpacked import UnpackedWheel


class Editor(abc.ABC):
    """Edits one system's binaries. The folders matter only to ``wheelyard repair``."""

    library_path: str  # The variable with the folders in which this system's loader looks.
    edits_any_arch = False  # Whether it takes wheels for machines that wheelyard cannot build for.
    unsupported_flags: tuple[str, ...] = ()  # Those of `wheelyard repair` that it cannot honour.

    @abc.abstractmethod
    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
        """Repair in place, or fail. Return the archive of the debug data, if there was any."""

    def outside_libraries(
        self, job: RepairContext, tree: UnpackedWheel, request: Request
    ) -> Sequence[Binary]:
        """Return what a raw wheel loads from this machine, apart from the system's libraries.

        Only a system whose second link hides names has to answer.
        """
        return []

    def named_folders(self) -> list[Path]:
        """Return the folders that the environment adds to ``--libs``."""
        return []

    @abc.abstractmethod
    def machine_folders(self, binaries: Sequence[Binary]) -> list[Path]:
        """Return where this machine keeps libraries for such binaries."""

    def built_with(self, binaries: Sequence[Binary]) -> list[Path]:
        """Return the folders in which the binaries found their libraries, when they were built."""
        return []


def folders_in(text: str) -> list[Path]:
    """Parse a list such as ``LD_LIBRARY_PATH``."""
    return [Path(entry).absolute() for entry in text.split(os.pathsep) if entry]
