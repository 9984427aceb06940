"""Lists a project's files as git sees them: tracked or unignored, with those of submodules."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wheelyard._core import files, git
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._llvm import component_list
from wheelyard._source import unpacked_sdist
from wheelyard._source.history import read_history
from wheelyard._source.own_output import is_published_output, is_tool_output

# What `git ls-files -v` says of a file. It is in lower case if git assumes that it is unchanged.
_ORDINARY = "H"
_SKIP_WORKTREE = "S"


@dataclass
class Listing:
    """The files below one folder, by their relative names."""

    tracked: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    missing_submodules: list[str] = field(default_factory=list)
    outside_sparse_checkout: list[str] = field(default_factory=list)
    overlooked: list[str] = field(default_factory=list)  # Git is told not to notice their edits.
    links: list[str] = field(default_factory=list)  # The tracked files that are symlinks.
    perhaps_from_sdist: list[str] = field(default_factory=list)  # Ignored, and so not listed.

    @property
    def names(self) -> list[str]:
        return sorted([*self.tracked, *self.untracked])


def list_files(context: Context, folder: Path, left_out: Sequence[str] = ()) -> Listing:
    """List ``folder``, which need not be in a git repository."""
    listing = Listing()
    with _git_env(context, folder) as env:
        _add_repository(context, listing, folder, "", env, left_out)
        if "GIT_DIR" in env:  # There is no history.
            _add_ignored_sdist_files(context, listing, folder, env, left_out)
    listing.untracked = [
        name for name in listing.untracked if not is_tool_output(context, folder, folder / name)
    ]
    return listing


def is_input(project: Path, name: str, left_out: Sequence[str]) -> bool:
    """Say whether a build gets a file that git does not ignore."""
    return not (is_below(name, left_out) or is_published_output(project, name))


def is_lock(name: str) -> bool:
    """Say whether a file, named from the config's folder, is one that pins the build's tools."""
    path = PurePosixPath(name)
    return name == component_list.FILE or (str(path.parent) == "env" and path.suffix == ".yml")


def is_ignored(context: Context, folder: Path, name: str) -> bool:
    """Say whether git would ignore a file of the project."""
    with _git_env(context, folder) as env, contextlib.suppress(CommandError):
        query = ["check-ignore", "--", name]  # It refuses the option for literal paths.
        return bool(git.ask(context.runner, folder, *query, variables=env, literal_paths=False))
    return False


def ignored_files(context: Context, folder: Path) -> list[str]:
    """Return the files that git ignores. An ignored folder comes once, with a slash at its end."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    with _git_env(context, folder) as env:
        return _ls_files(context, folder, env, *options)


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
    submodules = []
    for line in _ls_files(context, project / prefix, env, "--stage", "-v"):
        details, _, name = line.partition("\t")
        status, mode = details.split()[:2]
        name = prefix + name
        if not is_input(project, name, left_out):
            continue
        path = project / name
        is_there = path.is_symlink() or path.is_file()
        if mode == git.SUBMODULE_MODE:
            if (path / ".git").exists():
                submodules.append(name)
            else:
                listing.missing_submodules.append(name)
        elif status.upper() == _SKIP_WORKTREE and not is_there:
            listing.outside_sparse_checkout.append(name)
        else:
            if is_there:
                listing.tracked.append(name)
            if path.is_symlink():
                listing.links.append(name)
            if status != _ORDINARY:
                listing.overlooked.append(name)
    for name in submodules:
        listing.submodules.append(name)
        _add_repository(context, listing, project, f"{name}/", git.env(), left_out)

    for other in _ls_files(context, project / prefix, env, "--others", "--exclude-standard"):
        name = prefix + other
        if not is_input(project, name, left_out):
            continue
        if not name.endswith("/"):
            listing.untracked.append(name)
        elif not is_tool_output(context, project, project / name / ".git"):
            # A clone that was never added as a submodule. The project's commit has none of it.
            clone = Listing()
            _add_repository(context, clone, project, name, git.env(), left_out)
            listing.submodules += [name.rstrip("/"), *clone.submodules]
            listing.untracked += clone.names


def _add_ignored_sdist_files(
    context: Context, listing: Listing, folder: Path, env: dict[str, str], left_out: Sequence[str]
) -> None:
    """An sdist has no index, so its .gitignore also hides files that its project tracks."""
    root = context.root.resolve()
    sdist = unpacked_sdist.find(root, folder)
    if sdist is None:
        return
    for name in _ls_files(context, folder, env, "--others", "--ignored", "--exclude-standard"):
        path = folder / name
        if name.endswith("/") or not is_input(folder, name, left_out):
            continue
        if is_tool_output(context, folder, path):
            continue
        if sdist.brought(path):
            # A file such as `.env` keeps its old time when it is moved here.
            is_hidden = any(part.startswith(".") for part in PurePosixPath(name).parts)
            (listing.perhaps_from_sdist if is_hidden else listing.untracked).append(name)
        elif not sdist.kept_times and path.parent != root / "env":  # `init` writes that folder.
            listing.perhaps_from_sdist.append(name)


def _ls_files(context: Context, folder: Path, env: dict[str, str], *options: str) -> list[str]:
    printed = git.ask(context.runner, folder, "ls-files", "-z", *options, variables=env)
    return sorted(set(printed.split("\0")) - {""})


@contextlib.contextmanager
def _git_env(context: Context, folder: Path) -> Iterator[dict[str, str]]:
    if read_history(context, folder):
        yield git.env()
        return
    with context.scratch() as scratch:  # An empty repository lets git read .gitignore.
        git.ask(context.runner, scratch, "init", "--quiet", "--template=")
        yield git.env() | {"GIT_DIR": str(scratch / ".git"), "GIT_WORK_TREE": str(folder)}
