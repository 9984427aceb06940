"""The files of the project that ``smoke.files`` names."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._util import git
from wheelyard._util.errors import CommandError, UsageError
from wheelyard._util.runner import Runner

_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def needed_files(project: Path, listed: Sequence[str]) -> list[Path]:
    """Expand ``smoke.files`` into files, as paths from the project.

    What git ignores differs from machine to machine, so it is left out unless it is named.
    """
    found = set()
    for name in listed:
        path = project / name
        if not path.exists():
            raise UsageError(
                f"tool.wheelyard.smoke.files: there is no {path}.",
                "give its path from the project's folder.",
            )
        if path.is_dir():
            for file in _files_in(project, path.resolve()):
                found.add(Path(name, file.relative_to(path.resolve())))
        else:
            found.add(Path(name))
    return sorted(file for file in found if "__pycache__" not in file.parts)


def copy(project: Path, listed: Sequence[str], destination: Path) -> None:
    """Copy the files, each to the same path below ``destination``."""
    for file in needed_files(project, listed):
        (destination / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project / file, destination / file)


def _files_in(project: Path, folder: Path) -> list[Path]:
    with _git_env(project.resolve(), folder) as env:
        files = list(_unignored(folder, env))
        if files or not _succeeds(("check-ignore", "--quiet", "."), folder, env):
            return files
    # The folder itself is ignored, as generated data may be. To name it is to ask for all of it.
    return [path for path in folder.rglob("*") if path.is_file()]


def _unignored(folder: Path, env: dict[str, str]) -> Iterator[Path]:
    for name in filter(None, _git(_LIST, folder, env).split("\0")):
        path = folder / name
        if path.is_file():
            yield path
        elif not path.is_symlink() and (path / ".git").exists():
            yield from _unignored(path, git.env())


@contextlib.contextmanager
def _git_env(project: Path, folder: Path) -> Iterator[dict[str, str]]:
    """Outside a repository, an empty one lets git read the ``.gitignore`` files."""
    env = git.env()
    if _succeeds(("rev-parse", "--show-toplevel"), folder, env):
        yield env
        return
    top = project if folder.is_relative_to(project) else folder
    with tempfile.TemporaryDirectory() as scratch:
        _git(("init", "--quiet", "--template="), Path(scratch), env)
        yield env | {"GIT_DIR": f"{scratch}/.git", "GIT_WORK_TREE": str(top)}


def _git(arguments: Sequence[str], cwd: Path, env: dict[str, str]) -> str:
    return Runner(logs=cwd).ask(["git", *arguments], env=env, cwd=cwd)  # A query writes no log.


def _succeeds(arguments: Sequence[str], cwd: Path, env: dict[str, str]) -> bool:
    try:
        _git(arguments, cwd, env)
    except CommandError:
        return False
    return True
