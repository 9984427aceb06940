"""The team's cache of store entries: a folder, or an HTTP server that answers GET and PUT.

An entry is a zstd tarball named by its hash, and a record that is written after it. So a reader
sees a whole entry or none, even while two machines write the same key.
"""

import os
import shutil
from pathlib import Path
from typing import Protocol

import requests

from wheelyard._util import console, files, network, tarballs
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.store import Entry, Inputs, key_of

FORMAT = 1
_TROUBLE = (WheelyardError, requests.RequestException, OSError)


class _CacheBackend(Protocol):
    def get(self, name: str, file: Path) -> bool:
        """Copy a file here. Return ``False`` if there is none."""

    def put(self, name: str, file: Path) -> None:
        """Copy a file there."""


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, file: Path) -> bool:
        if not self._folder.is_dir():
            raise WheelyardError(f"there is no folder {self._folder}")
        if found := (self._folder / name).exists():
            shutil.copyfile(self._folder / name, file)
        return found

    def put(self, name: str, file: Path) -> None:
        with files.replacing(self._folder / name) as partial:
            shutil.copyfile(file, partial)


class _Server:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._session = requests.Session()
        if token := os.environ.get("WHEELYARD_SHARED_CACHE_TOKEN", "").strip():
            self._session.auth = network.bearer(token)

    def get(self, name: str, file: Path) -> bool:
        try:
            network.download(f"{self._url}/{name}", file, self._session)
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code == 404:
                return False
            raise
        return True

    def put(self, name: str, file: Path) -> None:
        def attempt() -> None:
            with file.open("rb") as stream:
                url, limit = f"{self._url}/{name}", network.TIMEOUT
                reply = self._session.put(url, stream, timeout=limit, allow_redirects=False)
            reply.raise_for_status()
            if reply.is_redirect:
                raise WheelyardError(f"it redirects to {reply.headers['Location']}")

        network.retried("the upload", attempt)


class SharedCache:
    """Restores and saves entries. Trouble with the cache is a warning, never a failure."""

    def __init__(self, context: Context, location: str) -> None:
        self._context = context
        self._location = location
        self._place: _CacheBackend
        if location.startswith(("http://", "https://")):
            self._place = _Server(location)
        elif "://" in location:
            raise UsageError(f"The shared cache {location} is neither a folder nor an HTTP URL.")
        else:
            self._place = _Folder(context.root / Path(location).expanduser())
        self._sound: set[str] = set()
        self._unusable: set[str] = set()

    def restore(self, kind: str, inputs: Inputs) -> Entry | None:
        """Bring the entry into the local store, if the cache has a sound one."""
        key = key_of(inputs)
        try:
            with self._context.scratch() as scratch:
                sha256 = self._listed(kind, inputs, scratch)
                if sha256 is None:
                    return None

                def unpack(folder: Path) -> None:
                    file = scratch / "entry.tar.zst"
                    if not self._place.get(f"{kind}-{key}-{sha256}.tar.zst", file):
                        raise WheelyardError("its archive is missing")
                    if files.sha256(file) != sha256:
                        raise WheelyardError("its archive does not match its hash")
                    tarballs.unpack(file, folder)

                entry = self._context.store.get(kind, inputs, unpack)
        except _TROUBLE as error:
            console.warn(f"cannot use {kind} {key} from the shared cache {self._location}: {error}")
            self._unusable.add(key)
            return None
        self._sound.add(key)
        return entry

    def save(self, entry: Entry) -> None:
        """Put an entry into the cache, unless a sound one is there."""
        name = f"{entry.kind}-{entry.key}"
        if entry.key in self._sound:
            return
        try:
            with self._context.scratch() as scratch:
                if entry.key not in self._unusable and self._has(entry, scratch):
                    return
                archive, record = scratch / "entry.tar.zst", scratch / "record.json"
                tarballs.pack(entry.path, archive)
                sha256, size = files.sha256(archive), archive.stat().st_size
                files.write_record(record, FORMAT, {"inputs": entry.inputs, "sha256": sha256})
                self._place.put(f"{name}-{sha256}.tar.zst", archive)
                self._place.put(f"{name}.json", record)
            console.detail(f"saved {name} to the shared cache ({console.megabytes(size)})")
        except _TROUBLE as error:
            console.warn(f"cannot save {name} to the shared cache {self._location}: {error}")

    def _has(self, entry: Entry, scratch: Path) -> bool:
        try:
            return self._listed(entry.kind, entry.inputs, scratch) is not None
        except WheelyardError:
            return False

    def _listed(self, kind: str, inputs: Inputs, scratch: Path) -> str | None:
        """Return the hash of the archive that the cache lists for these inputs."""
        file = scratch / "listed.json"
        if not self._place.get(f"{kind}-{key_of(inputs)}.json", file):
            return None
        record = files.read_record(file, FORMAT) or {}
        sha256 = str(record.get("sha256", ""))
        if record.get("inputs") != inputs or not sha256.isalnum():
            raise WheelyardError("its record is damaged, or is for other inputs")
        return sha256


def configured(context: Context, setting: str | None) -> SharedCache | None:
    """Return the cache that ``WHEELYARD_SHARED_CACHE`` names, or else the config's."""
    location = os.environ.get("WHEELYARD_SHARED_CACHE", setting)
    return SharedCache(context, location) if location else None
