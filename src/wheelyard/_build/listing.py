"""Lists a project's files as git sees them: tracked or unignored, with those of submodules."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wheelyard._build.history import read_history
from wheelyard._config.llvm_pin import SUBMODULE_MODE
from wheelyard._util import files, git
from wheelyard._util.context import Context
from wheelyard._util.errors import CommandError, UsageError

_SKIP_WORKTREE = "S"  # What `git ls-files -t` says of a file outside a sparse checkout.
_TOOL_FOLDERS = {".nox", "__pycache__"}


@dataclass
class Listing:
    """The files below one folder, by their relative names."""

    tracked: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    missing_submodules: list[str] = field(default_factory=list)
    outside_sparse_checkout: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return sorted([*self.tracked, *self.untracked])


def list_files(context: Context, folder: Path, left_out: Sequence[str] = ()) -> Listing:
    """List ``folder``, which need not be in a git repository."""
    listing = Listing()
    with _git_env(context, folder) as env:
        _add_repository(context, listing, folder, "", env, left_out)
    listing.untracked = [
        name for name in listing.untracked if not is_tool_output(context, folder, folder / name)
    ]
    return listing


def is_tool_output(context: Context, project: Path, untracked: Path) -> bool:
    """Say whether an untracked file is ours or Python's, and so no input even if not ignored."""
    if untracked.is_relative_to(context.root.resolve() / "wheelhouse"):
        return True
    if untracked.is_relative_to(context.cache) and not project.is_relative_to(context.cache):
        return True
    for folder in untracked.parents:
        if project.is_relative_to(folder):
            break
        if folder.name in _TOOL_FOLDERS or _is_virtual_environment(folder):
            return True
    return False


def is_ignored(context: Context, folder: Path, name: str) -> bool:
    """Say whether git would ignore a file of the project."""
    with _git_env(context, folder) as env, contextlib.suppress(CommandError):
        return bool(context.runner.ask(["git", "check-ignore", "--", name], env=env, cwd=folder))
    return False


def ignored_files(context: Context, folder: Path) -> list[str]:
    """Return the files that git ignores. An ignored folder comes once, with a slash at its end."""
    command = [
        "git",
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ]
    with _git_env(context, folder) as env:
        return context.runner.ask(command, env=env, cwd=folder).split("\0")[:-1]


def is_below(name: str, folders: Sequence[str]) -> bool:
    """Say whether a relative name is one of these, or lies in one of them."""
    return any(PurePosixPath(name).is_relative_to(folder) for folder in folders)


def fingerprint(path: Path, project: Path) -> str:
    """Describe a file by its contents and its executable bit, or a symlink by its target.

    A link out of the project counts as the file behind it, which a copy could not reach.
    """
    if path.is_symlink():
        target = os.path.realpath(path)
        if Path(target).is_relative_to(project) or not path.exists():
            return f"link {os.path.relpath(target, path.parent)}"
        if path.is_dir():
            raise UsageError(
                f"{path} links to a folder outside the project, where changes would be missed.",
                "ignore the link in .gitignore, or move that folder into the project.",
            )
    kind = "program" if path.stat().st_mode & 0o100 else "file"
    return f"{kind} {files.sha256(path)}"


def _add_repository(
    context: Context,
    listing: Listing,
    project: Path,
    prefix: str,
    env: dict[str, str],
    left_out: Sequence[str],
) -> None:
    """Add the files of the repository at ``prefix``, and then of each one inside it."""

    def ls_files(*options: str) -> set[str]:
        command = ["git", "ls-files", "-z", *options]
        return set(context.runner.ask(command, env=env, cwd=project / prefix).split("\0")) - {""}

    inner: list[str] = []
    for line in sorted(ls_files("--stage", "-t")):
        details, _, name = line.partition("\t")
        status, mode = details.split()[:2]
        name = prefix + name
        if is_below(name, left_out):
            continue
        path = project / name
        if mode == SUBMODULE_MODE:
            if (path / ".git").exists():
                inner.append(name)
            else:
                listing.missing_submodules.append(name)
        elif path.is_symlink() or path.is_file():
            listing.tracked.append(name)
        elif status == _SKIP_WORKTREE:
            listing.outside_sparse_checkout.append(name)
    for other in sorted(ls_files("--others", "--exclude-standard")):
        name = prefix + other
        if is_below(name, left_out):
            continue
        if not name.endswith("/"):
            listing.untracked.append(name)
        elif not is_tool_output(context, project, project / name / ".git"):
            inner.append(name.rstrip("/"))  # A clone that was never added as a submodule.
    for name in inner:
        listing.submodules.append(name)
        _add_repository(context, listing, project, f"{name}/", git.env(), left_out)


def _is_virtual_environment(folder: Path) -> bool:
    if not (folder / "pyvenv.cfg").exists():
        return False
    return (folder / "bin").is_dir() or (folder / "Scripts").is_dir()


@contextlib.contextmanager
def _git_env(context: Context, folder: Path) -> Iterator[dict[str, str]]:
    if read_history(context, folder):
        yield git.env()
        return
    with context.scratch() as scratch:  # An empty repository lets git read .gitignore.
        context.runner.ask(["git", "init", "--quiet", "--template=", scratch], env=git.env())
        yield git.env() | {"GIT_DIR": str(scratch / ".git"), "GIT_WORK_TREE": str(folder)}
