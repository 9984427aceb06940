"""Where a static index is kept. A key is a path with forward slashes, below the index's root."""

import contextlib
from typing import Protocol

from wheelyard._remote.blobs import BlobStore, Folder

# No project has these names, since a normalised name has no dot.
FILES = "wheelyard.files"
RECORDS = "wheelyard.records"


class Storage(Protocol):
    """Holds the pages and records. Each write must be all or nothing, and needs no lock."""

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


class FileStorage(Storage, BlobStore, Protocol):
    """A storage that can hold the wheels too."""

    def read_range(self, key: str, start: int, end: int) -> bytes:
        """Return a slice of a large file."""

    def size(self, key: str) -> int | None:
        """Return a file's size, if it is there."""


class IndexFolder(Folder):
    """A folder that any web server can serve."""

    def delete(self, key: str) -> None:
        super().delete(key)
        if key.startswith(f"{FILES}/"):
            # A wheel has a folder to itself, so a partial file in it is a killed copy of it.
            folder = (self.root / key).parent
            for partial in folder.glob(".*.partial"):
                partial.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                folder.rmdir()

    def flush(self) -> None:
        """Each change is visible at once."""
