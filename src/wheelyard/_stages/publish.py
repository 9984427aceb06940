"""Uploads gated files. After a failure, the same command goes on from there."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterable, Sequence

from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish
from wheelyard._publish import github_release, listing, preflight, upload
from wheelyard._publish.destination import Destination
from wheelyard._publish.github import Repository, with_retries
from wheelyard._publish.github_release import Release
from wheelyard._publish.places import Place
from wheelyard._util import console
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.unpacked import runs_on
from wheelyard._wheel.wheelhouse import TargetBuild, Wheelhouse, distinct

Built = Sequence[tuple[Target, TargetBuild]]


def run(context: Context, place: Place, wheelhouse: Wheelhouse, built: Built, *, dry: bool) -> None:
    """Check the whole set against the place first. A ``dry`` run stops there."""
    settings = built[0][0].settings.publish
    if isinstance(place, Repository):
        _to_github(context, place, wheelhouse, built, settings, dry=dry)
    else:
        _to_index(
            context,
            place,
            wheelhouse,
            [target_build for _, target_build in built],
            settings,
            dry=dry,
        )


def has_nightly(
    place: Place, cells: Sequence[Target], name: str | None, commit: str, version: Callable[[], str]
) -> bool:
    """Say whether the place has all of one variant's nightly. ``cells`` are its targets."""
    if isinstance(place, Repository):
        found = _github_has(place, cells, commit)
    elif name is None:
        found = False
    else:
        found = _is_whole(listing.files_of(place, canonicalize_name(name)), cells, version())
    if found:
        console.say(f"{place.name} already has this commit's nightly {cells[0].variant}".rstrip())
    return found


def _github_has(repository: Repository, cells: Sequence[Target], commit: str) -> bool:
    tag = github_release.nightly_tag(cells[0].variant)

    def look() -> bool:
        release = repository.release(tag)
        found, version = github_release.made_from(release)
        if release is None or found != commit:
            return False
        return _is_whole(repository.assets(release), cells, version)

    return with_retries(f"reading {tag}", look)


def _is_whole(listed: Iterable[str], cells: Sequence[Target], version: str) -> bool:
    """Say whether the listed files of one version serve every target."""
    files = [file for file in listed if listing.version_of(file) == canonicalize_version(version)]

    def is_served(cell: Target, python: str) -> bool:
        wheels = (f for f in files if re.search(rf"({cell.platform.in_tags}|-any)[\w.]*\.whl$", f))
        return any(runs_on(wheel, python) for wheel in wheels)

    has_sdist = any(file.endswith(f"-{version}.tar.gz") for file in files)
    return all(
        (has_sdist or not cell.makes_sdist) and is_served(cell, python)
        for cell in cells
        for python in cell.pythons()
    )


def _to_index(
    context: Context,
    index: Destination,
    wheelhouse: Wheelhouse,
    target_builds: Sequence[TargetBuild],
    settings: Publish,
    *,
    dry: bool,
) -> None:
    # The sdist goes last, or installers would start to build it while wheels are still missing.
    pending = preflight.pending(context, index, distinct(target_builds, "wheel", "sdist"), settings)
    if dry:
        console.result(
            "".join(f"would upload {one.file}\n" for one in pending) + "Nothing was uploaded."
        )
        return
    if pending and index.is_pypi and sys.stdin.isatty():
        _confirm([one.file for one in pending])
    with context.scratch() as folder:
        for one in pending:
            upload.stage(context, index, wheelhouse.path(one), one.sha256, folder, settings)
        for one in pending:
            upload.send(context, index, folder / one.file, one.sha256, settings)
            console.detail(f"uploaded {one.file} to {index.name}")


def _confirm(names: Sequence[str]) -> None:
    console.say("".join(f"    {name}\n" for name in names))
    with contextlib.suppress(EOFError):
        answer = input("Upload these to PyPI? It cannot be undone. [y/N] ")
        if answer.strip().lower() in ("y", "yes"):
            return
    raise WheelyardError("Nothing was uploaded.")


def _to_github(
    context: Context,
    repository: Repository,
    wheelhouse: Wheelhouse,
    built: Built,
    settings: Publish,
    *,
    dry: bool,
) -> None:
    releases = []
    for tag, first in {github_release.tag_of(*pair): pair for pair in reversed(built)}.items():
        target_builds = [
            target_build
            for target, target_build in built
            if github_release.tag_of(target, target_build) == tag
        ]
        wanted = {
            wheelhouse.path(one): one.sha256
            for one in distinct(target_builds, "wheel", "archive", "sdist")
        }
        releases.append(Release(context, repository, *first, wanted))
    for release in releases:
        with_retries(f"checking {release.tag}", release.check)
    for release in releases:
        if dry:
            console.result(
                "\n".join(f"would put {file.name} in {release.tag}" for file in release.wanted)
            )
        else:
            with_retries(f"publishing {release.tag}", release.sync, settings.patience)
            console.detail(f"{release.tag} of {repository.name} is published")
