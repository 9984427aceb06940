"""Where the shared cache keeps its files."""

import contextlib
import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol

import requests

from wheelyard._core import files
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._remote import github, network

TOKEN = "WHEELYARD_SHARED_CACHE_TOKEN"
_NEW_RELEASE = {
    "body": "Builds of LLVM that wheelyard uses as a cache.",
    "draft": False,
    "prerelease": True,  # So it never becomes the repository's latest release.
}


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
        if token := _token():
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


class _Bucket:
    """S3, or the service that ``AWS_ENDPOINT_URL`` names."""

    def __init__(self, bucket: str, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = prefix

    def get(self, name: str, file: Path) -> bool:
        from wheelyard._remote import s3  # It is slow to import.

        with self._connected(anonymous=True) as client, s3.unless_missing():
            client.download_file(self._bucket, posixpath.join(self._prefix, name), str(file))
            return True
        return False

    def put(self, name: str, file: Path) -> None:
        with self._connected(anonymous=False) as client:
            client.upload_file(str(file), self._bucket, posixpath.join(self._prefix, name))

    @contextlib.contextmanager
    def _connected(self, *, anonymous: bool) -> Iterator[Any]:
        from wheelyard._remote import s3

        try:
            yield s3.client(None, None, anonymous=anonymous)
        except s3.ERRORS as error:
            raise WheelyardError(str(error)) from None


class _Release:
    """The assets of one GitHub release."""

    def __init__(self, repository: str, tag: str) -> None:
        self._name = repository
        self._tag = tag

    def get(self, name: str, file: Path) -> bool:
        repository = github.Repository(self._name, to_upload=False, token=_token())

        def attempt() -> bool:
            asset = repository.public_assets(self._tag).get(name)
            if asset:
                repository.download(asset, file)
            return asset is not None

        return github.with_retries(f"reading {name}", attempt)

    def put(self, name: str, file: Path) -> None:
        repository = github.Repository(self._name, to_upload=True, token=_token())

        def attempt() -> None:
            release = repository.release(self._tag) or repository.call(
                "POST", "releases", tag_name=self._tag, **_NEW_RELEASE
            )
            # An asset cannot be replaced. Until the new one is there, readers see a cache miss.
            if old := repository.assets(release).get(name):
                repository.delete(old)
            repository.upload(release, file, name)

        github.with_retries(f"saving {name}", attempt)


def _token() -> str:
    return os.environ.get(TOKEN, "").strip()


def open_backend(location: str, root: Path) -> Backend:
    """Return the backend for a setting's value. Nothing is contacted yet."""
    if location.startswith(("http://", "https://")):
        return _Server(location)
    if found := re.fullmatch(r"s3://([\w.-]+)(?:/(.*))?", location):
        return _Bucket(found[1], (found[2] or "").strip("/"))
    if found := re.fullmatch(r"github://([\w-]+/[\w.-]+)/([\w.-]+)", location):
        return _Release(found[1], found[2])
    if "://" in location:
        raise UsageError(
            f"The shared cache {location} is of no known kind.",
            "give a folder, an HTTP(S) URL, s3://BUCKET/PREFIX or github://OWNER/NAME/TAG.",
        )
    return _Folder(root / Path(location).expanduser())
