"""Finds what no commit holds, also where `git status` has been told to look away."""

import collections
from collections.abc import Collection, Iterable
from pathlib import Path

from wheelyard._core import files, git
from wheelyard._core.context import Context
from wheelyard._source.history import History, read_history, status_of
from wheelyard._source.listing import Listing, list_files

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
    overlooked += [path for path in _filtered(context, project, found) if path not in changed]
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
    if read_history(context, folder) is None:
        return None
    if not git.ask(context.runner, folder, "ls-tree", "HEAD", path.name):
        return None
    text = git.ask(context.runner, folder, "cat-file", "blob", f"HEAD:./{path.name}")
    return text.removeprefix("\N{BYTE ORDER MARK}")


def edited_below(context: Context, folder: Path) -> list[Path]:
    """Return the uncommitted files in a folder. One with no commit at all has none."""
    history = read_history(context, folder)
    if history is None:
        return []
    changed = changes(context, history, folder, list_files(context, folder))
    return [path for path in changed if path.is_relative_to(folder)]


def _filtered(context: Context, project: Path, found: Listing) -> list[Path]:
    """Return the tracked files that git sees only through a clean filter."""
    remaining = set(found.tracked)
    paths = []
    for submodule in (*sorted(found.submodules, reverse=True), ""):  # The innermost come first.
        prefix = submodule and f"{submodule}/"
        own = {name for name in remaining if name.startswith(prefix)}
        remaining -= own
        names = [name.removeprefix(prefix) for name in own]
        top = project / prefix
        paths += [top / name for name in _with_filter(context, top, names)]
    return paths


def _with_filter(context: Context, folder: Path, names: Collection[str]) -> list[str]:
    """Keep the files with a filter that may drop something, as nbstripout does. LFS's does not."""
    if not names:
        return []
    given = "".join(f"{name}\0" for name in names)
    printed = git.ask(context.runner, folder, "check-attr", "-z", "--stdin", "filter", given=given)
    fields = printed.split("\0")[:-1]  # A name, the attribute and its value, for each file.
    filters = zip(fields[::3], fields[2::3], strict=True)
    return [name for name, value in filters if value not in ("unspecified", "unset", "lfs")]


def _status(context: Context, top: Path) -> dict[Path, str]:
    # A submodule counts here only if it is at another commit, whatever `.gitmodules` asks for.
    return status_of(context, top, "--untracked-files=no", "--ignore-submodules=dirty")


def _same_as_committed(context: Context, folder: Path, names: Collection[str]) -> set[str]:
    """Return the files of one folder that are as the commit has them.

    `git status` cannot tell, since the real index may mark a file as unchanged or skipped. So:

    1. The commit's entries for these files go into a new index, which has no such marks.
    2. `git ls-files --modified` compares the files with that index, and so applies git's own rules
       for line ends and modes.
    3. A file with a clean filter is also compared with a fresh checkout of it. A notebook whose
       outputs nbstripout hides from git passes step 2, and fails here.
    """
    history = read_history(context, folder) if folder.is_dir() else None
    if history is None:
        return set()
    entries = {}
    tree = git.ask(context.runner, folder, "ls-tree", "-z", "--full-name", "HEAD")
    for line in tree.split("\0")[:-1]:
        name = line.partition("\t")[2].rpartition("/")[2]
        if name in names:
            entries[name] = f"{line}\0"
    with context.scratch() as scratch:
        env = git.env({"core.ignoreStat": "false", "core.splitIndex": "false"})
        env["GIT_INDEX_FILE"] = str(scratch / "index")
        fill = ["update-index", "-z", "--index-info"]
        git.ask(context.runner, folder, *fill, variables=env, given="".join(entries.values()))
        modified = git.ask(context.runner, folder, "ls-files", "-z", "--modified", variables=env)
        same = entries.keys() - modified.split("\0")
        # git has compared what a filter leaves of a file, and a build gets all of it.
        plain = [name for name in same if not (folder / name).is_symlink()]
        if filtered := _with_filter(context, folder, plain):
            fresh = scratch / "fresh"
            check_out = ["checkout-index", f"--prefix={fresh.as_posix()}/", "-z", "--stdin"]
            given = "".join(f"{name}\0" for name in filtered)
            git.ask(context.runner, folder, *check_out, variables=env, given=given)
            for name in filtered:
                committed = fresh / history.prefix / name
                if files.text_sha256(folder / name) != files.text_sha256(committed):
                    same.remove(name)
    return same
