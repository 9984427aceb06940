"""Refuses test files that the commit has and this checkout lacks.

A test runner takes whichever tests it finds. So without this, the rest would pass the gate.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from wheelyard._core.errors import UsageError, first_few
from wheelyard._source import lfs
from wheelyard._source.listing import Listing

_NARROWER = "If no test needs that, have smoke.files list only the paths beside it."


def refuse_gaps(project: Path, wanted: Path, top: Path, found: Listing) -> None:
    """Fail if something is absent in or around ``wanted``. ``found`` is the listing of ``top``."""
    kinds = (
        (
            found.missing_submodules,
            "a submodule that is not checked out",
            "run `git submodule update --init --recursive`.",
        ),
        (
            found.outside_sparse_checkout,
            "files that this sparse checkout lacks",
            "run `git sparse-checkout disable`.",
        ),
        (
            found.deleted,
            "tracked files that were deleted",
            "bring them back with `git restore`, or commit their removal.",
        ),
        (
            found.flattened_links,
            "symlinks that git checked out as plain files",
            "clone with `-c core.symlinks=true`.",
        ),
    )
    for names, what, fix in kinds:
        paths = [top / name for name in names]
        gaps = [
            path for path in paths if path.is_relative_to(wanted) or wanted.is_relative_to(path)
        ]
        _refuse(project.resolve(), gaps, what, fix)


def refuse_pointers(project: Path, names: Iterable[Path]) -> None:
    pointers = [project / name for name in names if lfs.is_pointer(project / name)]
    fix = "run `git lfs install` and `git lfs pull`."
    _refuse(project, pointers, "Git LFS pointers in place of files", fix)


def _refuse(project: Path, paths: Iterable[Path], what: str, fix: str) -> None:
    if names := [Path(os.path.relpath(path, project)).as_posix() for path in paths]:
        raise UsageError(
            f"tool.wheelyard.smoke.files reaches {what}: {first_few(names)}.", f"{fix} {_NARROWER}"
        )
