"""Finds and reads what an index lists for a project."""

import functools
import urllib.parse
from http import HTTPStatus
from pathlib import Path

import requests
from requests.auth import HTTPBasicAuth

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import simple_api
from wheelyard._publish.index import Index, is_public_host
from wheelyard._publish.simple_api import Listed
from wheelyard._remote import network
from wheelyard._remote.published import HttpFile

_HEADERS = {**simple_api.ACCEPT, "Cache-Control": "max-age=0"}
_MOST_REDIRECTS = 8
_DENIED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_FIX = "check the index's address, your credentials and the network, or set publish.listings."


def files_of(index: Index, project: str) -> dict[str, Listed] | None:
    """Return a project's files by name, or None if the index has no listing that can be found.

    An empty result lets any name be uploaded, so it takes proof that a listing is there. For
    the project `demo`, each address of ``index.listings()`` is judged so:

        simple/demo/ answers          simple/ answers       Result
        a page with files             -                     those files
        an empty page                 -                     {}, unless another address lists files
        404                           a listing             the same
        404                           404                   None: the address may be mistyped
        a redirect to another host    a listing             {}: that host's files are not this one's
        401, 403 or a sign-in page    -                     an error
    """
    problems = []
    is_new = False
    for root in index.listings():
        url = f"{root}{project}/"
        reply = _get(index, url, leave_origin=False)
        if reply.is_redirect:
            # Private indexes send unknown names on to PyPI or a mirror, whose files are not theirs.
            # An index that has moved sends its front page on too.
            if _has_front_page(index, root, leave_origin=False):
                return {}
            reply = _get(index, url)
        if reply.is_redirect:  # To PyPI.
            return {}
        if reply.ok:
            if found := simple_api.parse(reply):
                return found
            if _is_page_of(url, reply) and simple_api.is_empty(reply):
                is_new = True  # Unless another of the addresses lists files.
            else:
                problems.append(f"{url} answers with another kind of page, such as a sign-in page")
        elif reply.status_code in _DENIED:
            # The project may well have files that these credentials cannot see.
            problems.append(f"{url} answers {reply.status_code} {reply.reason}")
        elif reply.status_code == HTTPStatus.NOT_FOUND:
            # A mistyped address is not found either. PyPI's front page is too large to ask for.
            is_new = is_new or index.is_public or _has_front_page(index, root)
    if is_new:
        return {}
    if problems:
        raise WheelyardError(f"Cannot read the index's listing: {problems[0]}.", _FIX)
    return None


def has_page(index: Index, project: str) -> bool:
    """Say whether the index knows a project, even one with no file yet."""
    return any(_get(index, f"{root}{project}/").ok for root in index.listings())


def sha256_of(context: Context, index: Index, listed: Listed) -> str:
    """Return a listed file's hash. If the index gives none, the file is downloaded."""
    if listed.sha256:
        return listed.sha256.lower()
    with context.scratch() as scratch:
        download(index, listed, scratch / "file")
        return files.sha256(scratch / "file")


def download(index: Index, listed: Listed, file: Path) -> None:
    """Save one listed file. requests drops the credentials if a redirect leaves the host."""
    try:
        with _session(index, listed.url) as session:
            network.download(listed.url, file, session)
    except requests.RequestException as error:
        raise WheelyardError(f"Cannot download {listed.url}: {error}") from None


def open_file(index: Index, listed: Listed) -> HttpFile:
    """Open one listed file, to read parts of it."""
    return HttpFile(listed.url, listed.size, functools.partial(_session, index))


def _origin(url: str) -> tuple[str, str]:
    parts = urllib.parse.urlsplit(url)
    return parts.scheme, parts.netloc


def _has_front_page(index: Index, root: str, *, leave_origin: bool = True) -> bool:
    reply = _get(index, root, leave_origin=leave_origin)
    is_there = reply.status_code == HTTPStatus.OK and _is_page_of(root, reply)
    return is_there and simple_api.parse(reply) is not None


def _is_page_of(url: str, reply: requests.Response) -> bool:
    """Say whether redirects led to the page that was asked for, and not to one such as `/login`."""

    def last_folder(address: str) -> str:
        path = urllib.parse.urlsplit(address).path.removesuffix("index.html")
        return path.rstrip("/").rpartition("/")[2]

    return last_folder(reply.url) == last_folder(url)


def _session(index: Index, url: str) -> requests.Session:
    """Credentials go only to the private index that they are for, or to its HTTPS twin."""
    session = network.session()
    session.verify = index.ca_cert or True
    session.cert = index.client_cert
    is_elsewhere = session.should_strip_auth(index.url, url)  # type: ignore[no-untyped-call]
    if index.username and index.password and not (is_elsewhere or index.is_public):
        # As text, requests would send them in Latin-1, and fail on any other character.
        session.auth = HTTPBasicAuth(index.username.encode(), index.password.encode())
    return session


def _get(index: Index, url: str, *, leave_origin: bool = True) -> requests.Response:
    """Follow redirects, and return the first that leads where it may not."""

    def attempt() -> requests.Response:
        address = url
        for _ in range(_MOST_REDIRECTS):
            with _session(index, address) as session:
                reply = session.get(
                    address, headers=_HEADERS, timeout=network.TIMEOUT, allow_redirects=False
                )
            if network.is_transient_status(reply.status_code):
                reply.raise_for_status()
            if not reply.is_redirect:
                return reply
            address = urllib.parse.urljoin(address, reply.headers["Location"])
            leaves = _origin(address) != _origin(url)
            if leaves and (is_public_host(address) or not leave_origin):
                return reply
        raise requests.TooManyRedirects("too many redirects")

    try:
        return network.retried("reading the listing", attempt)
    except (requests.RequestException, ValueError) as error:
        raise WheelyardError(f"Cannot read the index's listing at {url}: {error}", _FIX) from None
