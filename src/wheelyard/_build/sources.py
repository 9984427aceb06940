"""The project's tracked and unignored files: their cache key, and writable copies of them."""

import dataclasses
import fnmatch
import os
import shutil
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wheelyard._build import listing
from wheelyard._build.history import History, read_history
from wheelyard._build.listing import fingerprint
from wheelyard._config.load import Config, read_text
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.store import Inputs

CONFIG = "pyproject.toml"
HISTORY = "git history"
# The files beside the config that start wheelyard. Upgrading it edits them.
FRONT_END_FILES = ("noxfile.py", "tasks.py", ".github/workflows/wheelyard.yml", "env/wheelyard-*")
_OBJECTS = Path("/mnt/git-objects")  # Where a container finds each repository's history.
_SHOWN = 3


@dataclass(frozen=True)
class Sources:
    """The project's files as they were at one moment, committed or not."""

    folder: Path
    contents: Mapping[str, str]  # Each file's fingerprint.
    history: History | None = None
    submodules: Mapping[str, History] = field(default_factory=dict)
    uncommitted: Mapping[str, str] = field(default_factory=dict)  # Files that are new to git.
    absent: Sequence[str] = ()  # Tracked, and not checked out.
    # Our own files among them, each with a digest of the part that is not ours.
    own_files: Mapping[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """A digest of every byte."""
        return files.digest(self.contents)

    @property
    def key(self) -> str:
        """A digest of what every build depends on. Backends ask git which files it tracks."""
        contents = {**self.contents, **self.own_files}
        contents = {name: value for name, value in contents.items() if value}
        uncommitted = {name: how for name, how in self.uncommitted.items() if name in contents}
        return files.digest([contents, uncommitted, self.history is not None])

    @property
    def optional_inputs(self) -> Inputs:
        """What only some builds depend on. It joins the key of a build that was seen to read it."""
        histories = [self.history, *self.submodules.values()]
        commits = [[history.commit, history.tags] for history in histories if history]
        own_files = {name: self.contents[name] for name in self.own_files}
        return {HISTORY: files.digest(commits), **own_files}

    @property
    def mounts(self) -> dict[Path, Path]:
        """The folders of git objects that a container must see, and their paths there."""
        histories = filter(None, [self.history, *self.submodules.values()])
        return {history.objects: _OBJECTS / str(n) for n, history in enumerate(histories)}

    def copy(
        self,
        context: Context,
        destination: Path,
        *,
        for_container: bool = False,
        earlier: Sequence[str] = (),
    ) -> Path:
        """Copy the files, with git's metadata in reach. Return the project's folder there.

        ``earlier`` names the files of a copy that is already there. Those that have not changed
        keep their modification times, so that Ninja leaves them alone.
        """
        project = destination / self.history.prefix if self.history else destination
        project.mkdir(parents=True, exist_ok=True)
        for name in set(earlier) - self.contents.keys():
            (project / name).unlink(missing_ok=True)
        for name, expected in self.contents.items():
            is_there = bool(earlier) and os.path.lexists(project / name)
            if not is_there or fingerprint(project / name, project) != expected:
                self._copy_file(name, project)
        repositories = {project / name: history for name, history in self.submodules.items()}
        if self.history:
            repositories[destination] = self.history
        for top in repositories:
            top.mkdir(parents=True, exist_ok=True)
            files.remove_tree(top / ".git")
        for top, history in repositories.items():
            objects = self.mounts[history.objects] if for_container else None
            history.recreate(context, top, objects=objects)
        return project

    def _copy_file(self, name: str, project: Path) -> None:
        expected = self.contents[name]
        copy = project / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        if expected.startswith("link "):
            copy.symlink_to(expected.removeprefix("link "))
            return
        shutil.copyfile(self.folder / name, copy)
        copy.chmod(0o755 if expected.startswith("program ") else 0o644)
        if fingerprint(copy, project) != expected:
            raise WheelyardError(f"{name} changed during this run.", "run it again.")


def read_sources(context: Context, folder: Path, left_out: tuple[str, ...] = ()) -> Sources:
    """List and digest the project in ``folder``, which need not be in a git repository."""
    folder = folder.resolve()
    history = read_history(context, folder)
    found = listing.list_files(context, folder, left_out)
    _warn_of_absent_files(found)
    if history is None and (folder / "PKG-INFO").is_file():
        _warn_of_ignored_sdist_files(context, folder)
    contents = {name: fingerprint(folder / name, folder) for name in found.names}
    _warn_of_links_to_ignored_files(folder, contents)
    uncommitted = dict.fromkeys(found.untracked, "untracked")
    for path, status in (history.changes(context, [folder]) if history else {}).items():
        if "A" in status:
            uncommitted[path.relative_to(folder).as_posix()] = "staged"
    submodules = {name: read_history(context, folder / name) for name in found.submodules}
    return Sources(
        folder,
        contents,
        history,
        submodules={name: inner for name, inner in submodules.items() if inner},
        uncommitted=uncommitted,
        absent=[*found.missing_submodules, *found.outside_sparse_checkout],
        own_files=dict(_own_files(context.root.resolve(), folder, contents)),
    )


def of_config(context: Context, config: Config) -> Sources:
    """Read the project that a config describes."""
    sources = read_sources(context, config.project, config.base.leave_out)
    if sources.history is None:
        return sources
    # setuptools-scm would take the number in a tag such as `nightly-cuda-12` for a version.
    lines = sources.history.tags.splitlines(keepends=True)
    tags = "".join(line for line in lines if not _is_nightly_tag(line.split()[1], config))
    return dataclasses.replace(sources, history=dataclasses.replace(sources.history, tags=tags))


def of_sdist(folder: Path) -> Sources:
    """Take every file of an unpacked sdist, whatever its ``.gitignore`` says."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    contents = {path.relative_to(folder).as_posix(): fingerprint(path, folder) for path in paths}
    return Sources(folder, contents, own_files=dict(_own_files(folder, folder, contents)))


def listed(context: Context, folder: Path, left_out: tuple[str, ...]) -> list[PurePosixPath]:
    """Return the tracked and unignored files, with those of submodules that are not left out."""
    return list(map(PurePosixPath, listing.list_files(context, folder, left_out).names))


def named_files(context: Context, project: Path, names: Sequence[str], key: str) -> dict[str, Path]:
    """Expand the files and folders that the setting ``key`` names.

    A file that git ignores is taken only if it is named itself, or if all of a named folder is
    ignored. Even then a hidden file, such as ``.env``, stays out.
    """
    project = project.resolve()
    unignored = listing.list_files(context, project).names if names else []
    found = {}
    for name in names:
        if not (project / name).exists():
            raise UsageError(f"tool.wheelyard.{key}: there is no {project / name}.")
        if (project / name).is_file():
            found[name] = project / name
            continue
        below = [file for file in unignored if listing.is_below(file, [name])]
        for file in below or _visible_files(project, name):
            target = (project / file).resolve()
            is_inside = target.is_relative_to(project)
            # A tracked symlink must not bring an ignored file along.
            if below and is_inside and target.relative_to(project).as_posix() not in unignored:
                console.warn(f"{file} is left out: it links to a folder, or to an ignored file")
            else:
                found[file] = target
    return found


def is_front_end_file(name: str) -> bool:
    """Say whether a file, named from the config's folder, only serves to start wheelyard."""
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in FRONT_END_FILES)


def digest_without_our_table(pyproject: Path) -> str:
    """Digest what a ``pyproject.toml`` tells the build backend."""
    document = tomllib.loads(read_text(pyproject))
    tools = document.pop("tool", {})
    other_tools = {name: table for name, table in tools.items() if name != "wheelyard"}
    return files.digest(repr([document, other_tools]))  # JSON cannot hold TOML's dates.


def _own_files(root: Path, folder: Path, contents: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if root != folder:  # The config lies above the project, so none of them is copied.
        return
    for name in contents:
        if name == CONFIG:
            yield name, digest_without_our_table(folder / name)
        elif is_front_end_file(name):
            yield name, ""


def _is_nightly_tag(ref: str, config: Config) -> bool:
    name = ref.removeprefix("refs/tags/")
    nightly = config.base.publish.nightly_tag
    return name == nightly or name.startswith(f"{nightly}-")


def _visible_files(project: Path, name: str) -> Iterator[str]:
    for path in sorted((project / name).rglob("*")):
        parts = path.relative_to(project / name).parts
        if path.is_file() and not any(part.startswith(".") for part in parts):
            yield path.relative_to(project).as_posix()


def _warn_of_ignored_sdist_files(context: Context, folder: Path) -> None:
    """An sdist has no index, so its .gitignore also hides files that its project tracks."""
    hidden = []
    for name in listing.ignored_files(context, folder):
        is_generated = name == "env/" or name.endswith(".egg-info/")
        if not is_generated and not listing.is_tool_output(context, folder, folder / name / "_"):
            hidden.append(name)
    if hidden:
        console.warn(
            f"this unpacked sdist's .gitignore keeps {len(hidden)} files out of the build, such as"
            f" {', '.join(hidden[:_SHOWN])}. If they came with it, run `git init` and"
            " `git add --force .`, and commit them."
        )


def _warn_of_absent_files(found: listing.Listing) -> None:
    for name in found.missing_submodules:
        console.warn(
            f"the submodule {name} is not checked out. Run `git submodule update --init"
            " --recursive`, or list it in tool.wheelyard.leave-out."
        )
    if sparse := found.outside_sparse_checkout:
        console.warn(
            f"this sparse checkout lacks {len(sparse)} tracked files, such as"
            f" {', '.join(sparse[:_SHOWN])}. Run `git sparse-checkout disable`, or list their"
            " folders in tool.wheelyard.leave-out."
        )


def _warn_of_links_to_ignored_files(folder: Path, contents: Mapping[str, str]) -> None:
    for name, described in contents.items():
        target = (folder / name).resolve() if described.startswith("link ") else None
        if not (target and target.exists() and target.is_relative_to(folder)):
            continue
        inside = target.relative_to(folder).as_posix()
        if inside not in contents and not any(listing.is_below(f, [inside]) for f in contents):
            console.warn(
                f"{name} links to {inside}, which is ignored by git or left out. So it leads"
                " nowhere in the build's copy, unless the build makes that file."
            )
