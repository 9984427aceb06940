"""Sorts listed files into releases, and chooses those that a new one is held to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from packaging.tags import parse_tag
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from wheelyard._compare.wheels import Wheel
from wheelyard._remote.published import PublishedFile

# Old tools left hyphens in a project's name, so these take more than today's standards do.
_WHEEL = re.compile(
    r"(?P<project>.+?)-(?P<version>v?\d[^-]*)(-(?P<build>\d+)[^-]*)?"
    r"-(?P<tags>[^-]+-[^-]+-[^-]+)\.whl"
)
_SDIST = re.compile(r"(?P<project>.+)-(?P<version>v?\d[^-]*)\.(tar\.gz|zip)")
_COMMIT_OR_NUMBER = re.compile(r"\b(g|git)?[0-9a-f]{7,}\b|\bdirty\b|[\d.]")


@dataclass(frozen=True)
class Release:
    """The files of one version of one project.

    ``companions`` are wheels of other projects that hold some of its binaries.
    """

    project: str
    version: Version
    wheels: Sequence[Wheel] = ()
    sdist: PublishedFile | None = None
    companions: Sequence[Wheel] = ()


def of_files(files: Iterable[PublishedFile]) -> list[Release]:
    """Return the releases that an installer would see in these files, the oldest first.

    That leaves out yanked files, names with no valid version, and a wheel that has been
    replaced by one with a higher build number.
    """
    wheels: dict[tuple[Version, str], dict[str, Wheel]] = {}
    sdists: dict[tuple[Version, str], PublishedFile] = {}
    for file in sorted(files, key=_build_number):
        parts = _WHEEL.fullmatch(file.name) or _SDIST.fullmatch(file.name)
        if file.is_yanked or not parts:
            continue
        try:
            key = (Version(parts["version"]), str(canonicalize_name(parts["project"])))
            tags = parse_tag(parts["tags"]) if parts.re is _WHEEL else None
        except (InvalidVersion, ValueError):
            continue
        if tags:
            wheels.setdefault(key, {})[parts["tags"]] = Wheel(file, tags)
        else:
            sdists[key] = file
    found = []
    for key in sorted({*wheels, *sdists}):
        version, project = key
        found.append(Release(project, version, list(wheels.get(key, {}).values()), sdists.get(key)))
    return found


def of_project(files: Iterable[PublishedFile], project: str) -> list[Release]:
    """Return one project's releases. A flat index lists other projects' files too."""
    return [release for release in of_files(files) if release.project == canonicalize_name(project)]


def _build_number(file: PublishedFile) -> tuple[int, str]:
    parts = _WHEEL.fullmatch(file.name)
    return int(parts["build"] or 0) if parts else 0, file.name


def public(version: Version) -> Version:
    """Return a version without its local part, which names a variant or a commit."""
    return Version(version.public)


def below(releases: Sequence[Release], version: Version) -> list[Release]:
    """Return what an upload is held to: the newest release below it, if there is one.

    Users of a final release have seen none of the nightlies and candidates before it, and those
    may lack a platform. So a final release is held to the last final one as well.
    """
    earlier = [release for release in releases if public(release.version) < public(version)]
    return _newest_for(earlier, version)


def nearest(releases: Sequence[Release], version: Version) -> list[Release]:
    """Return what a rehearsal is held to.

    A checkout often still has the last release's version, or a placeholder such as 0.0.0.
    """
    so_far = [release for release in releases if public(release.version) <= public(version)]
    return _newest_for(so_far, version) or newest(_of_variant(releases, version))


def newest(releases: Sequence[Release]) -> list[Release]:
    """Return the release that an installer would take, as a list of one or none."""
    finals = [release for release in releases if not release.version.is_prerelease]
    return list(finals or releases)[-1:]


def _newest_for(releases: Sequence[Release], version: Version) -> list[Release]:
    def rank(release: Release) -> tuple[Version, bool, Version]:
        return public(release.version), release.version.local == version.local, release.version

    ranked = sorted(_of_variant(releases, version), key=rank)
    if not ranked:
        return []
    if version.is_prerelease or newest(ranked) == ranked[-1:]:
        return ranked[-1:]
    return [ranked[-1], *newest(ranked)]


def _of_variant(releases: Sequence[Release], version: Version) -> Sequence[Release]:
    """Return the releases of a version's own variant, or else those from before it had variants.

    `+cu130` follows `+cu128`, and `+g1a2b3c4` is no variant. `+cpu` does not follow `+cu130`.
    """
    for wanted in (_variant_of(version), ""):
        if found := [release for release in releases if _variant_of(release.version) == wanted]:
            return found
    return [] if _variant_of(version) else releases


def _variant_of(version: Version) -> str:
    return _COMMIT_OR_NUMBER.sub("", version.local or "")
