"""Where the shared cache keeps its files."""

import os
import shutil
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

import requests

from wheelyard._util import files, network
from wheelyard._util.errors import UsageError, WheelyardError


class Backend(Protocol):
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
        if not (self._folder / name).exists():
            return False
        shutil.copyfile(self._folder / name, file)
        return True

    def put(self, name: str, file: Path) -> None:
        with files.replacing(self._folder / name) as partial:
            shutil.copyfile(file, partial)


class _Server:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._session = network.session()
        if token := os.environ.get("WHEELYARD_SHARED_CACHE_TOKEN", "").strip():
            self._session.auth = network.bearer(token)

    def get(self, name: str, file: Path) -> bool:
        try:
            network.download(f"{self._url}/{name}", file, self._session)
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code == HTTPStatus.NOT_FOUND:
                return False
            raise
        return True

    def put(self, name: str, file: Path) -> None:
        def attempt() -> None:
            with file.open("rb") as stream:
                # A redirect would be followed with a GET, or with a stream that is used up.
                reply = self._session.put(
                    f"{self._url}/{name}", stream, timeout=network.TIMEOUT, allow_redirects=False
                )
            reply.raise_for_status()
            if reply.is_redirect:
                raise WheelyardError(f"it redirects to {reply.headers['Location']}")

        network.retried("the upload", attempt)


def open_backend(location: str, root: Path) -> Backend:
    """Return the backend for a setting's value. Nothing is contacted yet."""
    if location.startswith(("http://", "https://")):
        return _Server(location)
    if "://" in location:
        raise UsageError(f"The shared cache {location} is neither a folder nor an HTTP URL.")
    return _Folder(root / Path(location).expanduser())
