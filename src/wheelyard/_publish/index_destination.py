"""A package index that takes twine's uploads, as a destination."""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import listing, nightly, preflight, uploading
from wheelyard._publish.destination import LOCAL, Builds, PublishedWheel
from wheelyard._publish.index import Index
from wheelyard._publish.preflight import Upload
from wheelyard._publish.simple_api import Listed
from wheelyard._release.wheelhouse import Artifact, Kind, TargetBuild, Wheelhouse, distinct
from wheelyard._remote.published import PublishedFile
from wheelyard._wheel.filenames import is_wheel_of_version, project_of

_VERIFY_SECONDS = 30
_POLL_SECONDS = 2


@dataclass(frozen=True)
class IndexDestination:
    """Uploads the files that the index lacks, so the same command resumes after a failure."""

    context: Context
    index: Index

    @property
    def name(self) -> str:
        return self.index.name

    def has_nightly(
        self, targets: Sequence[Target], distribution: str, commit: str, version: Callable[[], str]
    ) -> bool:
        return nightly.is_whole(self._listed(distribution), targets, version())

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        kinds: list[Kind] = ["companion", "wheel", "sdist"]
        uploads = {}
        for target, target_build in builds:
            for artifact in distinct([target_build], *kinds):
                path = wheelhouse.path(artifact)
                commit = target_build.origin.commit
                uploads[artifact.file] = Upload(artifact, path, target.settings.publish, commit)
        # No wheel may be seen before its companions, nor an sdist before the wheels: installers
        # would fail on the one, and build the other.
        ordered = sorted(uploads.values(), key=lambda upload: kinds.index(upload.artifact.kind))
        pending = preflight.pending(self.context, self.index, ordered)
        names = [upload.path.name for upload in pending]
        if dry_run:
            lines = [f"would upload {name}" for name in names]
            console.result("\n".join([*lines, "Nothing was uploaded."]))
            return
        if pending and self.index.is_pypi and sys.stdin.isatty():
            _confirm(names)
        with self.context.scratch() as folder:
            for upload in pending:
                uploading.stage(self.context, self.index, upload, folder)
            for upload in pending:
                uploading.send(self.context, self.index, upload, folder)
                console.detail(f"uploaded {upload.path.name} to {self.name}")

    def download(
        self,
        target: Target,
        target_build: TargetBuild,
        artifact: Artifact,
        file: Path,
    ) -> bool:
        if artifact.kind == "archive":
            return False
        listing.download(self.index, self._await_listing(artifact.file), file)
        return True

    def wheels_of(
        self, target: Target, distribution: str, base_version: str, version: str
    ) -> list[PublishedWheel]:
        found = []
        for name, listed in self._listed(distribution).items():
            if is_wheel_of_version(name, version):
                save = functools.partial(listing.download, self.index, listed)
                found.append(PublishedWheel(name, listed.sha256, None, save))
        return found

    def files_of(self, target: Target, distribution: str) -> list[PublishedFile] | None:
        listed = listing.files_of(self.index, canonicalize_name(distribution))
        if listed is None:
            return None
        found = []
        for name, file in listed.items():
            opener = functools.partial(listing.open_file, self.index, file)
            found.append(PublishedFile(name, file.size, opener, file.is_yanked))
        return found

    def _listed(self, distribution: str) -> dict[str, Listed]:
        """Return one project's files. A flat index shows all projects' on each page."""
        project = canonicalize_name(distribution)
        listed = listing.files_of(self.index, project) or {}
        return {name: file for name, file in listed.items() if project_of(name) == project}

    def _await_listing(self, name: str) -> Listed:
        seconds = 0 if self.name == LOCAL else self.index.listing_delay(_VERIFY_SECONDS)
        deadline = time.monotonic() + seconds
        with console.Progress(f"waiting for {self.name} to list {name}") as progress:
            while (listed := self._listed(project_of(name)).get(name)) is None:
                if time.monotonic() >= deadline:
                    fix = f"run `nox -s publish -- {self.name}` first, or set publish.listings."
                    raise WheelyardError(f"{self.name} does not list {name}.", fix)
                progress.tick()
                time.sleep(_POLL_SECONDS)
        return listed


def _confirm(names: Sequence[str]) -> None:
    console.say("".join(f"    {name}\n" for name in names))
    with contextlib.suppress(EOFError):
        answer = input("Upload these to PyPI? It cannot be undone. [y/N] ")
        if answer.strip().lower() in ("y", "yes"):
            return
    raise WheelyardError("Nothing was uploaded.")
