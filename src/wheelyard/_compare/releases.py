"""Sorts listed files into releases, and chooses those that a new one is compared with.

    published                        the new version    compared with
    1.0, 1.1, 2.0                    1.2                1.1
    0.9, 1.0rc1                      1.0rc2             1.0rc1
    0.9, 1.0rc1                      1.0                1.0rc1 and 0.9
    0.9+cpu, 0.9+cu128               1.0+cu130          0.9+cu128
    0.8, and 0.9 with only an sdist  1.0                0.9 and 0.8

A local version is read as a *variant*, such as ``cu``, with numbers and *stamps*. A stamp is a
commit, a date or a count, which only tells builds apart.
"""

import re
from collections.abc import Callable, Iterable, Sequence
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
# The parts of a local version that tell builds apart: commits, dates and counts.
_STAMP = re.compile(r"(g|git)?[0-9a-f]{7,}|dirty|(build|rev|r)?\d+")
_COMMIT = re.compile(r"\b(g|git|(?!d\d{8}\b)(?=\d*[a-f]))[0-9a-f]{7,}\b")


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
    earlier = [release for release in releases if _precedes(release.version, version)]
    return _and_with_wheels(earlier, lambda among: _newest_for(among, version))


def _precedes(other: Version, version: Version) -> bool:
    """Say whether ``other`` came before ``version``.

    `1.0+20240101` precedes `1.0+20240102`, while `1.0+cu128` stands beside `1.0+cu130`.
    """
    if public(other) != public(version):
        return public(other) < public(version)
    if other == version or _without_stamps(other) != _without_stamps(version):
        return False
    # Commits have no order, so any that is published came before.
    are_commits = all(_COMMIT.search(each.local or "") for each in (other, version))
    return other < version or are_commits


def _without_stamps(version: Version) -> list[str]:
    parts = version.local.split(".") if version.local else []
    return [part for part in parts if not _STAMP.fullmatch(part)]


def _and_with_wheels(
    releases: Sequence[Release], choose: Callable[[Sequence[Release]], list[Release]]
) -> list[Release]:
    """Apply ``choose``. If it takes a release with no wheel, add its choice among the others.

    An sdist does not say what a wheel must hold.
    """
    chosen = choose(releases)
    if all(release.wheels for release in chosen):
        return chosen
    with_wheels = choose([release for release in releases if release.wheels])
    return chosen + [release for release in with_wheels if release not in chosen]


def nearest(releases: Sequence[Release], version: Version) -> list[Release]:
    """Return what a rehearsal is held to.

    A checkout often still has the last release's version, or a placeholder such as 0.0.0.
    """
    so_far = [release for release in releases if public(release.version) <= public(version)]
    found = _and_with_wheels(so_far, lambda among: _newest_for(among, version))
    return found or _and_with_wheels(_of_variant(releases, version), newest)


def newest(releases: Sequence[Release]) -> list[Release]:
    """Return the release that an installer would take, as a list of one or none."""
    finals = [release for release in releases if not release.version.is_prerelease]
    return list(finals or releases)[-1:]


def _newest_for(releases: Sequence[Release], version: Version) -> list[Release]:
    """Return the newest release of a version's variant and, for a final one, the newest final."""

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
