"""The keys of ``[tool.wheelyard.publish]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.values import matching

_URL = r"https?://[^\s/{}]+[^\s{}]*"
DESTINATION = (
    rf"testpypi|pypi|github|github-pages|local|{_URL}"
    r"|s3://[\w.-]+(/[\w-][\w.-]*)*/?|folder:[^{}\r\n]+"
)
DESTINATIONS_IN_WORDS = (
    "testpypi, pypi, github, github-pages, local, an upload URL, s3://BUCKET/PREFIX or folder:PATH"
)
_destination = matching(DESTINATION, DESTINATIONS_IN_WORDS)
_index = matching(rf"[\w.-]+|{_URL}", "an index's name or its upload URL")
_branch = matching(r"\w[\w./-]*", "a branch")


def kind_of(name: str) -> str:
    """Return `url`, `s3` or `folder` for a destination that is an address, or else its name."""
    for prefix, kind in (
        ("http://", "url"),
        ("https://", "url"),
        ("s3://", "s3"),
        ("folder:", "folder"),
    ):
        if name.startswith(prefix):
            return kind
    return name


@dataclass(frozen=True)
class GitHub:
    """The releases that `publish github` makes."""

    repository: str | None = setting(
        None,
        "The repository that holds the releases and the pages.",
        matching(r"[\w-]+/[\w.-]+", 'like "owner/name"'),
        example='"me/mycc"',
        unset="The variable `GITHUB_REPOSITORY`.",
    )
    notes: str | None = setting(
        None,
        "A Markdown file with the release's notes.",
        values.inside,
        example='"NEWS.md"',
        unset="Notes that the release has already, or else one line with the version and commit.",
    )
    prerelease: bool | None = setting(
        None,
        "Whether to mark the release as a pre-release.",
        example="true",
        unset="A nightly, a trial, a version such as `1.0rc1`, or a release that is marked so.",
    )
    latest: bool | None = setting(
        None,
        "Whether to mark the release as the repository's latest.",
        example="false",
        unset="Unless it is a pre-release, or a higher version is released already.",
    )


@dataclass(frozen=True)
class Static:
    """The static index that `publish` writes to `github-pages`, `s3://...` or `folder:...`."""

    release_assets: bool = setting(
        False,
        "Keep the wheels in GitHub releases, and only the pages in the bucket or folder."
        " `github-pages` always does.",
        example="true",
    )
    branch: str = setting(
        "gh-pages", "The branch that GitHub Pages serves.", _branch, example='"pages"'
    )
    path: str = setting(
        "simple",
        "The index's folder in that branch.",
        matching(r"[A-Za-z0-9][\w.-]*(/[A-Za-z0-9][\w.-]*)*", 'a folder, such as "simple"'),
        example='"whl/nightly"',
    )
    endpoint: str | None = setting(
        None,
        "The address of an S3-compatible service.",
        matching(_URL, "a URL"),
        example='"https://s3.example.org"',
        unset="`AWS_ENDPOINT_URL`, or else Amazon S3.",
    )
    region: str | None = setting(
        None,
        "The bucket's region.",
        matching(r"[A-Za-z0-9-]+", "a region"),
        example='"eu-west-1"',
        unset="`AWS_DEFAULT_REGION`, or the region of your AWS profile.",
    )
    folder_pages: bool | None = setting(
        None,
        "Also store each page under its folder's name, such as `mycc/`, so that pip can read the"
        " bucket with no website or CDN in front of it. Not every service can hold such an object.",
        example="true",
        unset="Only on Amazon S3.",
    )


@dataclass(frozen=True)
class Publish:
    """What is uploaded, where it goes, and what the index allows."""

    sdist: bool = setting(
        False,
        "Also build an sdist, check that a wheel builds from it, and upload it last.",
        example="true",
    )
    to: tuple[str, ...] = setting(
        ("pypi",),
        f"Where the workflow sends a release: {DESTINATIONS_IN_WORDS}. An override can give a"
        " variant its own.",
        _destination,
        example='["pypi", "github"]',
    )
    nightly_to: tuple[str, ...] = setting(
        (),
        "Where the workflow sends nightlies.",
        _destination,
        example='["github-pages"]',
        unset="The workflow builds no nightlies.",
    )
    nightly_tag: str = setting(
        "nightly",
        "The tag of the rolling GitHub release for nightlies. A variant's is `TAG-VARIANT`.",
        matching(r"[A-Za-z][\w-]*([./][\w-]+)*", "a tag's name that starts with a letter"),
        example='"dev-wheels"',
    )
    nightly_keep: int = setting(
        7,
        "How many nightlies of each variant to keep, in a static index or a GitHub release.",
        values.positive,
        example="30",
    )
    nightly_keep_days: int | None = setting(
        None,
        "Also remove nightlies whose commit is more than this many days old. The newest stays.",
        values.positive,
        example="14",
        unset="Only the count matters.",
    )
    branch: str = setting(
        "main",
        "The repository's default branch. Pushes to it fill the workflow's caches.",
        matching(r"[\w./-]+", "a branch"),
        example='"master"',
    )
    listings: Mapping[str, str] = setting(
        dict,
        "Where an index lists its files (what pip takes as `--index-url`), by the index's name or"
        " upload URL.",
        _index,
        example='{ "https://upload.example.org/" = "https://packages.example.org/simple/" }',
        unset="The listing is looked for near the upload URL.",
    )
    require_listing: bool = setting(
        True,
        "Refuse to upload to an index whose listing cannot be found. With `false`, such uploads are"
        " not checked, and the index may replace a released file.",
        example="false",
    )
    file_limit: int | None = setting(
        None,
        "The largest file that the index takes.",
        values.size,
        example='"200MiB"',
        unset="100 MiB on PyPI and TestPyPI, and no limit elsewhere.",
    )
    quota: int | None = setting(
        None,
        "The total size that the index allows for all of the project's files.",
        values.size,
        example='"50GiB"',
        unset="10 GiB on PyPI and TestPyPI, and no limit elsewhere.",
    )
    attestations: bool | None = setting(
        None,
        "Whether to sign PEP 740 attestations. They need trusted publishing.",
        example="false",
        unset="Only with trusted publishing to PyPI or TestPyPI.",
    )
    timeout: int = setting(
        1800,
        "How long one attempt at an upload may take, in seconds.",
        values.positive,
        example="600",
    )
    patience: int = setting(
        120,
        "How long to keep retrying after a transient error, and to wait for an upload to be"
        " listed, in seconds.",
        values.positive,
        example="600",
    )
    github: GitHub = setting(GitHub, "")
    static: Static = setting(Static, "")

    def uses_github(self, name: str) -> bool:
        """Say whether publishing to a destination writes to GitHub releases."""
        if kind_of(name) in ("s3", "folder"):
            return self.static.release_assets
        return name in ("github", "github-pages")
