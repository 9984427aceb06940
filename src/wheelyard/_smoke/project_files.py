"""The files of the project that ``smoke.files`` names."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._build import listing
from wheelyard._build.history import read_history
from wheelyard._util.context import open_context
from wheelyard._util.errors import UsageError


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


def copy(project: Path, listed: Sequence[str], destination: Path) -> None:
    """Copy the files, each to the same path below ``destination``."""
    for file in needed_files(project, listed):
        (destination / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / file, destination / file)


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
