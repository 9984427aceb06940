"""A repository's releases on GitHub, as a destination."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish
from wheelyard._publish import github_release, nightly
from wheelyard._publish.destination import Builds
from wheelyard._publish.github import Repository, with_retries
from wheelyard._publish.github_release import Release
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import Artifact, TargetBuild, Wheelhouse, distinct


@dataclass(frozen=True)
class GitHubDestination:
    """Each release is checked before any of them is changed."""

    context: Context
    repository: Repository
    settings: Publish

    @property
    def name(self) -> str:
        return self.repository.name

    def has_nightly(
        self,
        targets: Sequence[Target],
        distribution: str | None,
        commit: str,
        version: Callable[[], str],
    ) -> bool:
        tag = github_release.nightly_tag(targets[0].variant)

        def look() -> bool:
            release = self.repository.release(tag)
            published_commit, published_version = github_release.made_from(release)
            if release is None or published_commit != commit:
                return False
            return nightly.is_whole(self.repository.assets(release), targets, published_version)

        return with_retries(f"reading {tag}", look)

    def publish(self, wheelhouse: Wheelhouse, builds: Builds, *, dry_run: bool) -> None:
        releases = self._releases(wheelhouse, builds)
        for release in releases:
            with_retries(f"checking {release.tag}", release.check)
        for release in releases:
            if dry_run:
                lines = [f"would put {file.name} in {release.tag}" for file in release.wanted]
                console.result("\n".join(lines))
            else:
                with_retries(f"publishing {release.tag}", release.sync, self.settings.patience)
                console.detail(f"{release.tag} of {self.name} is published")

    def download(
        self, target: Target, target_build: TargetBuild, artifact: Artifact, file: Path
    ) -> bool:
        tag = github_release.tag_of(target, target_build)

        def fetch() -> None:
            release = self.repository.release(tag)
            assets = self.repository.assets(release) if release and not release["draft"] else {}
            if artifact.file not in assets:
                fix = "run `nox -s publish -- github` first."
                raise WheelyardError(f"The release {tag} does not list {artifact.file}.", fix)
            self.repository.download(assets[artifact.file], file)

        with_retries(f"reading {tag}", fetch)
        return True

    def _releases(self, wheelhouse: Wheelhouse, builds: Builds) -> list[Release]:
        by_tag: dict[str, list[tuple[Target, TargetBuild]]] = {}
        for build in builds:
            by_tag.setdefault(github_release.tag_of(*build), []).append(build)
        releases = []
        for group in by_tag.values():
            target_builds = [target_build for _, target_build in group]
            artifacts = distinct(target_builds, "wheel", "archive", "sdist")
            wanted = {wheelhouse.path(artifact): artifact.sha256 for artifact in artifacts}
            releases.append(Release(self.context, self.repository, *group[0], wanted))
        return releases
