"""Blob stores behind HTTP: any server that takes PUT, and the assets of a GitHub release."""

from http import HTTPStatus
from pathlib import Path

import requests

from wheelyard._core.errors import WheelyardError
from wheelyard._remote import github, network


class Server:
    """A web server that takes GET and PUT."""

    def __init__(self, url: str, token: str) -> None:
        self._url = url.rstrip("/")
        self._session = network.session()
        if token:
            self._session.auth = network.bearer(token)

    def download(self, key: str, file: Path) -> bool:
        try:
            network.download(f"{self._url}/{key}", file, self._session)
        except requests.HTTPError as error:
            if error.response is not None and error.response.status_code == HTTPStatus.NOT_FOUND:
                return False
            raise
        return True

    def upload(self, key: str, file: Path) -> None:
        def attempt() -> None:
            with file.open("rb") as stream:
                # A redirect would be followed with a GET, or with a stream that is used up.
                reply = self._session.put(
                    f"{self._url}/{key}", stream, timeout=network.TIMEOUT, allow_redirects=False
                )
            reply.raise_for_status()
            if reply.is_redirect:
                raise WheelyardError(f"it redirects to {reply.headers['Location']}")

        network.retried("the upload", attempt)


class ReleaseAssets:
    """The assets of one GitHub release."""

    def __init__(self, repository: str, tag: str, token: str, notes: str) -> None:
        self._name = repository
        self._tag = tag
        self._token = token
        # A prerelease never becomes the repository's latest release.
        self._new_release = {"body": notes, "draft": False, "prerelease": True}

    def download(self, key: str, file: Path) -> bool:
        repository = github.Repository(self._name, to_upload=False, token=self._token)

        def attempt() -> bool:
            asset = repository.public_assets(self._tag).get(key)
            if asset:
                repository.download(asset, file)
            return asset is not None

        return github.with_retries(f"reading {key}", attempt)

    def upload(self, key: str, file: Path) -> None:
        repository = github.Repository(self._name, to_upload=True, token=self._token)

        def attempt() -> None:
            release = repository.release(self._tag) or repository.call(
                "POST", "releases", tag_name=self._tag, **self._new_release
            )
            # An asset cannot be replaced. Until the new one is there, readers find none.
            if old := repository.assets(release).get(key):
                repository.delete(old)
            repository.upload(release, file, key)

        github.with_retries(f"saving {key}", attempt)
