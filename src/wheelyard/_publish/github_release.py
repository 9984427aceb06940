"""Brings one GitHub release to the state that is wanted, from whatever state it is in."""

import collections
import contextlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import requests
from packaging.version import InvalidVersion, Version

from wheelyard._config.load import read_text
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._publish import github_assets, github_immutable, github_notes, nightly
from wheelyard._publish.github_assets import CAPACITY, CHECKSUMS, Assets
from wheelyard._publish.github_notes import Stamp
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._remote import network
from wheelyard._remote.github import Json, Repository
from wheelyard._wheel.filenames import commit_time, project_of

_FILE_LIMIT = 2 << 30


def nightly_tag(target: Target) -> str:
    """Return the tag of a variant's rolling release, such as ``nightly-cu130``."""
    tag = target.settings.publish.nightly_tag
    return f"{tag}-{target.variant}" if target.variant else tag


def version_tag(target: Target, version: str) -> str:
    return f"{target.settings.tag_prefix or 'v'}{version}"


def tag_of(target: Target, target_build: TargetBuild) -> str:
    """Return the release that a build belongs in. All but a nightly's hold every variant."""
    if target_build.run == "nightly":
        return nightly_tag(target)
    return target_build.tag or version_tag(target, target_build.base_version)


@dataclass(frozen=True)
class WantedRelease:
    """One release and the files that it should hold. ``wanted`` maps each file to its hash.

    ``variants`` are those that the files belong to. ``prunes`` is off where a static index decides
    which nightlies go.
    """

    context: Context
    repository: Repository
    target: Target
    target_build: TargetBuild
    wanted: Mapping[Path, str]
    variants: Collection[str]
    prunes: bool = True

    @property
    def tag(self) -> str:
        return tag_of(self.target, self.target_build)

    @property
    def commit(self) -> str | None:
        return self.target_build.origin.commit

    @property
    def project(self) -> str:
        return project_of(self.target_build.wheels[0].file)

    @property
    def is_nightly(self) -> bool:
        return self.target_build.run == "nightly"

    def check(self) -> None:
        """Refuse, before any upload, what would fail, replace a file or mix two commits."""
        release = self.repository.release(self.tag)
        self._fields(release)  # Fails if the file of notes cannot be read.
        if self.commit is None:
            raise WheelyardError("A GitHub release needs a commit.", "commit, then build again.")
        names = {file.name for file in self.wanted}
        assets = Assets(self.context, self.repository, release) if release else None
        if self.is_nightly:
            count = 2 * len(names)  # The one before stays until this one is whole.
        else:
            count = len(names.union(assets.by_name if assets else ()))
            commits = {stamp.commit for stamp in github_notes.stamps(release)}
            if not {*commits, self.repository.commit_of(self.tag)} <= {None, self.commit}:
                cause = f"The release {self.tag} is of another commit."
                raise WheelyardError(cause, "raise the version.")
        if release and assets:
            assets.refuse_to_replace({file.name: sha256 for file, sha256 in self.wanted.items()})
            if not all(map(assets.has, names)):
                github_immutable.refuse_if_closed(release)
        if release is None or release["draft"]:
            github_immutable.refuse_to_close_early(
                self.repository, self.tag, self.target, self.variants
            )
        if count > CAPACITY:
            cause = f"{self.tag} would pass GitHub's limit of 1,000 assets."
            raise WheelyardError(cause, "publish fewer files to it.")
        for file in self.wanted:
            if file.stat().st_size >= _FILE_LIMIT:
                cause = f"{file.name} is too large for GitHub, which takes under 2 GiB."
                raise WheelyardError(cause)

    def sync(self) -> None:
        """Upload what is missing, remove old nightlies, and publish. It can be repeated.

        A new release is a draft until it is whole. Old nightlies go after the upload, unless
        GitHub's limit of assets leaves no room for it.
        """
        release = self.repository.release(self.tag) or self._create()
        assets = Assets(self.context, self.repository, release)
        names = {*assets.by_name, *(file.name for file in self.wanted)} - {CHECKSUMS}
        if len(names) > CAPACITY and self.prunes:
            assets.settle(self._expired(names))
        if not all(assets.has(file.name) for file in self.wanted):
            github_immutable.refuse_if_closed(release)  # Another run may just have published it.
        for file, sha256 in self.wanted.items():
            assets.put(file, sha256)
        assets.settle(self._expired(names))
        release = self.repository.call("GET", f"releases/{release['id']}")
        if self.is_nightly:
            own = github_notes.stamp_of(release, self.project)
            if own and own.project and self._is_newer(own):
                return  # A newer nightly was quicker, and the tag and the notes stay its own.
            is_newest = not any(map(self._is_newer, github_notes.stamps(release)))
            if is_newest and self.repository.commit_of(self.tag) not in (None, self.commit):
                self._move_tag()
        fields = self._fields(release) | self._where_to_tag()
        self.repository.call("PATCH", f"releases/{release['id']}", **fields)

    def _is_newer(self, stamp: Stamp) -> bool:
        """Say whether a stamp is of a later nightly than this one."""
        theirs = commit_time(stamp.version)
        ours = commit_time(self.target_build.version)
        return bool(theirs and ours and theirs > ours)

    def _create(self) -> Json:
        """Make a draft. If two publishers each make one for a tag, both use the older."""
        fields = {"tag_name": self.tag, "draft": True} | self._where_to_tag()
        created: Json = self.repository.call("POST", "releases", **fields)
        first = self.repository.release(self.tag) or created
        if first["id"] != created["id"]:
            self.repository.call("DELETE", f"releases/{created['id']}")
        return first

    def _where_to_tag(self) -> Json:
        """Return the field that names the commit, only if the tag is yet to be made.

        GitHub refuses a commit whose workflows differ from the default branch's, even if the tag
        exists and the field would go unused.
        """
        return {} if self.repository.commit_of(self.tag) else {"target_commitish": self.commit}

    def _move_tag(self) -> None:
        """Move a nightly's tag. A ruleset may forbid that, which must not stop the files."""
        try:
            self.repository.call("PATCH", f"git/refs/tags/{self.tag}", sha=self.commit, force=True)
        except requests.HTTPError as error:
            if network.is_transient(error):
                raise
            console.warn(f"the tag {self.tag} stays at an older commit: {error}")

    def _expired(self, names: Collection[str]) -> list[str]:
        """Return the assets of this project's old nightlies.

        The nightly being published stays. So does a nightly that a static index links to: that
        index deletes the assets once they have left its pages.
        """
        if not (self.is_nightly and self.prunes):
            return []
        # Companions have names of their own.
        projects = {github_assets.project_of_nightly(file.name) for file in self.wanted} - {None}
        own = [name for name in names if github_assets.project_of_nightly(name) in projects]
        indexed = {commit_time(name) for name in own if github_assets.is_for_an_index(name)}
        times = {name: time for name in own if (time := commit_time(name))}
        counts = collections.Counter(times.values())
        other_assets = len(names) - counts.total()
        capacity = CAPACITY - other_assets
        old = nightly.expired(counts, self.target.settings.publish, capacity)
        old -= {commit_time(self.target_build.version), *indexed}
        return [name for name, time in times.items() if time in old]

    def _fields(self, existing: Json | None) -> Json:
        """Return the request that publishes the release, with its notes and its marks."""
        target_build = self.target_build
        settings = self.target.settings.publish.github
        prerelease = settings.prerelease
        if prerelease is None:
            prerelease = self._is_prerelease(existing)
        latest = settings.latest
        if latest is None:
            latest = not (prerelease or self._is_backport())
        notes = f"Version {target_build.base_version}, from commit {self.commit}."
        if settings.notes:
            notes = read_text(self.target.config.root / settings.notes)
        elif existing and existing.get("body") and not self.is_nightly:  # A maintainer's own.
            notes = existing["body"]
        is_promoted = bool(target_build.origin.promoted)
        stamp = Stamp(str(self.commit), target_build.version, self.project, is_promoted)
        return {
            "name": (existing or {}).get("name") or self.tag,
            "tag_name": self.tag,
            "body": github_notes.stamped(notes, existing, stamp),
            "draft": False,
            "prerelease": prerelease,
            "make_latest": "true" if latest else "false",
        }

    def _is_prerelease(self, existing: Json | None) -> bool:
        """Say whether to mark a pre-release. A maintainer's mark stays.

        A trial makes a new release a pre-release, and leaves a published full release as it is.
        """
        if Version(self.target_build.version).is_prerelease or (existing or {}).get("prerelease"):
            return True
        is_published = existing is not None and not existing["draft"]
        return self.target_build.run == "trial" and not is_published

    def _is_backport(self) -> bool:
        """Say whether a full release has a higher version. Another project's has another prefix."""
        ours = Version(self.target_build.base_version)
        prefix = self.target.settings.tag_prefix
        for release in self.repository.releases():
            tag = release["tag_name"]
            if release["draft"] or release.get("prerelease") or not tag.startswith(prefix):
                continue
            with contextlib.suppress(InvalidVersion):
                if Version(tag.removeprefix(prefix)) > ours:
                    return True
        return False
