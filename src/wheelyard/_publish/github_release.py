"""Brings one GitHub release to the state that is wanted, from whatever state it is in."""

import collections
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import requests
from packaging.version import Version

from wheelyard._config.load import read_text
from wheelyard._config.matrix import Target
from wheelyard._publish import nightly
from wheelyard._publish.github_assets import CAPACITY, CHECKSUMS, Assets
from wheelyard._util import console, network
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._util.github import Json, Repository
from wheelyard._wheel.filenames import commit_time
from wheelyard._wheel.wheelhouse import TargetBuild

_FILE_LIMIT = 2 << 30
_MARK = "<!-- wheelyard commit: {} version: {} -->"
_ANY_MARK = re.compile(_MARK.format(r"(?P<commit>\w+)", r"(?P<version>\S+)"))


def nightly_tag(target: Target) -> str:
    """Each variant has its own rolling release."""
    tag = target.settings.publish.nightly_tag
    return f"{tag}-{target.variant}" if target.variant else tag


def version_tag(target: Target, version: str) -> str:
    return f"{target.settings.tag_prefix or 'v'}{version}"


def tag_of(target: Target, target_build: TargetBuild) -> str:
    """Return the release that a build belongs in. All but a nightly's hold every variant."""
    if target_build.run == "nightly":
        return nightly_tag(target)
    return target_build.tag or version_tag(target, target_build.base_version)


def made_from(release: Json | None) -> tuple[str | None, str]:
    """Return the commit and the version that were last put into a release. They go in last."""
    if release is None or release["draft"]:
        return None, ""
    found = _ANY_MARK.search(release.get("body") or "")
    return (found["commit"], found["version"]) if found else (None, "")


@dataclass(frozen=True)
class Release:
    """What is wanted. ``wanted`` maps each file to its hash.

    ``prunes`` is off where a static index decides which nightlies go.
    """

    context: Context
    repository: Repository
    target: Target
    target_build: TargetBuild
    wanted: Mapping[Path, str]
    prunes: bool = True

    @property
    def tag(self) -> str:
        return tag_of(self.target, self.target_build)

    @property
    def commit(self) -> str | None:
        commit: str | None = self.target_build.origin["commit"]
        return commit

    @property
    def is_nightly(self) -> bool:
        return self.target_build.run == "nightly"

    def check(self) -> None:
        """Refuse, before any upload, what would fail or overwrite another commit's release."""
        release = self.repository.release(self.tag)
        self._fields(release)  # It reads the notes.
        if self.commit is None:
            raise WheelyardError("A GitHub release needs a commit.", "commit, then build again.")
        names = {file.name for file in self.wanted}
        if self.is_nightly:
            count = 2 * len(names)  # The one before stays until this one is whole.
        else:
            if release:
                names.update(self.repository.assets(release))
            count = len(names)
            published_commit, _ = made_from(release)
            tagged_commit = self.repository.commit_of(self.tag)
            if not {published_commit, tagged_commit} <= {None, self.commit}:
                cause = f"The release {self.tag} is of another commit."
                raise WheelyardError(cause, "raise the version.")
        if count > CAPACITY:
            cause = f"{self.tag} would pass GitHub's limit of 1,000 assets."
            raise WheelyardError(cause, "publish fewer files to it.")
        for file in self.wanted:
            if file.stat().st_size >= _FILE_LIMIT:
                cause = f"{file.name} is too large for GitHub, which takes under 2 GiB."
                raise WheelyardError(cause)

    def sync(self) -> None:
        """A new release is a draft until it is whole. Nothing old goes before the new is there."""
        release = self.repository.release(self.tag) or self._create()
        assets = Assets(self.context, self.repository, release)
        names = {*assets.by_name, *(file.name for file in self.wanted)} - {CHECKSUMS}
        if len(names) > CAPACITY and self.prunes:
            assets.settle(self._expired(names))
        for file, sha256 in self.wanted.items():
            assets.put(file, sha256)
        assets.settle(self._expired(names))
        release = self.repository.call("GET", f"releases/{release['id']}")
        _, published_version = made_from(release)
        theirs = commit_time(published_version)
        ours = commit_time(self.target_build.version)
        if self.is_nightly and theirs and ours and theirs > ours:
            return  # A newer nightly was quicker, and the tag and the notes stay its own.
        if self.is_nightly and self.repository.commit_of(self.tag) not in (None, self.commit):
            self._move_tag()
        fields = self._fields(release) | self._where_to_tag()
        self.repository.call("PATCH", f"releases/{release['id']}", **fields)

    def _create(self) -> Json:
        """Two publishers can each make a draft of one tag. Both then use the older."""
        fields = {"tag_name": self.tag, "draft": True} | self._where_to_tag()
        created: Json = self.repository.call("POST", "releases", **fields)
        first = self.repository.release(self.tag) or created
        if first["id"] != created["id"]:
            self.repository.call("DELETE", f"releases/{created['id']}")
        return first

    def _where_to_tag(self) -> Json:
        """GitHub refuses a commit whose workflows are not the default branch's, even unused."""
        return {} if self.repository.commit_of(self.tag) else {"target_commitish": self.commit}

    def _move_tag(self) -> None:
        """A ruleset may forbid this, and the files matter more."""
        try:
            self.repository.call("PATCH", f"git/refs/tags/{self.tag}", sha=self.commit, force=True)
        except requests.HTTPError as error:
            if network.is_transient(error):
                raise
            console.warn(f"the tag {self.tag} stays at an older commit: {error}")

    def _expired(self, names: Iterable[str]) -> list[str]:
        """Return the assets of old nightlies. The one that is being published stays."""
        if not (self.is_nightly and self.prunes):
            return []
        times = {name: commit_time(name) for name in names}
        counts = collections.Counter(time for time in times.values() if time)
        other_assets = len(times) - counts.total()
        capacity = CAPACITY - other_assets
        old = nightly.expired(counts, self.target.settings.publish, capacity)
        old -= {commit_time(self.target_build.version)}
        return [name for name, time in times.items() if time in old]

    def _fields(self, existing: Json | None) -> Json:
        target_build = self.target_build
        settings = self.target.settings.publish.github
        prerelease = settings.prerelease
        if prerelease is None:
            is_early = Version(target_build.version).is_prerelease
            prerelease = is_early or target_build.run in ("nightly", "trial")
        latest = not prerelease if settings.latest is None else settings.latest
        notes = f"Version {target_build.base_version}, from commit {self.commit}."
        if settings.notes:
            notes = read_text(self.target.config.root / settings.notes)
        elif existing and existing.get("body") and not self.is_nightly:  # A maintainer's own.
            notes = _ANY_MARK.sub("", existing["body"])
        return {
            "name": (existing or {}).get("name") or self.tag,
            "tag_name": self.tag,
            "body": f"{notes.rstrip()}\n\n{_MARK.format(self.commit, target_build.version)}",
            "draft": False,
            "prerelease": prerelease,
            "make_latest": "true" if latest else "false",
        }
