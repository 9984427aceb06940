"""Where a static index is kept. A key is a path with forward slashes, below the index's root."""

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._core import files

# No project has these names, since a normalised name has no dot.
FILES = "wheelyard.files"
RECORDS = "wheelyard.records"


class Storage(Protocol):
    """Each write is all or nothing. No lock and no conditional write is needed."""

    def keys(self, folder: str) -> list[str]:
        """Return the keys that are directly in a folder now, sorted."""

    def read(self, key: str) -> bytes | None:
        """Return a small file, if it is there."""

    def write(self, key: str, data: bytes) -> None:
        """Store a small file that may change later."""

    def delete(self, key: str) -> None:
        """Remove a file, if it is there."""

    def flush(self) -> None:
        """Make the changes so far visible to others."""


class FileStorage(Storage, Protocol):
    """A storage that can hold the wheels too."""

    def upload(self, key: str, file: Path) -> None:
        """Store a large file that never changes."""

    def download(self, key: str, file: Path) -> bool:
        """Save a large file, if it is there."""

    def read_range(self, key: str, start: int, end: int) -> bytes:
        """Return a slice of a large file."""

    def size(self, key: str) -> int | None:
        """Return a file's size, if it is there."""


@dataclass(frozen=True)
class Folder:
    """A folder that any web server can serve."""

    root: Path

    def keys(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.name}" for path in (self.root / folder).glob("[!.]*"))

    def read(self, key: str) -> bytes | None:
        try:
            return (self.root / key).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes) -> None:
        with files.replacing(self.root / key) as partial:
            partial.write_bytes(data)

    def delete(self, key: str) -> None:
        path = self.root / key
        path.unlink(missing_ok=True)
        if key.startswith(f"{FILES}/"):
            # A wheel has a folder to itself, so a partial file in it is a killed copy of it.
            for partial in path.parent.glob(".*.partial"):
                partial.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                path.parent.rmdir()

    def flush(self) -> None:
        """Each change is visible at once."""

    def upload(self, key: str, file: Path) -> None:
        with files.replacing(self.root / key) as partial:
            shutil.copyfile(file, partial)

    def download(self, key: str, file: Path) -> bool:
        try:
            shutil.copyfile(self.root / key, file)
        except FileNotFoundError:
            return False
        return True

    def read_range(self, key: str, start: int, end: int) -> bytes:
        with (self.root / key).open("rb") as stream:
            stream.seek(start)
            return stream.read(end - start)

    def size(self, key: str) -> int | None:
        try:
            return (self.root / key).stat().st_size
        except FileNotFoundError:
            return None
