"""The part of GitHub's REST API that releases need."""

import os
import time
import urllib.parse
from collections.abc import Callable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import requests

from wheelyard._core import console, files, secrets
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._remote import network
from wheelyard._remote.published import HttpFile

T = TypeVar("T")
Json = dict[str, Any]
_SERVER = "https://github.com"
_API = "https://api.github.com"
_SHOWN_REPLY_CHARS = 300
_RATE_LIMIT_SECONDS = 60  # What GitHub asks for if it names no time.
_LONGEST_WAIT_SECONDS = 600
_FIX = "check the repository and that the token has `contents: write`, then run this again."
_NOT_READABLE = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class Repository:
    """One repository's releases. A call that fails raises requests' own errors."""

    def __init__(self, name: str | None, *, to_upload: bool, token: str = "") -> None:
        name = name or os.environ.get("GITHUB_REPOSITORY")
        if not name:
            raise UsageError("No GitHub repository is named.", "set publish.github.repository.")
        token = token or os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or ""
        token = token.strip()
        if to_upload and not token:
            fix = "set GITHUB_TOKEN to a token with `contents: write`."
            raise WheelyardError(f"There are no credentials for {name} on GitHub.", fix)
        secrets.remember(token)
        self.name = name
        self.token = token
        # On GitHub Enterprise, Actions sets these two.
        server = os.environ.get("GITHUB_SERVER_URL") or _SERVER
        api = os.environ.get("GITHUB_API_URL") or _API
        self.url = f"{server.rstrip('/')}/{name}"
        self._base = f"{api.rstrip('/')}/repos/{name}"
        self._session = network.session()
        self._session.headers["Accept"] = "application/vnd.github+json"
        if token:
            self._session.auth = network.bearer(token)

    def call(self, method: str, path: str, **fields: object) -> Any:
        reply = self._send(method, f"{self._base}/{path}", json=fields or None)
        return reply.json() if reply.content else None

    def releases(self) -> Iterator[Json]:
        return self._pages("releases")

    def release(self, tag: str) -> Json | None:
        """Return a tag's release. Drafts are found only in the list."""
        if found := self._unless_missing("GET", f"releases/tags/{urllib.parse.quote(tag)}"):
            return found
        drafts = [release for release in self.releases() if release["tag_name"] == tag]
        return min(drafts, key=lambda release: release["id"], default=None)

    def makes_releases_immutable(self) -> bool:
        """Say whether a release would take no more files once it is published.

        Only an admin may read that setting, and a workflow's token is none. The last release then
        shows how it stood.
        """
        try:
            return bool(self.call("GET", "immutable-releases")["enabled"])
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else None
            if status not in _NOT_READABLE:
                raise
        last = next((release for release in self.releases() if not release["draft"]), {})
        return bool(last.get("immutable"))

    def commit_of(self, tag: str) -> str | None:
        """Return the commit that a tag names, if the tag exists."""
        found = self._unless_missing("GET", f"git/ref/tags/{urllib.parse.quote(tag)}")
        while found and found["object"]["type"] == "tag":  # An annotated tag.
            found = self.call("GET", f"git/tags/{found['object']['sha']}")
        return found["object"]["sha"] if found else None

    def assets(self, release: Json) -> dict[str, Json]:
        return {asset["name"]: asset for asset in self._pages(f"releases/{release['id']}/assets")}

    def public_assets(self, tag: str) -> dict[str, Json]:
        """Return the assets that users can see: whole ones, of a release that is no draft."""
        release = self.release(tag)
        assets = self.assets(release) if release and not release["draft"] else {}
        return {name: asset for name, asset in assets.items() if asset["state"] == "uploaded"}

    def upload(self, release: Json, file: Path, name: str) -> Json:
        url = release["upload_url"].partition("{")[0]  # It is a template, ending in {?name,label}.
        headers = {"Content-Type": "application/octet-stream"}
        with file.open("rb") as stream:
            reply = self._send("POST", url, params={"name": name}, data=stream, headers=headers)
        asset: Json = reply.json()
        return asset

    def delete(self, asset: Json) -> None:
        """Delete an asset, unless another publisher already has."""
        self._unless_missing("DELETE", f"releases/assets/{asset['id']}")

    def asset_url(self, tag: str, name: str) -> str:
        """Return where anyone can download an asset of a public repository."""
        return f"{self.url}/releases/download/{urllib.parse.quote(f'{tag}/{name}')}"

    def download(self, asset: Json, file: Path) -> None:
        """Save an asset. The caller's ``with_retries`` repeats it, and heeds a rate limit."""
        url = self._content_url(asset)
        with self._content_session(url) as session:
            # requests drops the token when a redirect leads to another host.
            network.download(url, file, session, retry_seconds=0)

    def open(self, asset: Json) -> HttpFile:
        """Open an asset, to read parts of it."""
        url = self._content_url(asset)
        return HttpFile(url, asset.get("size"), self._content_session, with_retries)

    def _content_url(self, asset: Json) -> str:
        """Return the address of an asset's bytes, in a private repository too."""
        return f"{self._base}/releases/assets/{asset['id']}"

    def _content_session(self, url: str) -> requests.Session:
        """Return a session for an asset. Only the API gets the token, and not where it leads."""
        session = network.session()
        session.headers["Accept"] = "application/octet-stream"
        if url.startswith(f"{self._base}/"):
            session.auth = self._session.auth
        return session

    def sha256(self, context: Context, asset: Json) -> str:
        """Return an asset's hash. Older assets have none listed, and are downloaded."""
        if (asset.get("digest") or "").startswith("sha256:"):
            return str(asset["digest"]).removeprefix("sha256:")
        with context.scratch() as scratch:
            self.download(asset, scratch / "asset")
            return files.sha256(scratch / "asset")

    def _unless_missing(self, method: str, path: str) -> Json | None:
        try:
            found: Json | None = self.call(method, path)
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code != HTTPStatus.NOT_FOUND:
                raise
            return None
        return found

    def _pages(self, path: str) -> Iterator[Json]:
        url: str | None = f"{self._base}/{path}?per_page=100"
        while url:
            reply = self._send("GET", url)
            yield from reply.json()
            url = reply.links.get("next", {}).get("url")

    def _send(self, method: str, url: str, **options: Any) -> requests.Response:
        reply = self._session.request(method, url, timeout=network.TIMEOUT, **options)
        reply.raise_for_status()
        return reply


def _is_race(error: Exception) -> bool:
    """Say whether another publisher took a name, removed an asset or published, a moment before."""
    if not isinstance(error, requests.HTTPError) or error.response is None:
        return False
    reply = error.response
    if reply.status_code == HTTPStatus.NOT_FOUND:
        return "/assets" in reply.url
    is_taken = "already_exists" in reply.text or "immutable release" in reply.text
    return reply.status_code == HTTPStatus.UNPROCESSABLE_ENTITY and is_taken


def _rate_limit_seconds(error: Exception) -> float | None:
    """Return how long GitHub asks to be left alone, if that is what the error means.

    It may answer 403 for this, as for a missing permission. A secondary limit may show only in
    the message.
    """
    reply = getattr(error, "response", None)
    if reply is None:
        return None
    if (asked := reply.headers.get("Retry-After", "")).isdecimal():
        return max(int(asked), 1)
    reset = reply.headers.get("X-RateLimit-Reset", "")
    if reply.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 1)
    return _RATE_LIMIT_SECONDS if "rate limit" in reply.text.lower() else None


def _is_transient(error: Exception) -> bool:
    """Say whether a short pause may help. Asking again under a rate limit risks a ban."""
    if _rate_limit_seconds(error):
        return False
    return _is_race(error) or network.is_transient(error)


def _outlasting_rate_limits(what: str, action: Callable[[], T], retry_seconds: float) -> T:
    waited = 0.0
    while True:
        try:
            return network.retried(what, action, _is_transient, retry_seconds)
        except requests.RequestException as error:
            seconds = _rate_limit_seconds(error)
            if seconds is None:
                raise
            waited += seconds
            if waited > max(retry_seconds, _LONGEST_WAIT_SECONDS):
                fix = f"run this again in {seconds:.0f} seconds. A token has a higher limit."
                raise WheelyardError(f"GitHub's rate limit stopped {what}.", fix) from None
        console.detail(f"GitHub's rate limit is reached; trying again in {seconds:.0f} s")
        time.sleep(seconds)


def with_retries(
    what: str,
    action: Callable[[], T],
    retry_seconds: float = network.RETRY_SECONDS,
    fix: str = _FIX,
) -> T:
    """Repeat an action that can be repeated whole, and explain an error that lasts."""
    try:
        return _outlasting_rate_limits(what, action, retry_seconds)
    except requests.RequestException as error:
        said = ""
        if error.response is not None:
            said = f" {console.printable(error.response.text[:_SHOWN_REPLY_CHARS])}"
        raise WheelyardError(f"GitHub failed while {what}: {error}.{said}", fix) from None
