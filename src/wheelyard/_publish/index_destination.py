"""A package index that takes twine's uploads, as a destination."""

import contextlib
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish
from wheelyard._publish import listing, nightly, preflight, upload
from wheelyard._publish.destination import LOCAL, Builds
from wheelyard._publish.index import Index
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import Artifact, TargetBuild, Wheelhouse, distinct


@dataclass(frozen=True)
class IndexDestination:
    """After a failure, the same command goes on from there."""

    context: Context
    index: Index
    settings: Publish

    @property
    def name(self) -> str:
        return self.index.name

    def has_nightly(
        self,
        targets: Sequence[Target],
        distribution: str | None,
        commit: str,
        version: Callable[[], str],
    ) -> bool:
        if distribution is None:
            return False
        listed = listing.files_of(self.index, canonicalize_name(distribution))
        return nightly.is_whole(listed, targets, version())

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        # The sdist goes last, or installers would build it while wheels are still missing.
        artifacts = distinct([target_build for _, target_build in builds], "wheel", "sdist")
        pending = preflight.pending(self.context, self.index, artifacts, self.settings)
        if dry_run:
            lines = [f"would upload {artifact.file}" for artifact in pending]
            console.result("\n".join([*lines, "Nothing was uploaded."]))
            return
        if pending and self.index.is_pypi and sys.stdin.isatty():
            _confirm([artifact.file for artifact in pending])
        with self.context.scratch() as folder:
            for artifact in pending:
                file = wheelhouse.path(artifact)
                upload.stage(self.context, self.index, file, artifact.sha256, folder, self.settings)
            for artifact in pending:
                file = folder / artifact.file
                upload.send(self.context, self.index, file, artifact.sha256, self.settings)
                console.detail(f"uploaded {artifact.file} to {self.name}")

    def download(
        self,
        target: Target,
        target_build: TargetBuild,
        artifact: Artifact,
        file: Path,
    ) -> bool:
        if artifact.kind == "archive":
            return False
        listing.download(self.index, _await_listing(self.index, artifact), file)
        return True


def _confirm(names: Sequence[str]) -> None:
    console.say("".join(f"    {name}\n" for name in names))
    with contextlib.suppress(EOFError):
        answer = input("Upload these to PyPI? It cannot be undone. [y/N] ")
        if answer.strip().lower() in ("y", "yes"):
            return
    raise WheelyardError("Nothing was uploaded.")


def _await_listing(index: Index, artifact: Artifact) -> listing.Listed:
    """PyPI's listings pass through a CDN, which may hold an old one for ten minutes."""
    patience = 660 if index.is_public else 0 if index.name == LOCAL else 30
    deadline, project = time.monotonic() + patience, listing.project_of(artifact.file)
    with console.Progress(f"waiting for {index.name} to list {artifact.file}") as progress:
        while (listed := listing.files_of(index, project).get(artifact.file)) is None:
            if time.monotonic() >= deadline:
                raise WheelyardError(
                    f"{index.name} does not list {artifact.file}.",
                    f"run `nox -s publish -- {index.name}` first.",
                )
            progress.tick()
            time.sleep(2)
    return listed
