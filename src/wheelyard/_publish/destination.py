"""Where a release can go. This module is cheap to import: each destination is loaded on demand."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._config.load import read_text
from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import DESTINATION, DESTINATIONS_IN_WORDS, Publish, kind_of
from wheelyard._core import secrets
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._release.wheelhouse import Artifact, TargetBuild, Wheelhouse
from wheelyard._remote.published import PublishedFile

LOCAL = "local"
GITHUB = "github"
_STATIC = ("github-pages", "s3", "folder")
Builds = Sequence[tuple[Target, TargetBuild]]


@dataclass(frozen=True)
class PublishedWheel:
    """A wheel that a destination holds. Not every destination records a hash or a commit."""

    name: str
    sha256: str | None
    commit: str | None
    save: Callable[[Path], None]


class Destination(Protocol):
    """Something that takes a release and serves it back."""

    @property
    def name(self) -> str:
        """What messages call it."""

    def has_nightly(
        self, targets: Sequence[Target], distribution: str, commit: str, version: Callable[[], str]
    ) -> bool:
        """Say whether it holds this commit's nightly for all of one variant's ``targets``."""

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        """Check the whole release, then upload what is missing. A dry run only checks."""

    def download(
        self, target: Target, target_build: TargetBuild, artifact: Artifact, file: Path
    ) -> bool:
        """Save a published file as ``file``. Return False if it holds no files of that kind."""

    def wheels_of(
        self, target: Target, distribution: str, base_version: str, version: str
    ) -> list[PublishedWheel]:
        """Return one distribution's wheels of one version of a variant, for all platforms.

        ``version`` is ``base_version`` with the variant's suffix.
        """

    def files_of(self, target: Target, distribution: str) -> list[PublishedFile] | None:
        """Return every version's files of one distribution, or None if there is no listing."""


def check_name(name: str | None) -> str:
    """Refuse what cannot name a destination, before any work."""
    fix = (
        f"give a section of ~/.pypirc, or {DESTINATIONS_IN_WORDS},"
        " as in `nox -s publish -- testpypi`."
    )
    if name is None:
        raise UsageError("No index was named.", fix)
    secrets.remember_urls(name)
    if not (re.fullmatch(DESTINATION, name) or _is_in_pypirc(name)):
        raise UsageError(f"{name} is not an index that wheelyard knows.", fix)
    return name


def _is_in_pypirc(name: str) -> bool:
    """Say whether ~/.pypirc has this section. twine is too slow to import for that alone."""
    pypirc = Path("~/.pypirc").expanduser()
    return pypirc.is_file() and f"[{name}]" in map(str.strip, read_text(pypirc).splitlines())


def sent_to(name: str, targets: Sequence[Target]) -> list[Target]:
    """Return the targets that list a destination in their settings, or all if none lists it."""

    def listing(wanted: str) -> list[Target]:
        found = []
        for target in targets:
            settings = target.settings.publish
            names = settings.nightly_to if target.config.run == "nightly" else settings.to
            if wanted.rstrip("/") in [listed.rstrip("/") for listed in names]:
                found.append(target)
        return found

    # TestPyPI is a rehearsal, so it gets what PyPI would.
    rehearsed = listing("pypi") if name == "testpypi" else []
    return listing(name) or rehearsed or list(targets)


@contextlib.contextmanager
def open_destination(
    context: Context, name: str, settings: Publish, *, to_upload: bool
) -> Iterator[Destination]:
    """Look a destination up. For an upload, missing credentials are an error before any work."""
    with contextlib.ExitStack() as stack:
        if name == GITHUB:
            from wheelyard._publish.github_destination import GitHubDestination
            from wheelyard._remote.github import Repository

            repository = Repository(settings.github.repository, to_upload=to_upload)
            yield GitHubDestination(context, repository, settings)
        elif kind_of(name) in _STATIC:
            from wheelyard._publish.static_destination import open_static

            yield stack.enter_context(open_static(context, name, settings, to_upload=to_upload))
        else:
            from wheelyard._publish import index, local
            from wheelyard._publish.index_destination import IndexDestination

            if name == LOCAL:
                found = stack.enter_context(local.serve(context, emptied=to_upload))
            else:
                found = index.find(name, settings, to_upload=to_upload)
            yield IndexDestination(context, found)
