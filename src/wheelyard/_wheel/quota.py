"""Says how large a whole release is, and how many more of them an index has room for."""

import collections
from collections.abc import Mapping

from wheelyard._core import console
from wheelyard._wheel.filenames import project_of

OF_PYPI = 10 << 30


def describe(
    sizes: Mapping[str, int], quota: int | None, used: Mapping[str, int] | None = None
) -> str:
    """``sizes`` are by file name. ``used`` is what each project's other files take, if known.

    A companion is a project with a quota of its own, so the fullest project decides.
    """
    projects: collections.Counter[str] = collections.Counter()
    for file, size in sizes.items():
        projects[project_of(file)] += size
    total = sum(sizes.values())
    count = "1 file" if len(sizes) == 1 else f"{len(sizes)} files"
    text = f"The whole release is {total:,} bytes ({console.megabytes(total)}), in {count}."
    if not (quota and total):
        return text
    releases_left = {}
    for name, size in projects.items():
        free = quota - (used or {}).get(name, 0) - size
        releases_left[name] = free // size
    fullest = min(releases_left, key=releases_left.__getitem__)
    left = max(releases_left[fullest], 0)
    text += f" After it, {left:,} more fit in {fullest}'s quota of {quota:,} bytes"
    if used is None:
        text += ", if that holds nothing yet"
    return f"{text}."
