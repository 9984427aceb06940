"""Finds what no commit holds, also where `git status` has been told to look away."""

import collections
from collections.abc import Collection, Iterable
from pathlib import Path

from wheelyard._core import git
from wheelyard._core.context import Context
from wheelyard._source.history import History, read_history
from wheelyard._source.listing import Listing

UNTRACKED = "??"
_EDITED = " M"


def changes(context: Context, history: History, project: Path, found: Listing) -> dict[Path, str]:
    """Map each path that differs from the commit to git's two-letter status.

    That is each tracked file of the repository and of the project's submodules, and each
    untracked file that ``found`` lists.
    """
    changed = _status(context, history.top)
    for name in found.submodules:
        changed |= _status(context, project / name)
    overlooked = [project / name for name in found.overlooked]
    changed |= dict.fromkeys(not_as_committed(context, overlooked), _EDITED)
    return changed | {project / name: UNTRACKED for name in found.untracked}


def not_as_committed(context: Context, paths: Iterable[Path]) -> list[Path]:
    """Return those of these files that are edited, deleted or in no commit at all."""
    by_folder = collections.defaultdict(set)
    for path in paths:
        by_folder[path.parent].add(path.name)
    differing = []
    for folder, names in by_folder.items():
        same = _same_as_committed(context, folder, names)
        differing += [folder / name for name in sorted(names - same)]
    return differing


def committed_text(context: Context, path: Path) -> str | None:
    """Return a file as the commit has it, if that has it."""
    folder = path.parent
    if read_history(context, folder) and git.ask(
        context.runner, folder, "ls-tree", "HEAD", path.name
    ):
        text = git.ask(context.runner, folder, "cat-file", "blob", f"HEAD:./{path.name}")
        return text.removeprefix("\N{BYTE ORDER MARK}")
    return None


def _status(context: Context, top: Path) -> dict[Path, str]:
    # A submodule counts here only if it is at another commit, whatever `.gitmodules` asks for.
    options = ["--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"]
    listed = git.ask(
        context.runner, top, "--no-optional-locks", "status", "--porcelain", "-z", *options
    )
    return {top / line[3:]: line[:2] for line in listed.split("\0") if line}


def _same_as_committed(context: Context, folder: Path, names: Collection[str]) -> set[str]:
    """Have git compare files with a new index, which holds no mark that hides an edit."""
    if not (folder.is_dir() and read_history(context, folder)):
        return set()
    entries = {}
    for line in git.ask(context.runner, folder, "ls-tree", "-z", "--full-name", "HEAD").split("\0")[
        :-1
    ]:
        name = line.partition("\t")[2].rpartition("/")[2]
        if name in names:
            entries[name] = f"{line}\0"
    with context.scratch() as scratch:
        env = git.env({"core.ignoreStat": "false", "core.splitIndex": "false"})
        env["GIT_INDEX_FILE"] = str(scratch / "index")
        fill = ["update-index", "-z", "--index-info"]
        git.ask(context.runner, folder, *fill, variables=env, given="".join(entries.values()))
        modified = git.ask(context.runner, folder, "ls-files", "-z", "--modified", variables=env)
    return entries.keys() - modified.split("\0")
