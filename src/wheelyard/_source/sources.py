"""The project's tracked and unignored files: their cache key, and writable copies of them."""

import collections
import dataclasses
import fnmatch
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wheelyard._config.load import Config, read_text
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError, first_few
from wheelyard._core.store import Inputs
from wheelyard._source import lfs, listing, our_table
from wheelyard._source.history import History, assume_unchanged, read_history
from wheelyard._source.listing import Listing, fingerprint

CONFIG = "pyproject.toml"
HISTORY = "git history"
# The files beside the config that start wheelyard. Upgrading it edits them.
FRONT_END_FILES = (
    *("noxfile.py", "tasks.py", "env/wheelyard-*"),
    *(".github/workflows/wheelyard.yml", ".github/workflows/wheelyard.schedule.yml"),
)
_OBJECTS = Path("/mnt/git-objects")  # Where a container finds each repository's history.
_FOR_EDITORS = "compile_commands.json"  # Often a tracked link into an ignored build folder.


@dataclass(frozen=True)
class Sources:
    """The project's files as they were at one moment, committed or not."""

    folder: Path
    contents: Mapping[str, str]  # Each file's fingerprint.
    history: History | None = None
    submodules: Mapping[str, History] = field(default_factory=dict)
    uncommitted: Mapping[str, str] = field(default_factory=dict)  # Files that are new to git.
    absent: Sequence[str] = ()  # Files of the project that are not among them.
    loose_links: Sequence[str] = ()  # Links to ignored files, which only a build can make.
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

    def lfs_pointers(self, project: Path) -> list[str]:
        """Return the files of a copy that are Git LFS pointers, and not the files themselves."""
        plain = [name for name, kind in self.contents.items() if not kind.startswith("link ")]
        return [name for name in plain if lfs.is_pointer(project / name)]

    def hide_from_git(self, context: Context, copy: Path, names: Sequence[str]) -> None:
        """Keep git in a copy from opening these files, as `git describe --dirty` would."""
        by_repository = collections.defaultdict(list)
        for name in names:
            if self.uncommitted.get(name) != "untracked":
                inside = [folder for folder in self.submodules if listing.is_below(name, [folder])]
                folder = max(inside, key=len, default=".")
                by_repository[folder].append(PurePosixPath(name).relative_to(folder).as_posix())
        for folder, tracked in by_repository.items():
            assume_unchanged(context, copy / folder, tracked)

    def live_links(self, project: Path) -> list[str]:
        """Return the loose links that lead somewhere in a copy, after a build has run there."""
        return [name for name in self.loose_links if (project / name).exists()]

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
        is_executable = expected.startswith("program ")
        copy.chmod(0o755 if is_executable else 0o644)
        if fingerprint(copy, project, is_executable=is_executable) != expected:
            raise WheelyardError(f"{name} changed during this run.", "run it again.")


def read_sources(context: Context, folder: Path, left_out: tuple[str, ...] = ()) -> Sources:
    """List and digest the project in ``folder``, which need not be in a git repository."""
    folder = folder.resolve()
    return _digested(context, folder, listing.list_files(context, folder, left_out))


def list_project(context: Context, config: Config) -> Listing:
    """List the files that a build of the config's project gets."""
    project = config.project.resolve()
    found = listing.list_files(context, project, config.base.leave_out)
    # A release's notes are often written last and never committed, so no build may depend on them.
    if (notes := config.base.publish.github.notes) and found.tracked:
        file = (config.root / notes).resolve()
        found.untracked = [name for name in found.untracked if project / name != file]
    return found


def of_config(context: Context, config: Config) -> Sources:
    """Read the project that a config describes."""
    sources = _digested(context, config.project.resolve(), list_project(context, config))
    if sources.history is None:
        return sources
    # setuptools-scm would take the number in a tag such as `nightly-cuda-12` for a version.
    lines = sources.history.tags.splitlines(keepends=True)
    tags = "".join(line for line in lines if not _is_nightly_tag(line.split()[1], config))
    return dataclasses.replace(sources, history=dataclasses.replace(sources.history, tags=tags))


def _digested(context: Context, folder: Path, found: Listing) -> Sources:
    history = read_history(context, folder)
    _warn_of_absent_files(found)
    contents = {
        name: fingerprint(folder / name, folder, is_executable=found.executable.get(name))
        for name in found.names
    }
    uncommitted = dict.fromkeys(found.untracked, "untracked")
    for path, status in (history.changes(context, [folder]) if history else {}).items():
        if "A" in status:
            uncommitted[path.relative_to(folder).as_posix()] = "staged"
    submodules = {name: read_history(context, folder / name) for name in found.submodules}
    absent = [*found.missing_submodules, *found.outside_sparse_checkout, *found.perhaps_from_sdist]
    absent += found.flattened_links
    if history and (broken := list(_links_to_absent_files(context, folder, history, found))):
        console.warn(
            f"these link to tracked files that are not checked out: {first_few(broken)}. Check"
            " those out, as with `git submodule update --init --recursive`."
        )
        absent += broken
    return Sources(
        folder,
        contents,
        history,
        submodules={name: inner for name, inner in submodules.items() if inner},
        uncommitted=uncommitted,
        absent=absent,
        loose_links=list(_loose_links(context, folder, contents)),
        own_files=dict(_own_files(context.root.resolve(), folder, contents)),
    )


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
    for name in names:
        if not (project / name).exists():
            raise UsageError(f"tool.wheelyard.{key}: there is no {project / name}.")
    return {name: file for name, file in _expanded(context, project, names) if file}


def named_links_to_ignored(context: Context, project: Path, names: Sequence[str]) -> list[str]:
    """Return the links that ``named_files`` passes over, since they lead to no tracked file."""
    return [name for name, file in _expanded(context, project.resolve(), names) if file is None]


def _expanded(
    context: Context, project: Path, names: Sequence[str]
) -> Iterator[tuple[str, Path | None]]:
    unignored = listing.list_files(context, project).names if names else []
    for name in names:
        if (project / name).is_file():
            yield name, project / name
        elif below := [file for file in unignored if listing.is_below(file, [name])]:
            for file in below:
                yield from _followed(project, file, unignored)
        else:
            for file in _visible_files(project, name):
                yield file, (project / file).resolve()


def _followed(
    project: Path, name: str, unignored: Sequence[str]
) -> Iterator[tuple[str, Path | None]]:
    """Yield a file, or the files behind a link. A link must not bring an ignored file along.

    tests/a.py             a plain file             ("tests/a.py", PROJECT/tests/a.py)
    tests/data -> ../data  data/x.mlir is tracked   ("tests/data/x.mlir", PROJECT/data/x.mlir)
    tests/key -> ../.env   .env is ignored          ("tests/key", None)
    """
    target = (project / name).resolve()
    if not (project / name).is_symlink() or not target.is_relative_to(project):
        yield name, target
        return
    inside = target.relative_to(project).as_posix()
    behind = [file for file in unignored if listing.is_below(file, [inside])]
    if not behind or (project / name).is_relative_to(target):  # The second would never end.
        yield name, None
        return
    for file in behind:
        as_named = name + file.removeprefix(inside)
        real = (project / file).resolve()
        is_inside = real.is_relative_to(project)
        is_ignored = is_inside and real.relative_to(project).as_posix() not in unignored
        yield as_named, None if is_ignored else real


def is_front_end_file(name: str) -> bool:
    """Say whether a file, named from the config's folder, only serves to start wheelyard."""
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in FRONT_END_FILES)


def _own_files(root: Path, folder: Path, contents: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if root != folder:  # The config lies above the project, so none of them is copied.
        return
    for name in contents:
        if name == CONFIG:
            yield name, our_table.digest_without(read_text(folder / name))
        elif is_front_end_file(name):
            yield name, ""


def _is_nightly_tag(ref: str, config: Config) -> bool:
    name = ref.removeprefix("refs/tags/")
    nightly = config.base.publish.nightly_tag
    return name == nightly or name.startswith(f"{nightly}-")


def _visible_files(project: Path, name: str) -> Iterator[str]:
    for path in sorted((project / name).rglob("*")):
        parts = path.relative_to(project / name).parts
        file = path.relative_to(project).as_posix()
        is_hidden = any(part.startswith(".") for part in parts)
        if path.is_file() and not is_hidden and listing.is_input(project, file, ()):
            yield file


def _warn_of_absent_files(found: Listing) -> None:
    """Warn of files that the checkout lacks. Every destination but `local` refuses such a build."""
    for name in found.missing_submodules:
        console.warn(
            f"the submodule {name} is not checked out. Run `git submodule update --init"
            " --recursive`, or list it in tool.wheelyard.leave-out."
        )
    if sparse := found.outside_sparse_checkout:
        console.warn(
            f"this sparse checkout lacks {len(sparse)} tracked files: {first_few(sparse)}. Run"
            " `git sparse-checkout disable`, or list their folders in tool.wheelyard.leave-out."
        )
    if links := found.flattened_links:
        console.warn(
            f"git checked these symlinks out as plain files: {first_few(links)}. Clone with"
            " `-c core.symlinks=true`, or list them in tool.wheelyard.leave-out."
        )
    if doubtful := found.perhaps_from_sdist:
        console.warn(
            f"the build does not get these ignored files: {first_few(doubtful)}. If they came with"
            " this sdist, put its archive beside this folder. If not, remove them."
        )


def _links_to_absent_files(
    context: Context, folder: Path, history: History, found: Listing
) -> Iterator[str]:
    """Yield the links out of the project whose tracked targets this checkout lacks."""
    for name in found.links:
        target = Path(os.path.realpath(folder / name))
        leads_out = target.is_relative_to(history.top) and not target.is_relative_to(folder)
        if leads_out and not target.exists() and listing.is_tracked(context, target):
            yield name


def _loose_links(context: Context, folder: Path, contents: Mapping[str, str]) -> Iterator[str]:
    """Yield the links whose targets are ignored or left out. One that is simply broken is not."""
    for name, described in contents.items():
        if not described.startswith("link ") or PurePosixPath(name).name == _FOR_EDITORS:
            continue
        target = Path(os.path.realpath(folder / name))
        relative = Path(os.path.relpath(target, folder)).as_posix()
        if relative in contents or any(listing.is_below(file, [relative]) for file in contents):
            continue
        # A left-out submodule need not be checked out.
        is_left_out = target.is_relative_to(folder) and (
            target.exists() or listing.is_tracked(context, target)
        )
        # A fresh clone has no ignored file. With a slash, a pattern for folders matches too.
        if is_left_out or listing.is_ignored(context, folder, f"{relative}/"):
            yield name
