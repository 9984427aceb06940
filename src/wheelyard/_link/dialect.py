"""What the recorder has to know of one system's linkers.

A build's own Python runs a copy of this file and of the system's dialect. So both use only
Python 3.9's standard library.
"""

from __future__ import annotations

import abc
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Fingerprint(NamedTuple):
    """Ties a binary to the link that made it, even after it was installed and stripped."""

    mark: str  # Letters and digits that few other binaries have, such as a build ID.
    sections: dict[str, int]  # A checksum of each part that installing and stripping leave alone.


class Dialect(abc.ABC):
    """Reads the command of a link. That starts with a linker, or with a program that runs one."""

    # The variables that bear on a link. No others are recorded, since they may hold secrets.
    variables: tuple[str, ...] = ("PATH",)
    # What is below these folders outlives any build.
    lasting_folders: tuple[str, ...] = ()

    @abc.abstractmethod
    def output(self, command: Sequence[str]) -> str | None:
        """Return the file that the command writes, if it is a link in this dialect."""

    @abc.abstractmethod
    def fingerprint(self, file: Path) -> Fingerprint | None:
        """Read a binary. One of another system's format gives ``None``."""

    @abc.abstractmethod
    def search_folders(self, command: Sequence[str]) -> dict[int, str]:
        """Return the folders that libraries are looked for in, by the number of each one's word."""

    @abc.abstractmethod
    def searched_names(self, command: Sequence[str]) -> Iterable[str]:
        """Return the names of the files that the linker may look for in those folders."""

    def named_folders(self, env: Mapping[str, str]) -> list[str]:
        """Return the folders that the linker searches because of a variable."""
        return []

    def words(self, response_file: bytes) -> list[str]:
        """Return the words in an ``@FILE``."""
        return shlex.split(os.fsdecode(response_file))

    def script_words(self, file: Path) -> list[str]:
        """Return the paths and options in an input that tells the linker to read more files."""
        return []

    def files_behind(self, file: Path) -> Iterable[Path]:
        """Return the files that an input only names, as a thin archive does its members."""
        return ()

    def pointing_elsewhere(self, file: Path, way: Callable[[Path], str]) -> bytes | None:
        """Return what such an input would hold if it named each of those files by its ``way``."""
        return None
