"""Checks a whole release against an index before the first byte, as no upload can be undone."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from wheelyard._config.tables.publish import Publish
from wheelyard._publish import listing
from wheelyard._publish.index import Index
from wheelyard._publish.listing import Listed
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError, bullets
from wheelyard._wheel.wheelhouse import Artifact

_FILE_LIMIT, _QUOTA, _OPEN_FOR = 100 << 20, 10 << 30, timedelta(days=14)
_WARN_AT = 3  # Releases of this size that still fit.


def pending(
    context: Context, index: Index, artifacts: Sequence[Artifact], settings: Publish
) -> list[Artifact]:
    """Return the files that the index lacks, if it would take every one of them."""
    projects = collections.defaultdict(list)
    for artifact in artifacts:
        projects[listing.project_of(artifact.file)].append(artifact)
    problems, there = [], set[str]()
    for project, own in projects.items():
        listed = listing.files_of(index, project)
        there |= listed.keys()
        for artifact in (one for one in own if one.file in listed):
            if listing.sha256_of(context, index, listed[artifact.file]) == artifact.sha256:
                console.detail(f"{index.name} already has {artifact.file}")
            else:
                problems.append(
                    f"It already has {artifact.file}, with other contents. Raise the version: a"
                    " file name can be used only once."
                )
        new = [one for one in own if one.file not in listed]
        problems += _objections(index, settings, listed, new) if new else ()
    if problems:
        cause = f"{index.name} would refuse this release. Nothing was uploaded."
        raise WheelyardError(cause + bullets(problems))
    return [artifact for artifact in artifacts if artifact.file not in there]


def _objections(
    index: Index, settings: Publish, listed: Mapping[str, Listed], new: Sequence[Artifact]
) -> Iterator[str]:
    strict = index.has_pypi_rules
    limit = settings.file_limit or (_FILE_LIMIT if strict else None)
    quota = settings.quota or (_QUOTA if strict else None)
    for one in new:
        yield from (f"{one.file}: {refusal}" for refusal in one.refusals if strict)
        if limit and one.size > limit:
            yield (
                f"{one.file} is {one.size:,} bytes, and it takes {limit:,}. If your limit was"
                " raised, set publish.file-limit."
            )
    used, more = sum(one.size for one in listed.values()), sum(one.size for one in new)
    if quota and used + more > quota:
        yield (
            f"The project has {used:,} bytes, and {more:,} more would pass its quota of {quota:,}."
            " Delete old releases; or if the quota was raised, set publish.quota."
        )
    elif quota and (left := (quota - used - more) // more) <= _WARN_AT:
        console.warn(f"after this release, the quota on {index.name} has room for {left} more")
    versions = {listing.version_of(one.file) for one in new}
    dates = [
        o.uploaded
        for name, o in listed.items()
        if o.uploaded and listing.version_of(name) in versions
    ]
    if strict and dates and datetime.now(UTC) - min(dates) > _OPEN_FOR:
        yield f"This version is older than {_OPEN_FOR.days} days and takes no new file. Raise it."
