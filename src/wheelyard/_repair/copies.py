"""Chooses which copies of one library stay in a wheel, where nothing renames symbols.

A wheel holds no symbolic links, so ``libx.dylib -> libx.1.dylib`` becomes two files. An earlier
repair may also have bundled a library that the wheel has itself. A copy goes only if nothing but
a link can reach it, since repair can make a link lead to another copy.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from wheelyard._binary.formats import Binary
from wheelyard._facts.file_names import FileNames, checksum_of
from wheelyard._repair.request import Matcher
from wheelyard._wheel.filenames import BUNDLE_FOLDERS

_Binary = TypeVar("_Binary", bound=Binary)


def is_bundled(file: Path) -> bool:
    """Say whether an earlier repair put a file where it is."""
    return file.parent.name.endswith(BUNDLE_FOLDERS)


def spares(
    twins: Sequence[_Binary],
    names: FileNames[_Binary],
    keep: Matcher,
    serves_other_builds: Callable[[_Binary], bool],
) -> dict[_Binary, _Binary]:
    """Map each of a library's copies that can go to one that stays.

    ``twins`` are the copies, the best first. ``keep`` is ``repair.keep``.
    ``serves_other_builds`` says whether a linker, or what it has linked, would ask for a copy.
    """

    def is_reached(copy: _Binary) -> bool:
        name, folder = copy.path.name, copy.path.parent
        if copy.is_module or copy.is_program or keep(name) or checksum_of(copy):
            return True
        if is_bundled(copy.path):
            # It may be named like the wheel's own copy, so there must be a way into its folder.
            is_near = names.spells(name, beside=folder)
            return is_near or (names.spells(name) and names.spells(folder.name))
        if names.is_linked_against and serves_other_builds(copy):
            return True
        return names.spells(name) or names.may_complete(name)

    staying = list(filter(is_reached, twins)) or [twins[0]]
    return {copy: staying[0] for copy in twins if copy not in staying}
