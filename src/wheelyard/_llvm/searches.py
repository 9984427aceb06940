"""Notices a build that searched an install of ``components = "auto"`` for something left out.

Such a build need not fail. It may go on without the library, or take this machine's own tool.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from wheelyard._llvm import not_built
from wheelyard._util.errors import CommandError

# CMake logs its searches from version 4.1. The other events hold whatever a compiler printed.
_SEARCH = re.compile(r'(?m)^    kind: "find-v1"\n(?:    .*\n)*')


def refuse_unmet(folder: Path, prefix: Path) -> None:
    """Fail as a link would, if a CMake build below ``folder`` missed a part of this install."""
    left_out = not_built.names(prefix)
    if not left_out:
        return
    missed = set()
    for search in _searches(folder):
        # CMake looks for llvm-ar and the like by itself, whether or not the build uses them.
        if search["variable"].startswith("CMAKE_") or not _is_unmet_in(prefix, search):
            continue
        missed |= left_out.intersection(map(not_built.component_of, search.get("names", ())))
    if missed:
        cause = f"The project's CMake looked for {', '.join(sorted(missed))}, which was not built."
        raise CommandError(cause, "add it to llvm.components.", not_built.complaint(missed))


def _searches(folder: Path) -> Iterator[dict[str, Any]]:
    for log in folder.rglob("CMakeConfigureLog.yaml"):
        yield from map(yaml.safe_load, _SEARCH.findall(log.read_text("utf-8", "replace")))


def _is_unmet_in(prefix: Path, search: dict[str, Any]) -> bool:
    def is_inside(path: str) -> bool:
        return Path(path).is_relative_to(prefix)

    was_searched = any(map(is_inside, search.get("candidate_directories") or ()))
    return was_searched and not is_inside(search["found"] or "")
