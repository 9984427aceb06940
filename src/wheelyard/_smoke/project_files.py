"""The files of the project that ``smoke.files`` names."""

import shutil
import stat
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import git
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError
from wheelyard._source import listing
from wheelyard._source.history import read_history


def needed_files(project: Path, listed: Sequence[str]) -> list[Path]:
    """Expand ``smoke.files`` into files, as paths from the project.

    What git ignores differs from machine to machine, so it is left out unless it is named.
    """
    found: set[Path] = set()
    for name in listed:
        path = project / name
        if not path.exists():
            raise UsageError(
                f"tool.wheelyard.smoke.files: there is no {path}.",
                "give its path from the project's folder.",
            )
        if path.is_dir():
            found.update(name / file for file in _files_in(project, name))
        else:
            found.add(Path(name))
    return sorted(file for file in found if "__pycache__" not in file.parts)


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


def _files_in(project: Path, name: str) -> list[Path]:
    """Return the files in a folder of the project, as paths from that folder."""
    folder = (project / name).resolve()
    with open_context(project) as context:
        if listing.is_ignored(context, project, name):
            paths = list(folder.rglob("*"))  # Such as generated data, which was asked for by name.
        else:
            # Outside a repository, git reads no .gitignore above the folder that it lists.
            top = folder if read_history(context, folder) else project.resolve()
            paths = [top / listed for listed in listing.list_files(context, top).names]
    inside = (path for path in paths if path.is_relative_to(folder))
    return [path.relative_to(folder) for path in inside if path.is_file()]
