"""The pages of a static index: PEP 503 HTML and PEP 691 JSON, with PEP 658 metadata."""

import html
import json
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wheelyard._publish.static_records import IndexFile, UploadRecord
from wheelyard._wheel.filenames import project_of, spelled_version

_API_VERSION = "1.1"
_MARK = "wheelyard static index"
Json = dict[str, Any]


def key_of(variant: str, project: str, form: str) -> str:
    """Return where a project's page is. With no project, it is the variant's front page."""
    return "/".join(filter(None, [variant, project, f"index.{form}"]))


def is_ours(page: bytes) -> bool:
    return _MARK.encode() in page


def listed_files(records: Sequence[UploadRecord]) -> dict[str, tuple[UploadRecord, IndexFile]]:
    """Return the files by name. If two records have one name, the first keeps it."""
    found: dict[str, tuple[UploadRecord, IndexFile]] = {}
    for record in records:
        for file in record.files:
            found.setdefault(file.name, (record, file))
    return found


def render(
    variant: str, records: Sequence[UploadRecord], emptied: Iterable[str] = ()
) -> dict[str, bytes]:
    """Return one variant's pages by their keys. The ``emptied`` projects may have no file left."""
    projects: dict[str, list[Json]] = {project: [] for project in emptied}
    for name, (record, file) in sorted(listed_files(records).items()):
        projects.setdefault(project_of(name), []).append(_entry(record, file))
    pages = {}
    # The pages are written in this order, and a companion's must not come after its wheel's.
    requiring = {record.project for record in records}
    for project in sorted(projects, key=requiring.__contains__):
        entries = projects[project]
        versions = sorted({spelled_version(entry["filename"]) for entry in entries})
        document = {"name": project, "versions": versions, "files": entries}
        pages[key_of(variant, project, "html")] = _html(project, map(_anchor, entries))
        pages[key_of(variant, project, "json")] = _json(document)
    names = sorted(project for project, entries in projects.items() if entries)
    anchors = [f'<a href="{html.escape(name)}/">{html.escape(name)}</a>' for name in names]
    pages[key_of(variant, "", "html")] = _html("Projects", anchors)
    pages[key_of(variant, "", "json")] = _json({"projects": [{"name": name} for name in names]})
    return pages


def hashes_in(page: bytes | None) -> dict[str, str]:
    """Return the hashes on a project's JSON page, by file name."""
    try:
        entries = json.loads(page or b"")["files"]
        return {entry["filename"]: entry["hashes"]["sha256"] for entry in entries}
    except (ValueError, LookupError, TypeError):
        return {}  # The next publisher writes the page anew, or refuses it as a stranger's.


def _entry(record: UploadRecord, file: IndexFile) -> Json:
    # Relative links let the index be served from any address.
    to_root = "../../" if record.variant else "../"
    entry: Json = {
        "filename": file.name,
        "url": file.url or to_root + urllib.parse.quote(file.key),
        "hashes": {"sha256": file.sha256},
        "size": file.size,
        "upload-time": record.published,
    }
    if file.requires_python:
        entry["requires-python"] = file.requires_python
    if file.metadata_sha256:
        entry["core-metadata"] = {"sha256": file.metadata_sha256}
    return entry


def _anchor(entry: Json) -> str:
    attributes = {"href": f"{entry['url']}#sha256={entry['hashes']['sha256']}"}
    # uv's `exclude-newer` drops a file with no date.
    attributes["data-upload-time"] = entry["upload-time"]
    if "requires-python" in entry:
        attributes["data-requires-python"] = entry["requires-python"]
    if "core-metadata" in entry:
        digest = f"sha256={entry['core-metadata']['sha256']}"
        attributes["data-core-metadata"] = digest
        attributes["data-dist-info-metadata"] = digest  # Its name before PEP 714.
    text = " ".join(f'{name}="{html.escape(value)}"' for name, value in attributes.items())
    return f"<a {text}>{html.escape(entry['filename'])}</a>"


def _html(title: str, anchors: Iterable[str]) -> bytes:
    lines = [
        "<!DOCTYPE html>",
        '<html><head><meta charset="utf-8">',
        f'<meta name="generator" content="{_MARK}">',
        f'<meta name="pypi:repository-version" content="{_API_VERSION}">',
        f"<title>{html.escape(title)}</title></head><body>",
        *(f"{anchor}<br>" for anchor in anchors),
        "</body></html>\n",
    ]
    return "\n".join(lines).encode()


def _json(document: Mapping[str, object]) -> bytes:
    meta = {"api-version": _API_VERSION, "_generator": _MARK}
    return json.dumps({"meta": meta, **document}, indent=1).encode()
