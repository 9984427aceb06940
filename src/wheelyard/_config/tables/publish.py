"""The keys of ``[tool.wheelyard.publish]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.values import matching

DESTINATION = r"testpypi|pypi|github|local|https?://[^\s/]+\S*"
_destination = matching(DESTINATION, "testpypi, pypi, github, local or an upload URL")


@dataclass(frozen=True)
class GitHub:
    """What `publish -- github` makes."""

    repository: str | None = setting(
        None, "Unset: `GITHUB_REPOSITORY`.", matching(r"[\w-]+/[\w.-]+", 'like "owner/name"')
    )
    notes: str | None = setting(None, "A Markdown file with the release's notes.", values.inside)
    prerelease: bool | None = setting(None, "Unset: for a nightly, a trial or such a version.")
    latest: bool | None = setting(None, "Mark it as the latest. Unset: unless it is a prerelease.")
    keep: int = setting(7, "How many nightlies stay.", values.positive)


@dataclass(frozen=True)
class Publish:
    """What is uploaded, and what the index allows."""

    sdist: bool = setting(False, "Also build an sdist, prove it, and upload it last.")
    to: tuple[str, ...] = setting(("pypi",), "Where the workflow sends a tag.", _destination)
    nightly_to: tuple[str, ...] = setting((), "Where it sends nightlies.", _destination)
    branch: str = setting(
        "main",
        "The default branch, whose pushes fill its caches.",
        matching(r"[\w./-]+", "a branch"),
    )
    listings: Mapping[str, str] = setting(
        dict, "For an index's name or upload URL, its listing's URL.", _destination
    )
    file_limit: int | None = setting(None, "Unset: 100 MiB on PyPI, else none.", values.size)
    quota: int | None = setting(
        None, "For all files. Unset: 10 GiB on PyPI, else none.", values.size
    )
    attestations: bool | None = setting(
        None, "Sign PEP 740 attestations. Unset: with trusted publishing to PyPI or TestPyPI."
    )
    timeout: int = setting(1800, "Seconds that one try at an upload may take.", values.positive)
    patience: int = setting(
        120, "Seconds of pauses after passing faults, before giving up.", values.positive
    )
    github: GitHub = setting(GitHub, "")
