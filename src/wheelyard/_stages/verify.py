"""Takes the exact uploaded file back, and smoke-tests it."""

import time
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._publish import github_release, listing
from wheelyard._publish.destination import LOCAL, Destination
from wheelyard._publish.github import Repository, with_retries
from wheelyard._publish.places import Place
from wheelyard._smoke import smoke_test
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import Artifact, TargetBuild, Wheelhouse, debug_archive


def run(
    context: Context,
    place: Place,
    wheelhouse: Wheelhouse,
    target: Target,
    target_build: TargetBuild,
) -> None:
    """Only those files come from the place. Their dependencies come from the user's usual index."""
    for artifact in target_build.files:
        with context.scratch() as scratch:
            file = scratch / artifact.file
            if isinstance(place, Repository):
                _from_github(place, github_release.tag_of(target, target_build), file)
            elif artifact.kind == "archive":
                continue
            else:
                listing.download(place, _await_listing(place, artifact), file)
            if (found := files.sha256(file)) != artifact.sha256:
                raise WheelyardError(
                    f"{place.name} serves {file.name} with SHA-256 {found}, not {artifact.sha256}.",
                    "find out which build was uploaded, and release this one under a new version.",
                )
            console.detail(f"{place.name} serves {file.name} unchanged")
            if target.platform.can_build_here:
                smoke_test.run(
                    context, target, artifact, file, debug_archive(wheelhouse.path(artifact))
                )
            else:
                console.detail(f"not tried here: run verify on {target.platform.name} for that")


def _from_github(repository: Repository, tag: str, file: Path) -> None:
    def fetch() -> None:
        release = repository.release(tag)
        asset = (
            repository.assets(release).get(file.name) if release and not release["draft"] else None
        )
        if asset is None:
            fix = "run `nox -s publish -- github` first."
            raise WheelyardError(f"The release {tag} does not list {file.name}.", fix)
        repository.download(asset, file)

    with_retries(f"reading {tag}", fetch)


def _await_listing(index: Destination, artifact: Artifact) -> listing.Listed:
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
