"""A project's git submodules, and the LLVM commit that one of them pins."""

import re
from pathlib import Path
from typing import NamedTuple

from wheelyard._core import git
from wheelyard._core.context import Context
from wheelyard._core.runner import Runner

_LLVM_URL = re.compile(r"llvm(-project)?(\.git)?/?$", re.IGNORECASE)


class CommitPin(NamedTuple):
    """Where the project names an LLVM commit. ``url`` is empty if it names no repository."""

    where: str
    url: str
    commit: str


def listed(root: Path) -> dict[str, str]:
    """Map the folder of each submodule below ``root`` to its URL."""
    # A query writes no log, so the runner never uses its folder.
    entries = git.submodules_around(Runner(root), root)
    return {entry.folder: entry.url for entry in entries if not entry.folder.startswith("../")}


def llvm_pins(context: Context) -> list[CommitPin]:
    """Return the commits of the submodules that are LLVM, whether checked out or not."""
    pins = []
    for folder, url in listed(context.root).items():
        is_llvm = _LLVM_URL.search(url) or folder.endswith("llvm-project")
        if is_llvm and (commit := git.staged_commit(context.runner, context.root, folder)):
            pins.append(CommitPin(folder, url, commit))
    return pins
