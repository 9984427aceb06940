"""Lists a project's files as git sees them: tracked or unignored, with those of submodules."""

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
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
_PROGRAM_MODE = "100755"
_LINK_MODE = "120000"


@dataclass
class Listing:
    """The files below one folder, by their relative names."""

    tracked: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)
    missing_submodules: list[str] = field(default_factory=list)
    outside_sparse_checkout: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)  # Tracked, and gone from the disk.
    overlooked: list[str] = field(default_factory=list)  # Git is told not to notice their edits.
    links: list[str] = field(default_factory=list)  # The tracked files that are symlinks.
    perhaps_from_sdist: list[str] = field(default_factory=list)  # Ignored, and so not listed.
    # With `core.fileMode` off, the files whose executable bit is not the one that git has.
    executable: dict[str, bool] = field(default_factory=dict)
    flattened_links: list[str] = field(default_factory=list)  # `core.symlinks` made them files.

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


def is_tracked(context: Context, missing: Path) -> bool:
    """Say whether a path that is not there is in git's index, or in a submodule that is."""
    tops = [folder for folder in missing.parents if (folder / ".git").exists()]
    if not tops:
        return False
    name = PurePosixPath(missing.relative_to(tops[0]).as_posix())
    entries = map(PurePosixPath, _ls_files(context, tops[0], git.env(), "--", name.parts[0]))
    return any(name.is_relative_to(entry) or entry.is_relative_to(name) for entry in entries)


def ignored_files(context: Context, folder: Path) -> list[str]:
    """Return the files that git ignores. An ignored folder comes once, with a slash at its end."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory")
    with _git_env(context, folder) as env:
        return _ls_files(context, folder, env, *options)


def is_below(name: str, folders: Sequence[str]) -> bool:
    """Say whether a relative name is one of these, or lies in one of them."""
    return any(PurePosixPath(name).is_relative_to(folder) for folder in folders)


def fingerprint(path: Path, project: Path, *, is_executable: bool | None = None) -> str:
    """Describe a file by its contents and its executable bit, or a symlink by its target.

    A link out of the project counts as the file behind it, which a copy could not reach.
    ``is_executable`` replaces the bit on disk.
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
    if is_executable is None:
        is_executable = _is_executable(path)
    return f"{'program' if is_executable else 'file'} {files.sha256(path)}"


def _is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IXUSR)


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
    modes = {}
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
            elif not path.exists():
                listing.deleted.append(name)
            if path.is_symlink():
                listing.links.append(name)
            elif is_there:
                modes[name] = mode
            if status != _ORDINARY:
                listing.overlooked.append(name)
    _add_unkept_modes(context, listing, project, prefix, modes)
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


def _add_unkept_modes(
    context: Context, listing: Listing, project: Path, prefix: str, modes: Mapping[str, str]
) -> None:
    """Note where plain files differ from the index's ``modes``, and git is set not to mind.

    git sets itself so on a file system that has no executable bit, or no symlinks.
    """

    def is_off(setting: str) -> bool:
        query = ["config", "--type=bool", "--default=true", setting]
        return git.ask(context.runner, project / prefix, *query).strip() == "false"

    links = [name for name, mode in modes.items() if mode == _LINK_MODE]
    if links and is_off("core.symlinks"):
        listing.flattened_links += links
    wanted = {name: mode == _PROGRAM_MODE for name, mode in modes.items()}
    differing = {name: bit for name, bit in wanted.items() if bit != _is_executable(project / name)}
    if differing and is_off("core.fileMode"):
        listing.executable |= differing


def _add_ignored_sdist_files(
    context: Context, listing: Listing, folder: Path, env: dict[str, str], left_out: Sequence[str]
) -> None:
    """Add the ignored files that came with an sdist. Only git's index would have kept them in."""
    sdist = unpacked_sdist.find(context.root.resolve(), folder)
    if sdist is None:
        return
    for name in _ls_files(context, folder, env, "--others", "--ignored", "--exclude-standard"):
        if not is_input(folder, name, left_out):
            continue
        if sdist.is_doubtful(folder / name):
            listing.perhaps_from_sdist.append(name)
        elif sdist.has(folder / name):
            listing.untracked.append(name)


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
