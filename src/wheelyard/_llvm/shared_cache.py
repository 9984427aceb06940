"""The team's cache of store entries.

An entry is a zstd tarball named by its hash, and a record that is written after it. So a reader
sees a whole entry or none, even while two machines write the same key.
"""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import requests

from wheelyard._core import console, files, tarballs
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import Entry, Facts, Flaw, Inputs, key_of
from wheelyard._llvm.cache_backends import TOKEN, open_backend

FORMAT = 1
_ERRORS = (WheelyardError, requests.RequestException, OSError)
_NOT_KEPT = "it accepted the upload, and does not give it back"


@dataclass(frozen=True)
class _Record:
    """``name`` is ``KIND-KEY``. A record from before version 0.2 has no facts."""

    name: str
    sha256: str
    facts: Facts

    @property
    def archive(self) -> str:
        return f"{self.name}-{self.sha256}.tar.zst"


class SharedCache:
    """Restores and saves entries. An entry with a ``flaw`` is not restored, and is saved over.

    A read that fails is a warning, since a build gives the same. A write that fails is an error.
    """

    def __init__(self, context: Context, location: str, flaw: Flaw | None = None) -> None:
        self._flaw = flaw
        self._context = context
        self._location = location
        self._backend = open_backend(location, context.root)
        self._restored: set[str] = set()
        self._unusable: set[str] = set()

    def has(self, kind: str, inputs: Inputs) -> bool:
        """Say whether the cache lists an entry. Only its record is downloaded."""
        try:
            return self._record(kind, inputs) is not None
        except _ERRORS as error:
            self._warn_unusable(f"{kind} {key_of(inputs)}", error)
            return False

    def restore(self, kind: str, inputs: Inputs) -> Entry | None:
        """Bring the entry into the local store, if the cache has an intact one."""
        key = key_of(inputs)
        try:
            record = self._record(kind, inputs)
            if record is None:
                return None
            entry = self._context.store.get(
                kind, inputs, lambda folder: self._unpack(record, folder), flaw=self._flaw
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
        if self._is_saved(entry):
            return
        with self._saving(name) as scratch:
            archive = scratch / "entry.tar.zst"
            tarballs.pack(entry.path, archive)
            sha256 = files.sha256(archive)
            self._put(_Record(name, sha256, entry.facts).archive, archive)
            fields = {"inputs": entry.inputs, "sha256": sha256, "facts": entry.facts}
            files.write_record(scratch / "record.json", FORMAT, fields)
            self._backend.upload(f"{name}.json", scratch / "record.json")
            # Another machine may have put its own record since, which serves as well.
            if self._record(entry.kind, entry.inputs) is None:
                raise WheelyardError(_NOT_KEPT)
            size = console.megabytes(archive.stat().st_size)
        console.detail(f"saved {name} to the shared cache ({size})")

    def restore_folder(self, name: str, folder: Path) -> bool:
        """Unpack what ``save_folder`` stored. Return whether that held any files."""
        try:
            with self._context.scratch() as scratch:
                archive = scratch / "folder.tar.zst"
                if not self._backend.download(f"{name}.tar.zst", archive):
                    return False
                tarballs.unpack(archive, folder)
        except _ERRORS as error:
            self._warn_unusable(name, error)
            return False
        return any(folder.glob("*"))

    def save_folder(self, name: str, folder: Path) -> None:
        """Store or replace a folder. It gets no hash, so its files must carry their own."""
        with self._saving(name) as scratch:
            tarballs.pack(folder, scratch / "folder.tar.zst")
            self._put(f"{name}.tar.zst", scratch / "folder.tar.zst")

    @contextlib.contextmanager
    def _saving(self, name: str) -> Iterator[Path]:
        """Yield a scratch folder, and turn any failure into one error."""
        try:
            with self._context.scratch() as scratch:
                yield scratch
        except _ERRORS as error:
            raise WheelyardError(
                f"Cannot save {name} to the shared cache {self._location}: {error}",
                f"check that location and your right to write there ({TOKEN}, or a bucket's keys),"
                " then run this again. This machine keeps what it has built.",
            ) from None

    def _put(self, name: str, file: Path) -> None:
        """Write a file and read it back. A login page, for one, answers any request with 200."""
        self._backend.upload(name, file)
        copy = file.with_name("read back")
        if not self._backend.download(name, copy) or files.sha256(copy) != files.sha256(file):
            raise WheelyardError(_NOT_KEPT)

    def _unpack(self, record: _Record, folder: Path) -> Facts:
        with self._context.scratch() as scratch:
            archive = scratch / "entry.tar.zst"
            if not self._backend.download(record.archive, archive):
                raise WheelyardError("its archive is missing")
            if files.sha256(archive) != record.sha256:
                raise WheelyardError("its archive does not match its hash")
            tarballs.unpack(archive, folder)
        if self._flaw and (found := self._flaw(folder, record.facts)):
            raise WheelyardError(found)
        return record.facts

    def _is_saved(self, entry: Entry) -> bool:
        """Say whether the cache has an intact copy of the entry.

        The archive is downloaded too, since only a machine with the entry can replace a bad one.
        """
        if entry.key in self._restored:
            return True
        if entry.key in self._unusable:
            return False
        try:
            record = self._record(entry.kind, entry.inputs)
            if record is None:
                return False
            with self._context.scratch() as scratch:
                self._unpack(record, scratch)
        except _ERRORS:
            return False
        return True

    def _record(self, kind: str, inputs: Inputs) -> _Record | None:
        """Return what the cache lists for these inputs."""
        name = f"{kind}-{key_of(inputs)}"
        with self._context.scratch() as scratch:
            file = scratch / "record.json"
            if not self._backend.download(f"{name}.json", file):
                return None
            fields = files.read_record(file, FORMAT) or {}
        sha256 = str(fields.get("sha256", ""))
        facts = fields.get("facts", {})
        # The hash becomes part of a file's name.
        if fields.get("inputs") != inputs or not sha256.isalnum() or not isinstance(facts, dict):
            raise WheelyardError("its record is damaged, or is for other inputs")
        return _Record(name, sha256, facts)

    def _warn_unusable(self, what: str, error: Exception) -> None:
        console.warn(
            f"cannot use {what} from the shared cache {self._location}: {error}", lasting=False
        )


def configured(
    context: Context, setting: str | None, flaw: Flaw | None = None
) -> SharedCache | None:
    """Return the cache that ``WHEELYARD_SHARED_CACHE`` names, or else the config's."""
    location = os.environ.get("WHEELYARD_SHARED_CACHE", setting)
    return SharedCache(context, location, flaw) if location else None
