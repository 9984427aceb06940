"""Checks a whole release against an index before the first byte, as no upload can be undone."""

import collections
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from wheelyard._config.tables.publish import Publish
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._publish import listing, sdist
from wheelyard._publish.index import Index
from wheelyard._publish.simple_api import Listed
from wheelyard._release.wheelhouse import Artifact
from wheelyard._wheel import quota
from wheelyard._wheel.filenames import project_of, version_of

_PYPI_FILE_LIMIT = 100 << 20
_PYPI_OPEN_FOR = timedelta(days=14)  # After that, a version takes no new file.
_WARN_AT = 3  # Releases of this size that still fit in the quota.


@dataclass(frozen=True)
class Upload:
    """A file to send, with the settings and the commit that it was built with."""

    artifact: Artifact
    path: Path
    settings: Publish
    commit: str | None


def pending(context: Context, index: Index, uploads: Sequence[Upload]) -> list[Upload]:
    """Return the files that the index lacks, if it would take every one of them."""
    projects = collections.defaultdict(list)
    for upload in uploads:
        projects[project_of(upload.path.name)].append(upload)
    problems = []
    present: set[str] = set()
    sizes = {upload.path.name: upload.artifact.size for upload in uploads}
    used = {}
    for project, own in projects.items():
        listed = listing.files_of(index, project)
        if listed is None:
            _without_listing(index, project, own)
            listed = {}
        present |= listed.keys()
        used[project] = sum(file.size for name, file in listed.items() if name not in sizes)
        new = []
        for upload in own:
            name = upload.path.name
            if name not in listed:
                new.append(upload)
            elif listing.sha256_of(context, index, listed[name]) == upload.artifact.sha256:
                console.detail(f"{index.name} already has {name}")
            else:
                problems.append(
                    f"It already has {name}, with other contents. Raise the version: a file name"
                    " can be used only once."
                )
        if new:
            problems += _file_objections(index, new)
            problems += _project_objections(index, listed, new)
    if index.publisher and len(projects) > 1:
        problems += _unknown_projects(index, projects)
    if problems:
        cause = f"{index.name} would refuse this release. Nothing was uploaded."
        raise WheelyardError(cause + bullets(problems))
    if uploads:
        console.detail(quota.describe(sizes, _quota_of(index, uploads[0].settings), used))
    return [upload for upload in uploads if upload.path.name not in present]


def _unknown_projects(index: Index, projects: Iterable[str]) -> Iterator[str]:
    """Find the names that would stop a release halfway.

    A trusted publisher's token can create no project. The exchange for it has created one, if a
    publisher was pending, and PyPI allows only one of those at a time for a workflow.
    """
    for project in projects:
        if not listing.has_page(index, project):
            yield (
                f"It has no project {project}, and this job cannot create one. Add a pending"
                " publisher for that name, and run the job again: once for each new name."
            )


def _quota_of(index: Index, settings: Publish) -> int | None:
    return settings.quota or (quota.OF_PYPI if index.has_pypi_rules else None)


def _without_listing(index: Index, project: str, uploads: Sequence[Upload]) -> None:
    """Refuse to upload with no listing, since some indexes silently replace a released file."""
    cause = f"No listing of {project} was found at {' or '.join(index.listings())}"
    if any(upload.settings.require_listing for upload in uploads):
        raise WheelyardError(
            f"{cause}, so an upload might replace a released file. Nothing was uploaded.",
            f'set publish.listings."{index.name}" to the URL that pip takes as --index-url. If the'
            " index has none until its first upload, set publish.require-listing = false for that.",
        )
    console.warn(
        f"{cause}. With publish.require-listing = false the checks are off: a released file may be"
        " replaced, and a lost upload may go unnoticed"
    )


def _file_objections(index: Index, new: Sequence[Upload]) -> Iterator[str]:
    for upload in new:
        artifact = upload.artifact
        limit = upload.settings.file_limit
        if index.has_pypi_rules:
            limit = limit or _PYPI_FILE_LIMIT
            is_sdist = artifact.kind == "sdist"
            # The audit has recorded a wheel's.
            refusals = sdist.refusals(upload.path) if is_sdist else artifact.refusals
            for refusal in refusals:
                yield f"{artifact.file}: {refusal}"
        if limit and artifact.size > limit:
            yield (
                f"{artifact.file} is {artifact.size:,} bytes, and it takes {limit:,}. If your limit"
                " was raised, set publish.file-limit."
            )


def _project_objections(
    index: Index, listed: Mapping[str, Listed], new: Sequence[Upload]
) -> Iterator[str]:
    allowed = _quota_of(index, new[0].settings)
    used = sum(file.size for file in listed.values())
    more = sum(upload.artifact.size for upload in new)
    if allowed and used + more > allowed:
        yield (
            f"The project has {used:,} bytes, and {more:,} more would pass its quota of"
            f" {allowed:,}. Delete old releases; or if the quota was raised, set publish.quota."
        )
    elif allowed and (left := (allowed - used - more) // more) <= _WARN_AT:
        console.warn(f"after this release, {left} more of its size fit the quota on {index.name}")
    versions = {version_of(upload.path.name) for upload in new}
    same_version = [file for name, file in listed.items() if version_of(name) in versions]
    dates = [file.uploaded for file in same_version if file.uploaded]
    if index.has_pypi_rules and dates and datetime.now(UTC) - min(dates) > _PYPI_OPEN_FOR:
        days = _PYPI_OPEN_FOR.days
        yield f"This version is older than {days} days and takes no new file. Raise it."
