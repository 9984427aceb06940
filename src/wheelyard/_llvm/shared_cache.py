"""The team's cache of store entries.

An entry is a zstd tarball named by its hash, and a record that is written after it. So a reader
sees a whole entry or none, even while two machines write the same key.
"""

import os
from pathlib import Path

import requests

from wheelyard._llvm.cache_backends import open_backend
from wheelyard._util import console, files, tarballs
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._util.store import Entry, Inputs, key_of

FORMAT = 1
_ERRORS = (WheelyardError, requests.RequestException, OSError)


class SharedCache:
    """Restores and saves entries. An error of the cache is a warning, never a failure."""

    def __init__(self, context: Context, location: str) -> None:
        self._context = context
        self._location = location
        self._backend = open_backend(location, context.root)
        self._restored: set[str] = set()
        self._unusable: set[str] = set()

    def has(self, kind: str, inputs: Inputs) -> bool:
        """Say whether the cache lists an entry. Only its record is downloaded."""
        try:
            return self._listed_hash(kind, inputs) is not None
        except _ERRORS as error:
            self._warn_unusable(f"{kind} {key_of(inputs)}", error)
            return False

    def restore(self, kind: str, inputs: Inputs) -> Entry | None:
        """Bring the entry into the local store, if the cache has an intact one."""
        key = key_of(inputs)
        try:
            sha256 = self._listed_hash(kind, inputs)
            if sha256 is None:
                return None
            entry = self._context.store.get(
                kind, inputs, lambda folder: self._unpack(f"{kind}-{key}", sha256, folder)
            )
        except _ERRORS as error:
            self._warn_unusable(f"{kind} {key}", error)
            self._unusable.add(key)
            return None
        self._restored.add(key)
        return entry

    def save(self, entry: Entry) -> None:
        """Put an entry into the cache, unless an intact one is there."""
        name = f"{entry.kind}-{entry.key}"
        try:
            if self._is_saved(entry):
                return
            with self._context.scratch() as scratch:
                archive = scratch / "entry.tar.zst"
                tarballs.pack(entry.path, archive)
                sha256 = files.sha256(archive)
                record = scratch / "record.json"
                files.write_record(record, FORMAT, {"inputs": entry.inputs, "sha256": sha256})
                self._backend.put(f"{name}-{sha256}.tar.zst", archive)
                self._backend.put(f"{name}.json", record)
                size = console.megabytes(archive.stat().st_size)
            console.detail(f"saved {name} to the shared cache ({size})")
        except _ERRORS as error:
            self._warn_unsaved(name, error)

    def restore_folder(self, name: str, folder: Path) -> bool:
        """Unpack what ``save_folder`` stored. Return whether that held any files."""
        try:
            with self._context.scratch() as scratch:
                archive = scratch / "folder.tar.zst"
                if not self._backend.get(f"{name}.tar.zst", archive):
                    return False
                tarballs.unpack(archive, folder)
        except _ERRORS as error:
            self._warn_unusable(name, error)
            return False
        return any(folder.glob("*"))

    def save_folder(self, name: str, folder: Path) -> None:
        """Store or replace a folder. It gets no hash, so its files must carry their own."""
        try:
            with self._context.scratch() as scratch:
                archive = scratch / "folder.tar.zst"
                tarballs.pack(folder, archive)
                self._backend.put(f"{name}.tar.zst", archive)
        except _ERRORS as error:
            self._warn_unsaved(name, error)

    def _unpack(self, name: str, sha256: str, folder: Path) -> None:
        with self._context.scratch() as scratch:
            tarballs.unpack(self._download(name, sha256, scratch), folder)

    def _download(self, name: str, sha256: str, scratch: Path) -> Path:
        archive = scratch / "entry.tar.zst"
        if not self._backend.get(f"{name}-{sha256}.tar.zst", archive):
            raise WheelyardError("its archive is missing")
        if files.sha256(archive) != sha256:
            raise WheelyardError("its archive does not match its hash")
        return archive

    def _is_saved(self, entry: Entry) -> bool:
        """The archive is read too: whoever has the entry at hand is the one who can mend it."""
        if entry.key in self._restored:
            return True
        if entry.key in self._unusable:
            return False
        try:
            sha256 = self._listed_hash(entry.kind, entry.inputs)
            if sha256 is None:
                return False
            with self._context.scratch() as scratch:
                self._download(f"{entry.kind}-{entry.key}", sha256, scratch)
        except WheelyardError:
            return False
        return True

    def _listed_hash(self, kind: str, inputs: Inputs) -> str | None:
        """Return the hash of the archive that the cache lists for these inputs."""
        with self._context.scratch() as scratch:
            file = scratch / "record.json"
            if not self._backend.get(f"{kind}-{key_of(inputs)}.json", file):
                return None
            record = files.read_record(file, FORMAT) or {}
        sha256 = str(record.get("sha256", ""))
        # The hash becomes part of a file's name.
        if record.get("inputs") != inputs or not sha256.isalnum():
            raise WheelyardError("its record is damaged, or is for other inputs")
        return sha256

    def _warn_unusable(self, what: str, error: Exception) -> None:
        console.warn(f"cannot use {what} from the shared cache {self._location}: {error}")

    def _warn_unsaved(self, what: str, error: Exception) -> None:
        console.warn(f"cannot save {what} to the shared cache {self._location}: {error}")


def configured(context: Context, setting: str | None) -> SharedCache | None:
    """Return the cache that ``WHEELYARD_SHARED_CACHE`` names, or else the config's."""
    location = os.environ.get("WHEELYARD_SHARED_CACHE", setting)
    return SharedCache(context, location) if location else None
