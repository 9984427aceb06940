"""Notices a build that looked for something that ``components = "auto"`` left out of LLVM.

Such a build need not fail. It may go on without the library, or take this machine's own tool.
CMake logs its searches. For any other program, each left-out tool has a trap on ``PATH``.
"""

import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml

from wheelyard._core import files
from wheelyard._core.errors import WheelyardError
from wheelyard._llvm import not_built

# CMake logs its searches from version 4.1. The other events hold whatever a compiler printed.
_SEARCH = re.compile(r'(?m)^    kind: "find-v1"\n(?:    .*\n)*')
_TRAPS = "left-out-tools"
_CALLS = "left-out-tools.log"
_TRAP = """#!/bin/sh
echo {name} >> {calls}
echo "This LLVM was built without" {name} >&2
exit 127
"""
# Build systems take these in place of binutils if they are there, and do as well without.
_BINUTILS = re.compile(r"llvm-(addr2line|ar|dlltool|nm|objcopy|objdump|ranlib|readelf|strip)")


class LeftOutError(WheelyardError):
    """A build wanted these ``components``, and so its result is not what a whole LLVM gives."""

    def __init__(self, components: Collection[str]) -> None:
        names = ", ".join(sorted(components))
        cause = f"The project's build looked for {names}, which this LLVM was built without."
        super().__init__(cause, "add that to llvm.components.")
        self.components = set(components)


def set_traps(folder: Path, prefix: Path) -> list[Path]:
    """Return what to put on ``PATH`` before the machine's folders, for a build in ``folder``."""
    tools = [name for name in not_built.tools(prefix) if not _BINUTILS.fullmatch(name)]
    files.remove_tree(folder / _TRAPS)
    (folder / _CALLS).unlink(missing_ok=True)
    if not tools:
        return []
    (folder / _TRAPS).mkdir()
    calls = shlex.quote(str(folder / _CALLS))
    for name in tools:
        trap = folder / _TRAPS / name
        trap.write_text(_TRAP.format(name=shlex.quote(name), calls=calls), "utf-8")
        trap.chmod(0o755)
    return [folder / _TRAPS]


def refuse_unmet(folder: Path, prefix: Path) -> None:
    """Fail if the build in ``folder`` searched for a left-out part of this install, or ran one."""
    left_out = not_built.names(prefix)
    if not left_out:
        return
    calls = folder / _CALLS
    missed = set(calls.read_text("utf-8").split()) if calls.exists() else set()
    for search in _searches(folder):
        # CMake looks for llvm-ar and the like by itself, whether or not the build uses them.
        if search["variable"].startswith("CMAKE_") or not _is_unmet_in(prefix, search):
            continue
        missed |= left_out.intersection(map(not_built.component_of, search.get("names", ())))
    if missed:
        raise LeftOutError(missed)


def _searches(folder: Path) -> Iterator[dict[str, Any]]:
    for log in folder.rglob("CMakeConfigureLog.yaml"):
        yield from map(yaml.safe_load, _SEARCH.findall(log.read_text("utf-8", "replace")))


def _is_unmet_in(prefix: Path, search: dict[str, Any]) -> bool:
    """Say whether a search looked into the install, and found nothing there."""

    def is_inside(path: str) -> bool:
        return Path(path).is_relative_to(prefix)

    was_searched = any(map(is_inside, search.get("candidate_directories") or ()))
    return was_searched and not is_inside(search["found"] or "")
