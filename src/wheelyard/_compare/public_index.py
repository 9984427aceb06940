"""Lists a project's files on PyPI, through the mirror that uv or pip is set up for."""

import functools
import os
import re
import urllib.parse
import urllib.request
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import IO

import requests
from packaging.utils import canonicalize_name

from wheelyard._config.load import read_toml
from wheelyard._core import secrets, tool_config
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import index, simple_api
from wheelyard._publish.simple_api import Listed
from wheelyard._remote import network
from wheelyard._remote.published import HttpFile, PublishedFile
from wheelyard._toolchain import uv_tool

_FIX = "check the network, or name a mirror with PIP_INDEX_URL or UV_DEFAULT_INDEX."


def files_of(context: Context, project: str) -> list[PublishedFile]:
    """Return a project's files, or none if there is no such project. Any doubt is an error."""
    root = _mirror(context) or index.pypi_listing()
    secrets.remember_urls(root)
    if "://" not in root:  # pip and uv take a folder's path too.
        root = Path(root).absolute().as_uri()
    url = f"{root.rstrip('/')}/{canonicalize_name(project)}/"
    if url.startswith("file:"):
        return _in_folder(url)
    return _published(_listing(url))


def _mirror(context: Context) -> str | None:
    """Return the index that takes PyPI's place for uv, or else for pip, if one does."""
    variables = uv_tool.env(context)
    if chosen := variables.get("UV_DEFAULT_INDEX") or variables.get("UV_INDEX_URL"):
        return re.sub(r"^[\w.-]+=", "", chosen)  # uv takes NAME=URL too.
    for file in uv_tool.config_files(variables):
        document = read_toml(file) if os.access(file, os.R_OK) else {}
        urls = [each.get("url") for each in document.get("index", ()) if each.get("default")]
        urls += [document.get("pip", {}).get("index-url"), document.get("index-url")]
        if url := next(filter(None, urls), None):
            return str(url)
    return tool_config.pip_settings().get("index-url")


def _listing(url: str) -> dict[str, Listed]:
    def attempt() -> requests.Response:
        with network.session() as session:
            reply = session.get(url, headers=simple_api.ACCEPT, timeout=network.TIMEOUT)
        if reply.status_code != HTTPStatus.NOT_FOUND:
            reply.raise_for_status()
        return reply

    try:
        reply = network.retried("reading the listing", attempt)
    except (requests.RequestException, ValueError) as error:
        raise WheelyardError(f"Cannot read the index's listing at {url}: {error}", _FIX) from None
    if reply.status_code == HTTPStatus.NOT_FOUND:
        return {}
    listed = simple_api.parse(reply)
    if listed is None:
        cause = f"{url} answers with another kind of page, such as a sign-in page."
        raise WheelyardError(cause, _FIX)
    return listed


def _in_folder(url: str) -> list[PublishedFile]:
    folder = _path_of(url)
    if not folder.parent.is_dir():
        raise WheelyardError(f"There is no index at {folder.parent}.", _FIX)
    if (folder / "index.html").is_file():
        page = (folder / "index.html").read_text("utf-8-sig", "replace")
        return _published(simple_api.parse_html(url, page) or {})
    return [PublishedFile.of_path(path) for path in sorted(folder.glob("*")) if path.is_file()]


def _published(listed: Mapping[str, Listed]) -> list[PublishedFile]:
    found = []
    for name, file in listed.items():
        opener = functools.partial(_open, file)
        found.append(PublishedFile(name, file.size or None, opener, file.is_yanked))
    return found


def _open(file: Listed) -> IO[bytes]:
    if not file.url.startswith("file:"):
        return HttpFile(file.url, file.size, lambda _: network.session())
    try:
        return _path_of(file.url).open("rb")
    except OSError as error:
        raise WheelyardError(f"Cannot read {file.url}: {error.strerror}") from None


def _path_of(url: str) -> Path:
    return Path(urllib.request.url2pathname(urllib.parse.urlsplit(url).path))
