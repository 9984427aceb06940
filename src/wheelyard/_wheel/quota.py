"""Says how large a whole release is, and how many more of them an index has room for."""

import collections
from collections.abc import Mapping

from packaging.utils import canonicalize_name

from wheelyard._util import console

OF_PYPI = 10 << 30


def describe(
    sizes: Mapping[str, int], quota: int | None, used: Mapping[str, int] | None = None
) -> str:
    """``sizes`` are by file name. ``used`` is what each project's other files take, if known.

    A companion is a project with a quota of its own, so the fullest project decides.
    """
    projects: collections.Counter[str] = collections.Counter()
    for file, size in sizes.items():
        name = file.partition("-")[0] if file.endswith(".whl") else file.rpartition("-")[0]
        projects[canonicalize_name(name)] += size
    total = sum(sizes.values())
    count = "1 file" if len(sizes) == 1 else f"{len(sizes)} files"
    text = f"The whole release is {total:,} bytes ({console.megabytes(total)}), in {count}."
    if not (quota and total):
        return text
    more = {
        name: (quota - (used or {}).get(name, 0)) // size - 1 for name, size in projects.items()
    }
    fullest = min(more, key=more.__getitem__)
    text += f" After it, {max(more[fullest], 0):,} more fit in {fullest}'s quota of {quota:,} bytes"
    return text + (", if that holds nothing yet." if used is None else ".")
