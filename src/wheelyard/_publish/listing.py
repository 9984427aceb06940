"""Reads what an index lists for a project, in the JSON or the HTML form of the simple API."""

import html.parser
import re
import urllib.parse
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import requests
from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._publish.index import Index
from wheelyard._util import files, network
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError

_JSON = "application/vnd.pypi.simple.v1+json"
_HEADERS = {"Accept": f"{_JSON}, text/html;q=0.5", "Cache-Control": "max-age=0"}


@dataclass(frozen=True)
class Listed:
    """One file on an index. Some indexes give no SHA-256, and the HTML form has no size or date."""

    url: str
    sha256: str | None
    size: int = 0
    uploaded: datetime | None = None


class _Links(html.parser.HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.found.append(link)


def files_of(index: Index, project: str) -> dict[str, Listed]:
    """Return a project's files by name. A project that the index does not know has none."""
    for listing in index.listings():
        url = f"{listing}{project}/"
        try:
            if (reply := _fetch(index, url)) is not None:
                return _parse(reply)
        except (requests.RequestException, ValueError, LookupError, TypeError) as error:
            raise WheelyardError(
                f"Cannot read the index's listing at {url}: {error}",
                "check the index's address, your credentials and the network.",
            ) from None
    return {}


def sha256_of(context: Context, index: Index, listed: Listed) -> str:
    """Return a listed file's hash. If the index gives none, the file is downloaded."""
    if listed.sha256:
        return listed.sha256.lower()
    with context.scratch() as scratch:
        download(index, listed, scratch / "file")
        return files.sha256(scratch / "file")


def project_of(file: str) -> str:
    """Return the name under which a wheel or an sdist is listed."""
    return canonicalize_name(
        file.partition("-")[0] if file.endswith(".whl") else file.rpartition("-")[0]
    )


def version_of(file: str) -> str:
    """Return the version in a wheel's, an sdist's or a tool archive's name."""
    found = re.search(r"-(\d[^-]*?)(-|\.tar\.gz$|\.zip$)", file)
    return canonicalize_version(found[1]) if found else ""


def download(index: Index, listed: Listed, file: Path) -> None:
    """Save one listed file."""
    try:
        with _session(index, listed.url) as session:
            network.download(listed.url, file, session)
    except requests.RequestException as error:
        raise WheelyardError(f"Cannot download {listed.url}: {error}") from None


def _session(index: Index, url: str) -> requests.Session:
    """Credentials go only to the private index that they are for."""
    session = requests.Session()
    session.verify, session.cert = index.ca_cert or True, index.client_cert
    same = urllib.parse.urlsplit(url)[:2] == urllib.parse.urlsplit(index.url)[:2]
    if same and index.username and index.password and not index.is_public:
        session.auth = (index.username, index.password)
    return session


def _fetch(index: Index, url: str) -> requests.Response | None:
    def attempt() -> requests.Response | None:
        with _session(index, url) as session:
            address = url
            for _ in range(5):
                reply = session.get(
                    address,
                    headers=_HEADERS,
                    timeout=network.TIMEOUT,
                    verify=session.verify,
                    allow_redirects=False,
                )
                if reply.status_code == 404:
                    return None
                if not reply.is_redirect:
                    reply.raise_for_status()
                    return reply
                address = urllib.parse.urljoin(address, reply.headers["Location"])
                # Private indexes send unknown names on to PyPI, whose files are not theirs.
                if urllib.parse.urlsplit(address)[:2] != urllib.parse.urlsplit(url)[:2]:
                    return None
        raise requests.TooManyRedirects(url)

    return network.retried("reading the listing", attempt)


def _parse(reply: requests.Response) -> dict[str, Listed]:
    if "json" in reply.headers.get("Content-Type", ""):
        return {
            one["filename"]: Listed(
                urllib.parse.urljoin(reply.url, one["url"]),
                one["hashes"].get("sha256"),
                int(one.get("size") or 0),
                datetime.fromisoformat(when).replace(tzinfo=UTC)
                if (when := one.get("upload-time"))
                else None,
            )
            for one in reply.json()["files"]
        }
    links = _Links()
    links.feed(reply.text)
    found = {}
    for link in links.found:
        url, fragment = urllib.parse.urldefrag(urllib.parse.urljoin(reply.url, link))
        name = urllib.parse.unquote(urllib.parse.urlsplit(url).path.rpartition("/")[2])
        found[name] = Listed(url, fragment[7:] if fragment.startswith("sha256=") else None)
    return found
