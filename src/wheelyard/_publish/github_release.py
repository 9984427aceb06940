"""Brings one GitHub release to the state that is wanted, from whatever state it is in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import requests
from packaging.version import InvalidVersion, Version

from wheelyard._config.load import read_text
from wheelyard._config.matrix import Target
from wheelyard._publish import listing
from wheelyard._publish.github import Json, Repository
from wheelyard._util import console, files, network
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import TargetBuild

CHECKSUMS = "SHA256SUMS"
_FILE_LIMIT, _MOST_ASSETS = 2 << 30, 1000
_MARK = "<!-- wheelyard commit: {} version: {} -->"
_ANY_MARK = re.compile(_MARK.format(r"(?P<commit>\w+)", r"(?P<version>\S+)"))
_INCOMING = "0incoming"  # In a wheel's name this is a build tag, so installers take it meanwhile.


def nightly_tag(variant: str) -> str:
    return f"nightly-{variant}" if variant else "nightly"


def tag_of(target: Target, target_build: TargetBuild) -> str:
    """Each variant has its own rolling nightly. Any other release holds them all."""
    if target_build.run == "nightly":
        return nightly_tag(target_build.variant)
    return target_build.tag or f"{target.settings.tag_prefix or 'v'}{target_build.base_version}"


def made_from(release: Json | None) -> tuple[str | None, str]:
    """Return the commit and the version that were last put into a release. They go in last."""
    body = "" if release is None or release["draft"] else release.get("body") or ""
    return (found["commit"], found["version"]) if (found := _ANY_MARK.search(body)) else (None, "")


@dataclass(frozen=True)
class Release:
    """What is wanted. ``wanted`` maps each file to its hash."""

    context: Context
    repository: Repository
    target: Target
    target_build: TargetBuild
    wanted: Mapping[Path, str]

    @property
    def tag(self) -> str:
        return tag_of(self.target, self.target_build)

    def check(self) -> None:
        """Refuse, before any upload, what would fail or overwrite another commit's release."""
        commit, found = self.target_build.origin["commit"], self.repository.release(self.tag)
        self._fields(found)
        if commit is None:
            raise WheelyardError("A GitHub release needs a commit.", "commit, then build again.")
        if self.target_build.run != "nightly" and made_from(found)[0] not in (None, commit):
            raise WheelyardError(
                f"The release {self.tag} is of another commit.", "raise the version."
            )
        for file in self.wanted:
            if file.stat().st_size >= _FILE_LIMIT:
                raise WheelyardError(
                    f"{file.name} is too large for GitHub, which takes under 2 GiB."
                )
        names = {*(self.repository.assets(found) if found else ()), *(f.name for f in self.wanted)}
        if len(names) + 2 > _MOST_ASSETS:
            raise WheelyardError(
                f"{self.tag} would pass {_MOST_ASSETS:,} assets.", "lower publish.github.keep."
            )

    def sync(self) -> None:
        """A new release is a draft until it is whole. Nothing old goes before the new is there."""
        api, commit = self.repository, self.target_build.origin["commit"]
        release = api.release(self.tag) or api.call(
            "POST", "releases", tag_name=self.tag, target_commitish=commit, draft=True
        )
        assets = api.assets(release)
        for asset in [one for one in assets.values() if one["state"] != "uploaded"]:
            api.delete(assets.pop(asset["name"]))
        for file, sha256 in self.wanted.items():
            self._put(release, assets, file, sha256)
        surplus = self._surplus(assets)
        with self.context.scratch() as scratch:
            listed = sorted(name for name in assets if name not in (*surplus, CHECKSUMS))
            lines = (f"{api.sha256(self.context, assets[name])}  {name}\n" for name in listed)
            (scratch / CHECKSUMS).write_text("".join(lines), "utf-8", newline="\n")
            self._put(release, assets, scratch / CHECKSUMS, files.sha256(scratch / CHECKSUMS))
        for name in self._surplus(assets):
            api.delete(assets[name])
            console.detail(f"removed {name} from {self.tag}")
        if self.target_build.run == "nightly" and not release["draft"]:
            self._move_tag(commit)
        api.call("PATCH", f"releases/{release['id']}", **self._fields(release))

    def _move_tag(self, commit: str) -> None:
        """A ruleset may forbid this, and the files matter more."""
        try:
            self.repository.call("PATCH", f"git/refs/tags/{self.tag}", sha=commit, force=True)
        except requests.HTTPError as error:
            if network.is_transient(error):
                raise
            console.warn(f"the tag {self.tag} stays at an older commit: {error}")

    def _put(self, release: Json, assets: dict[str, Json], file: Path, sha256: str) -> None:
        api, name = self.repository, file.name
        if name in assets and api.sha256(self.context, assets[name]) == sha256:
            return
        if name in assets:
            spare = _spare_name(name)
            if spare in assets:
                api.delete(assets.pop(spare))
            new = api.upload(release, file, spare)
            api.delete(assets[name])
            assets[name] = api.call("PATCH", f"releases/assets/{new['id']}", name=name)
        else:
            assets[name] = api.upload(release, file, name)
        if api.sha256(self.context, assets[name]) != sha256:
            raise WheelyardError(f"{name} arrived with another hash.", "publish again.")
        console.detail(f"uploaded {name} to {self.tag}")

    def _surplus(self, assets: Mapping[str, Json]) -> list[str]:
        """Return what an interrupted run left, and the nightlies beyond the last few."""
        old: set[str] = set()
        if self.target_build.run == "nightly":
            others = {listing.version_of(name) for name in assets if ".dev" in name}
            others -= {"", *(listing.version_of(file.name) for file in self.wanted)}
            newest_first = sorted(others, key=_age, reverse=True)
            old = set(newest_first[self.target.settings.publish.github.keep - 1 :])
        return [name for name in assets if _INCOMING in name or listing.version_of(name) in old]

    def _fields(self, existing: Json | None) -> Json:
        target_build, settings = self.target_build, self.target.settings.publish.github
        early = (
            target_build.run in ("nightly", "trial") or Version(target_build.version).is_prerelease
        )
        prerelease = early if settings.prerelease is None else settings.prerelease
        latest = not prerelease if settings.latest is None else settings.latest
        notes = f"Version {target_build.base_version}, from commit {target_build.origin['commit']}."
        if settings.notes:
            notes = read_text(self.target.config.root / settings.notes)
        elif (
            existing and existing.get("body") and target_build.run != "nightly"
        ):  # A maintainer's own.
            notes = _ANY_MARK.sub("", existing["body"])
        mark = _MARK.format(target_build.origin["commit"], target_build.version)
        return {
            "name": (existing or {}).get("name") or self.tag,
            "tag_name": self.tag,
            "target_commitish": target_build.origin["commit"],
            "body": f"{notes.rstrip()}\n\n{mark}",
            "draft": False,
            "prerelease": prerelease,
            "make_latest": "true" if latest else "false",
        }


def _spare_name(name: str) -> str:
    if not name.endswith(".whl"):
        return f"{_INCOMING}-{name}"
    parts = name.split("-")
    return "-".join([*parts[:2], _INCOMING, *parts[-3:]])


def _age(version: str) -> int:
    """A nightly's number is its commit's time, whatever release it leads up to."""
    try:
        return Version(version).dev or 0
    except InvalidVersion:
        return 0
