"""Files of the build machine that a binary opens by a path, which bundling cannot keep working."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._core.errors import WheelyardError

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".rs", ".f90")
_OR_EXCLUDE = "If users have it, or it is optional, list it in repair.exclude (--exclude)."


def listing(folder: Path) -> list[str]:
    """Return the names in a folder of a search path."""
    try:
        return sorted(path.name for path in folder.iterdir())
    except OSError:  # An RPATH may name a folder that is gone, or closed to us.
        return []


def files_among(folder: Path, paths: Iterable[str]) -> Iterator[Path]:
    """Yield the files to which relative paths lead from a folder."""
    first_steps = {".", "..", *listing(folder)}
    for path in paths:
        if path.partition("/")[0] in first_steps and os.path.isfile(folder / path):  # noqa: PTH113
            yield Path(os.path.normpath(folder / path))


def only_on_this_machine(binary: Binary, path: Path) -> WheelyardError:
    return WheelyardError(
        f"{binary.path.name} may open {path}, a path that only this machine has.",
        f"open it by its name, with its folder on the RPATH. {_OR_EXCLUDE}",
    )


def no_longer_beside(library: Binary, path: Path) -> WheelyardError:
    return WheelyardError(
        f"{library.path.name} may open {path} from its own folder, which fails once it is bundled.",
        f"install both into the wheel, as they lie now. {_OR_EXCLUDE}",
    )
