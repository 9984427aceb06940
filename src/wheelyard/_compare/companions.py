"""Finds the wheels that hold part of a release under another project's name."""

import dataclasses
from collections.abc import Callable, Collection, Sequence

from packaging.utils import canonicalize_name

from wheelyard._compare import releases, requirements
from wheelyard._compare.contents import Contents
from wheelyard._compare.releases import Release
from wheelyard._compare.wheels import Wheel
from wheelyard._remote.published import PublishedFile

Lister = Callable[[str], Sequence[PublishedFile]]  # Gives the files of a project.


def of_published(release: Release, files_of: Lister) -> Release:
    """Return a published release with its companions, so that their bytes count."""
    names: set[str] = set()
    # Each wheel of a split release names the companions of all, so one is enough.
    for wheel in release.wheels[:1]:
        if isinstance(contents := wheel.read(), Contents):
            names.update(contents.split.required)
    found: list[Wheel] = []
    for name in sorted(names):
        for other in releases.of_project(files_of(name), name):
            if other.version == release.version:
                found += other.wheels
    return dataclasses.replace(release, companions=found)


def joined(given: Sequence[Release]) -> list[Release]:
    """Attach each release that only holds another's binaries to that release, as a companion."""
    result = []
    taken = []
    for release in given:
        required = _required_by(release)
        own = [other for other in given if _is_companion(other, release, required)]
        taken += own
        wheels = [wheel for other in own for wheel in other.wheels]
        result.append((release, dataclasses.replace(release, companions=wheels)))
    return [whole for release, whole in result if release not in taken]


def _required_by(release: Release) -> set[str]:
    names: set[str] = set()
    for wheel in release.wheels:
        names.update(canonicalize_name(each.name) for each in requirements.of(wheel.contents))
    return names


def _is_companion(other: Release, release: Release, required: Collection[str]) -> bool:
    if other.project not in required or other.version != release.version or other is release:
        return False
    contents = [wheel.contents for wheel in other.wheels]
    return all(each.split.is_companion or not each.packages for each in contents)
