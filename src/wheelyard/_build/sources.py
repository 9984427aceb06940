"""The project's tracked and unignored files: their digest, and writable copies of them."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wheelyard._config.load import Config
from wheelyard._util import console, files, git
from wheelyard._util.errors import CommandError, UsageError, WheelyardError
from wheelyard._util.context import Context
from wheelyard._build.history import History, read_history

_NEVER_INPUTS = {".nox", "__pycache__", "wheelhouse"}


@dataclass(frozen=True)
class Sources:
    """The project's files as they were at one moment, committed or not."""

    folder: Path
    contents: dict[str, str]
    history: History | None
    dirty: bool
    left_out: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return files.digest(self.contents)

    def copy(self, context: Context, destination: Path, objects: Path | None = None) -> Path:
        """Copy the files, with git's metadata in reach. Return the project's folder there."""
        project = destination / self.history.prefix if self.history else destination
        project.mkdir(parents=True)
        for name, expected in self.contents.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            if expected.startswith("link "):
                (project / name).symlink_to(expected.removeprefix("link "))
                continue
            shutil.copyfile(self.folder / name, project / name)
            (project / name).chmod(0o755 if expected.startswith("program ") else 0o644)
            if _fingerprint(project / name, project) != expected:
                raise WheelyardError(f"{name} changed during this run.", "run it again.")
        if self.history:
            self.history.recreate(context, destination, objects, self.left_out)
        return project


def read_sources(context: Context, folder: Path, left_out: tuple[str, ...] = ()) -> Sources:
    """List and digest the project in ``folder``, which need not be in a git repository."""
    folder = folder.resolve()
    history = read_history(context, folder)
    names = listed(context, folder, left_out)
    marks = (name for name in names if name.name == "pyvenv.cfg")
    environments = {
        mark.parent
        for mark in marks
        if any((folder / mark).with_name(name).is_dir() for name in ("bin", "Scripts"))
    }

    def is_input(path: Path) -> bool:
        name = PurePosixPath(Path(os.path.relpath(path, folder)).as_posix())
        return not (
            _NEVER_INPUTS.intersection(name.parts[:-1])
            or environments.intersection(name.parents)
            or any(map(name.is_relative_to, left_out))
            or (path.is_relative_to(context.cache) and not folder.is_relative_to(context.cache))
        )

    contents = {
        str(name): _fingerprint(folder / name, folder)
        for name in sorted(names)
        if is_input(folder / name)
    }
    watched = (folder, context.root / "pyproject.toml", context.root / "env")
    dirty = history is None or any(map(is_input, history.changes(context, watched)))
    return Sources(folder, contents, history, dirty, left_out)


def listed(context: Context, folder: Path, left_out: tuple[str, ...]) -> list[PurePosixPath]:
    """Return the tracked and unignored files, with those of submodules that are not left out."""
    with _git_env(context, folder) as env:
        return list(_listed(context, folder, env, {folder / name for name in left_out}))


def is_ignored(context: Context, folder: Path, name: str) -> bool:
    """Say whether git would ignore a file of the project."""
    with _git_env(context, folder) as env, contextlib.suppress(CommandError):
        return bool(context.runner.ask(["git", "check-ignore", "--", name], env=env, cwd=folder))
    return False


@contextlib.contextmanager
def _git_env(context: Context, folder: Path) -> Iterator[dict[str, str]]:
    with context.scratch() as scratch:
        env = git.env()
        if read_history(context, folder) is None:  # An empty repository lets git read .gitignore.
            context.runner.ask(["git", "init", "--quiet", "--template=", scratch], env=env)
            env |= {"GIT_DIR": str(scratch / ".git"), "GIT_WORK_TREE": str(folder)}
        yield env


def _listed(
    context: Context, folder: Path, env: dict[str, str], left_out: set[Path]
) -> Iterator[PurePosixPath]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in set(context.runner.ask(command, env=env, cwd=folder).split("\0")) - {""}:
        path = folder / name
        if path.is_symlink() or path.is_file():
            yield PurePosixPath(name)
        elif path.is_dir() and not any(map(path.is_relative_to, left_out)):  # A submodule.
            if (path / ".git").exists():
                yield from (name / inner for inner in _listed(context, path, git.env(), left_out))
            else:
                console.warn(
                    f"the submodule {name} is not checked out. Run `git submodule update --init"
                    " --recursive`, or list it in tool.wheelyard.leave-out."
                )


def _fingerprint(path: Path, project: Path) -> str:
    """A link out of the project counts as the file behind it, which a copy could not reach."""
    if path.is_symlink():
        target = os.path.realpath(path)
        if Path(target).is_relative_to(project) or not path.exists():
            return f"link {os.path.relpath(target, path.parent)}"
        if path.is_dir():
            raise UsageError(
                f"{path} links to a folder outside the project, where changes would be missed.",
                "ignore the link in .gitignore, or move that folder into the project.",
            )
    return f"{'program' if path.stat().st_mode & 0o100 else 'file'} {files.sha256(path)}"


def of_config(context: Context, config: Config) -> Sources:
    """Read the project that a config describes."""
    return read_sources(context, config.project, config.base.leave_out)


def of_sdist(folder: Path) -> Sources:
    """Take every file of an unpacked sdist, whatever its ``.gitignore`` says."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    contents = {path.relative_to(folder).as_posix(): _fingerprint(path, folder) for path in paths}
    return Sources(folder, contents, None, dirty=False)
