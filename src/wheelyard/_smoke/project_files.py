"""The files of the project that ``smoke.files`` names."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from wheelyard._core import git
from wheelyard._core.context import Context, open_context
from wheelyard._core.errors import UsageError
from wheelyard._smoke import checked_out
from wheelyard._source import listing
from wheelyard._source.history import read_history


def needed_files(project: Path, listed: Sequence[str]) -> list[Path]:
    """Expand ``smoke.files`` into files, as paths from the project.

    What git ignores differs from machine to machine, so it is left out unless it is named.
    """
    with open_context(project) as context:
        found = {file for name in listed for file in _expand(context, project, Path(name))}
    names = sorted(file for file in found if "__pycache__" not in file.parts)
    checked_out.refuse_pointers(project, names)
    return names


def executables(project: Path, names: Sequence[Path]) -> list[Path]:
    """Return those of the files that may be run, as git sees it, so that all machines agree.

    Where a file system has no executable bit, as on Windows, git has the mode in its index.
    """
    modes = _modes_in_index(project) if names else {}
    found = []
    for name in names:
        file = (project / name).resolve()
        if (modes.get(file) or file.stat().st_mode) & stat.S_IXUSR:
            found.append(name)
    return found


def _modes_in_index(project: Path) -> dict[Path, int]:
    """Return each tracked file's mode, unless git trusts the file system's."""
    with open_context(project) as context:
        history = read_history(context, project)
        if history is None:
            return {}
        query = ["config", "--type=bool", "--default=true", "core.fileMode"]
        if git.ask(context.runner, project, *query).strip() == "true":
            return {}
        listed = git.ask(
            context.runner, history.top, "ls-files", "-z", "--stage", "--recurse-submodules"
        )
    top = history.top.resolve()
    modes = {}
    for line in listed.split("\0")[:-1]:
        details, _, name = line.partition("\t")
        modes[top / name] = int(details.split()[0], 8)
    return modes


def copy(project: Path, listed: Sequence[str], destination: Path) -> None:
    """Copy the files, each to the same path below ``destination``, with the modes in the key."""
    names = needed_files(project, listed)
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project / name, destination / name)
    for name in executables(project, names):
        (destination / name).chmod(0o755)


def _expand(context: Context, project: Path, name: Path) -> Iterator[Path]:
    """Yield the files at or below a path. A link counts as what it leads to."""
    path = project / name
    if path.is_file():
        yield name
    elif path.is_dir():
        _refuse_loop(project, name)
        for entry in _entries_in(context, project, name):
            yield from _expand(context, project, name / entry)
    else:
        _refuse_absent(context, project, name)


def _entries_in(context: Context, project: Path, name: Path) -> list[Path]:
    """Return the files and the links below a folder, as paths from that folder."""
    top = project.resolve()
    folder = (project / name).resolve()
    # git looks through no link, so it is also asked about the folder's real place.
    spellings = {name.as_posix(), os.path.relpath(folder, top)}
    if any(listing.is_ignored(context, project, spelling) for spelling in spellings):
        # Such as generated data, which was asked for by name.
        paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
        tracked = set()
    else:
        # Outside a repository, git reads no .gitignore above the folder that it lists.
        if read_history(context, folder) or not folder.is_relative_to(top):
            top = folder
        found = listing.list_files(context, top)
        checked_out.refuse_gaps(project, folder, top, found)
        paths = [top / listed for listed in found.names]
        tracked = {top / listed for listed in found.tracked}
    # An untracked link to nothing, such as an editor's lock, stands for no test.
    kept = [path for path in paths if path in tracked or path.exists()]
    return [path.relative_to(folder) for path in kept if path.is_relative_to(folder)]


def _refuse_loop(project: Path, name: Path) -> None:
    folder = (project / name).resolve()
    if any((project / parent).resolve() == folder for parent in name.parents):
        raise UsageError(
            f"tool.wheelyard.smoke.files: the link {name.as_posix()} leads to a folder around it,"
            " so its copy would have no end.",
            "remove the link, or have smoke.files list only the paths beside it.",
        )


def _refuse_absent(context: Context, project: Path, name: Path) -> NoReturn:
    """Say why a path is not there. git knows the reason best, if the commit has that path."""
    path = project / name
    top = project.resolve()
    # Unlike `Path.resolve`, this takes a link that leads to itself.
    wanted = Path(os.path.realpath(path))
    checked_out.refuse_gaps(project, wanted, top, listing.list_files(context, top))
    if path.is_symlink():
        raise UsageError(
            f"tool.wheelyard.smoke.files: the link {name.as_posix()} leads to {wanted}, which is"
            " not there.",
            "commit what it leads to, or have smoke.files list only the paths beside the link.",
        )
    raise UsageError(
        f"tool.wheelyard.smoke.files: there is no {path}.",
        "give its path from the project's folder.",
    )
