"""Stores of files by key, for the shared cache and the static index.

A key is a path with forward slashes, below the store's root. Each write is all or nothing.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._core import files
from wheelyard._core.errors import WheelyardError


class BlobStore(Protocol):
    """What every store can do. A folder and a bucket can also list and delete."""

    def upload(self, key: str, file: Path) -> None:
        """Store a file."""

    def download(self, key: str, file: Path) -> bool:
        """Save a file here, and say whether there was one."""


@dataclass(frozen=True)
class Folder:
    """A folder of this machine, which may be a network drive or what a web server serves."""

    root: Path
    must_exist: bool = False  # Whether a missing root is a fault, and not an empty store.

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
        (self.root / key).unlink(missing_ok=True)

    def upload(self, key: str, file: Path) -> None:
        with files.replacing(self.root / key) as partial:
            shutil.copyfile(file, partial)

    def download(self, key: str, file: Path) -> bool:
        if self.must_exist and not self.root.is_dir():
            raise WheelyardError(f"there is no folder {self.root}")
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
