"""Parses a page of the simple API, in its JSON or its HTML form."""

import html.parser
import urllib.parse
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import requests

JSON = "application/vnd.pypi.simple.v1+json"
ACCEPT = {"Accept": f"{JSON}, text/html;q=0.5"}
_DISTRIBUTIONS = (".whl", ".tar.gz", ".zip")


@dataclass(frozen=True)
class Listed:
    """One file on an index. Some indexes give no SHA-256, and the HTML form has no size or date."""

    url: str
    sha256: str | None
    size: int = 0
    uploaded: datetime | None = None
    is_yanked: bool = False


class _Page(html.parser.HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.yanked: set[str] = set()
        self.is_interactive = False
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.links.append(link)
            if "data-yanked" in dict(attrs):
                self.yanked.add(link)
        self.is_interactive |= tag in ("form", "input", "script")


def parse(reply: requests.Response) -> dict[str, Listed] | None:
    """Return a page's files by name, or None if it is something else, such as a sign-in page."""
    try:
        if "json" in reply.headers.get("Content-Type", ""):
            return _from_json(reply.url, reply.json())
        return parse_html(reply.url, reply.text)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def is_empty(reply: requests.Response) -> bool:
    """Say whether a project's page lists nothing. One with links elsewhere is some other page."""
    if parse(reply) != {}:
        return False
    is_json = "json" in reply.headers.get("Content-Type", "")
    # A web server's own list of an empty folder links to the folder above.
    return is_json or set(_Page(reply.text).links) <= {"..", "../"}


def _from_json(base: str, document: Any) -> dict[str, Listed]:
    if "projects" in document:  # The page of all projects.
        return {}
    found = {}
    for file in document["files"]:
        time = file.get("upload-time")
        found[file["filename"]] = Listed(
            urllib.parse.urljoin(base, file["url"]),
            file["hashes"].get("sha256"),
            int(file.get("size") or 0),
            datetime.fromisoformat(time).replace(tzinfo=UTC) if time else None,
            bool(file.get("yanked")),  # It may be a reason.
        )
    return found


def parse_html(base: str, text: str) -> dict[str, Listed] | None:
    """Do as ``parse`` does, for the text of the page at ``base``."""
    page = _Page(text)
    found = {}
    for link in page.links:
        url, fragment = urllib.parse.urldefrag(urllib.parse.urljoin(base, link))
        name = urllib.parse.unquote(urllib.parse.urlsplit(url).path.rpartition("/")[2])
        algorithm, _, digest = fragment.partition("=")
        if name.endswith(_DISTRIBUTIONS):
            sha256 = digest if algorithm == "sha256" else None
            found[name] = Listed(url, sha256, is_yanked=link in page.yanked)
    return None if page.is_interactive and not found else found
