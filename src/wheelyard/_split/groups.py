"""Divides one machine's wheels by Python, where they hold a few builds of their large files.

CI machines differ, so three Pythons may have one build of a library and five another. No file is
then common to all, but each group can share a companion that is tagged for its Pythons:

    mycc_libs-1.0-cp311.cp312.cp313-none-win_amd64.whl
    mycc_libs-1.0-cp310.cp314.cp315-none-win_amd64.whl
"""

import collections
import re
from collections.abc import Sequence

from wheelyard._split.survey import Movable, Survey

_FOR_ONE_VERSION = re.compile(r"cp3\d+[a-z]*")  # An ABI tag. Later Pythons accept abi3 too.


def by_build(wheels: Sequence[Survey]) -> list[list[Survey]]:
    """Return the groups. There is only one, unless several would store fewer bytes."""
    by_version = collections.defaultdict(list)
    for wheel in wheels:
        tags = wheel.tree.tags
        versions = {tag.interpreter for tag in tags}
        if len(versions) > 1 or not all(_FOR_ONE_VERSION.fullmatch(tag.abi) for tag in tags):
            return [[*wheels]]
        by_version[versions.pop()].append(wheel)
    held = {version: _in_all(group) for version, group in by_version.items()}
    counts = collections.Counter(file for files in held.values() for file in files)
    groups: dict[frozenset[Movable], list[Survey]] = collections.defaultdict(list)
    for version, files in held.items():
        repeated = frozenset(file for file in files if counts[file] > 1)
        groups[repeated] += by_version[version]
    divided = list(groups.values())
    return divided if sum(map(_saving, divided)) > _saving(wheels) else [[*wheels]]


def _in_all(wheels: Sequence[Survey]) -> set[Movable]:
    """Return the large files that every one of these wheels has."""
    first, *others = wheels
    large = {file for file in first.movable if first.is_large(file)}
    return large.intersection(*(wheel.movable for wheel in others))


def _saving(wheels: Sequence[Survey]) -> int:
    """Return the bytes that one companion for these wheels would save."""
    one_copy = sum(map(wheels[0].packed_size, _in_all(wheels)))
    return one_copy * (len(wheels) - 1)
