"""A repository's releases on GitHub, as a destination."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._publish import (
    github_assets,
    github_immutable,
    github_notes,
    github_release,
    nightly,
    static_records,
)
from wheelyard._publish.destination import GITHUB, Builds, PublishedWheel
from wheelyard._publish.github_release import WantedRelease
from wheelyard._release.wheelhouse import Artifact, TargetBuild, Wheelhouse, distinct
from wheelyard._remote.github import Json, Repository, with_retries
from wheelyard._remote.published import PublishedFile
from wheelyard._wheel import quota
from wheelyard._wheel.filenames import commit_time, is_wheel_of_version, project_of


@dataclass(frozen=True)
class GitHubDestination:
    """Publishes to one repository. All releases are checked before the first is changed."""

    context: Context
    repository: Repository
    settings: Publish

    @property
    def name(self) -> str:
        return self.repository.name

    def has_nightly(
        self, targets: Sequence[Target], distribution: str, commit: str, version: Callable[[], str]
    ) -> bool:
        tag = github_release.nightly_tag(targets[0])
        project = canonicalize_name(distribution)

        def look() -> bool:
            stamp = github_notes.stamp_of(self.repository.release(tag), project)
            if stamp is None or stamp.commit != commit:
                return False
            # Its notes name the commit only once every file is there, companions too.
            own = [
                name for name in self.repository.public_assets(tag) if project_of(name) == project
            ]
            return nightly.is_whole(own, targets, stamp.version)

        return with_retries(f"reading {tag}", look)

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        releases = releases_for(self.context, self.repository, wheelhouse, builds)
        with self.context.scratch() as scratch:
            self._send([_with_metadata(release, scratch) for release in releases], dry_run=dry_run)

    def _send(self, releases: Sequence[WantedRelease], *, dry_run: bool) -> None:
        for release in releases:
            with_retries(f"checking {release.tag}", release.check)
        for release in releases:
            if dry_run:
                lines = [f"would put {file.name} in {release.tag}" for file in release.wanted]
                sizes = {file.name: file.stat().st_size for file in release.wanted}
                console.detail(quota.describe(sizes, None))
                console.result("\n".join(lines))
            else:
                with_retries(f"publishing {release.tag}", release.sync, self.settings.patience)
                console.detail(f"{release.tag} of {self.name} is published")

    def download(
        self, target: Target, target_build: TargetBuild, artifact: Artifact, file: Path
    ) -> bool:
        tag = github_release.tag_of(target, target_build)
        download_asset(self.repository, tag, artifact.file, file)
        return True

    def wheels_of(
        self, target: Target, distribution: str, base_version: str, version: str
    ) -> list[PublishedWheel]:
        project = canonicalize_name(distribution)
        tag = github_release.version_tag(target, base_version)
        if commit_time(version):
            tag = github_release.nightly_tag(target)

        def look() -> list[PublishedWheel]:
            stamp = github_notes.stamp_of(self.repository.release(tag), project)
            # A rolling release names only its newest commit.
            is_stamped = stamp is not None and commit_time(stamp.version) == commit_time(version)
            commit = stamp.commit if stamp and is_stamped else None
            assets = self.repository.public_assets(tag)
            hashes = github_assets.listed_hashes(self.context, self.repository, assets)
            found = []
            for name in assets:
                is_own = project_of(name) == project and is_wheel_of_version(name, version)
                if is_own and not github_assets.is_spare(name):
                    save = functools.partial(download_asset, self.repository, tag, name)
                    found.append(PublishedWheel(name, hashes.get(name), commit, save))
            return found

        return with_retries(f"reading {tag}", look)

    def files_of(self, target: Target, distribution: str) -> list[PublishedFile]:
        """Return the assets of every release, since another tool may have named the tags."""
        project = canonicalize_name(distribution)

        def look() -> list[Json]:
            assets: list[Json] = []
            for release in self.repository.releases():
                if not release["draft"]:
                    # The list names each release's assets, which saves a request for each.
                    listed = release.get("assets")
                    assets += self.repository.assets(release).values() if listed is None else listed
            return assets

        found = []
        for asset in with_retries("listing the releases", look):
            is_own = canonicalize_name(asset["name"]).startswith(f"{project}-")
            if is_own and asset["state"] == "uploaded":
                opener = functools.partial(self.repository.open, asset)
                found.append(PublishedFile(asset["name"], asset.get("size"), opener))
        return found


def _with_metadata(release: WantedRelease, folder: Path) -> WantedRelease:
    """Add the wheels' metadata files, if a static index is to link to this release as well.

    The index would add them itself, but by then the release may be immutable.
    """
    destinations = github_immutable.variants_by_destination(release.target).keys()
    if release.is_nightly or destinations <= {GITHUB}:
        return release
    wanted = dict(release.wanted)
    for file in release.wanted:
        if file.suffix == ".whl":
            metadata = static_records.write_metadata(file, folder)
            wanted[metadata] = files.sha256(metadata)
    return dataclasses.replace(release, wanted=wanted)


def download_asset(repository: Repository, tag: str, name: str, file: Path) -> None:
    """Save one asset of a published release."""

    def fetch() -> None:
        assets = repository.public_assets(tag)
        if name not in assets:
            raise WheelyardError(f"The release {tag} does not list {name}.", "publish it first.")
        repository.download(assets[name], file)

    with_retries(f"reading {tag}", fetch)


def releases_for(
    context: Context, repository: Repository, wheelhouse: Wheelhouse, builds: Builds
) -> list[WantedRelease]:
    """Sort the builds' files into the releases that they belong in."""
    by_tag: dict[str, list[tuple[Target, TargetBuild]]] = {}
    for target, target_build in builds:
        if (target.settings.publish.github.repository or repository.name) != repository.name:
            raise UsageError(
                f"{target.name} names another repository than {repository.name}.",
                "give every variant the same publish.github.repository.",
            )
        tag = github_release.tag_of(target, target_build)
        by_tag.setdefault(tag, []).append((target, target_build))
    releases = []
    for group in by_tag.values():
        target_builds = [target_build for _, target_build in group]
        artifacts = distinct(target_builds, "companion", "wheel", "archive", "sdist")
        wanted = {wheelhouse.path(artifact): artifact.sha256 for artifact in artifacts}
        variants = {target.variant for target, _ in group}
        releases.append(WantedRelease(context, repository, *group[0], wanted, variants))
    return releases
