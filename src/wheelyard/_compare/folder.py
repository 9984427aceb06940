"""Compares wheels from anywhere with the files in a folder."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from wheelyard._compare import companions, releases, verdict
from wheelyard._compare.releases import Release
from wheelyard._compare.verdict import Rules, Succession
from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._remote.published import PublishedFile


def compare(paths: Sequence[Path], folder: Path, rules: Rules) -> None:
    """Take ``paths`` as one whole release. An sdist that lies beside them is part of it."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}.", "name one with the last release's files.")
    for path in paths:
        if not releases.of_files([PublishedFile.of_path(path)]):
            raise UsageError(
                f"{path.name} is not named as a wheel or an sdist is.", "restore its name."
            )
    beside = releases.of_files(_files_in(*{path.parent for path in paths}))
    given = releases.of_files(map(PublishedFile.of_path, paths))
    new = [_with_sdist(release, beside) for release in companions.joined(given)]
    own = {path.resolve() for path in paths}
    files = [file for file in _files_in(folder) if (folder / file.name).resolve() not in own]
    # If the new wheels are in that folder too, so may their sdist be.
    there = [release for release in releases.of_files(files) if not _is_rest_of(release, new)]
    successions = []
    for release in new:
        earlier = _earlier(there, release, is_alone=len(new) == 1)
        for old in earlier:
            whole = companions.of_published(old, lambda _: files)
            successions.append(Succession(whole, release, rules))
        if not earlier:
            console.say(f"{folder} holds no other release of {release.project}.")
    if not successions:
        raise UsageError(
            f"There is nothing to compare with in {folder}.",
            "put the last release's wheels there, and its sdist if it had one.",
        )
    verdict.hold(successions, f"in {folder}")


def _files_in(*folders: Path) -> list[PublishedFile]:
    paths = [path for folder in folders for path in sorted(folder.iterdir())]
    return [PublishedFile.of_path(path) for path in paths if path.is_file()]


def _is_same(one: Release, other: Release) -> bool:
    return (one.project, one.version) == (other.project, other.version)


def _with_sdist(release: Release, beside: Sequence[Release]) -> Release:
    sdists = [other.sdist for other in beside if _is_same(other, release) and other.sdist]
    return dataclasses.replace(release, sdist=release.sdist or next(iter(sdists), None))


def _is_rest_of(release: Release, new: Sequence[Release]) -> bool:
    """Say whether a release is only the sdist of one of the new ones."""
    return not release.wheels and any(_is_same(release, other) for other in new)


def _earlier(there: Sequence[Release], new: Release, *, is_alone: bool) -> list[Release]:
    """Choose the folder's releases to compare with.

    The folder may also hold another build of this version, or the project under an old name.
    """
    same = [release for release in there if release.project == new.project]
    if not same and is_alone and len({release.project for release in there}) == 1:
        same = list(there)
    found = releases.below(same, new.version) or releases.nearest(same, new.version)
    return found or releases.newest(same)
