"""Decides whether a nightly is complete, and which nightlies have to go."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from packaging.utils import canonicalize_version

from wheelyard._config.matrix import Target
from wheelyard._config.tables.publish import Publish
from wheelyard._wheel.filenames import is_wheel_for, version_of
from wheelyard._wheel.unpacked import runs_on


def is_whole(listed: Iterable[str], targets: Sequence[Target], version: str) -> bool:
    """Say whether the listed files of one version serve every target."""
    files = [file for file in listed if version_of(file) == canonicalize_version(version)]
    has_sdist = any(file.endswith(f"-{version}.tar.gz") for file in files)
    for target in targets:
        if target.makes_sdist and not has_sdist:
            return False
        wheels = [file for file in files if is_wheel_for(file, target.platform)]
        for python in target.pythons():
            if not any(runs_on(wheel, python) for wheel in wheels):
                return False
    return True


def expired(
    file_counts: Mapping[datetime, int], settings: Publish, capacity: int | None = None
) -> set[datetime]:
    """Return the nightlies, by their commits' times, that are too many or too old.

    Those that stay have at most ``capacity`` files in all. The newest always stays. With
    `nightly-keep = 3`, and four files each for the nightlies of 1 to 4 March:

        capacity None  ->  1 March goes, as the fourth newest
        capacity 10    ->  1 and 2 March go, since three nightlies have 12 files
        capacity 2     ->  all but 4 March go
    """
    keep = settings.nightly_keep
    days = settings.nightly_keep_days
    newest_first = sorted(file_counts, reverse=True)
    files = 0
    for position, time in enumerate(newest_first):
        files += file_counts[time]
        is_too_old = days is not None and (datetime.now(UTC) - time) / timedelta(days=1) > days
        is_over_capacity = capacity is not None and files > capacity
        if position > 0 and (position >= keep or is_too_old or is_over_capacity):
            return set(newest_first[position:])
    return set()
