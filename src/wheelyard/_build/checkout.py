"""Describes the checkout in a form that is the same on every machine.

A wheel is published from another machine than the one that built it. There, submodules may be
missing and line ends may differ. So this is the commit, and the files that differ from it.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import listing, sources
from wheelyard._build.history import History, ask_git, read_history
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._util import files, platforms
from wheelyard._util.context import Context

_UNTRACKED = "??"
_DELETED = "deleted"
_ORDINARY = "H"  # What `git ls-files -v` says of a file whose edits git does notice.
_SYMLINK = "120000"


@dataclass(frozen=True)
class Checkout:
    """Each mapping takes a file's name, from the config's folder, to a short digest."""

    history: History | None
    edits: Mapping[str, str]  # The uncommitted files.
    untracked: Collection[str]  # Those of them that git does not track.
    hidden: Mapping[str, str]  # The inputs whose edits `git status` does not show.
    pyproject: str  # A digest of pyproject.toml without our table.
    nearest_tag: str
    is_dirty: bool

    @property
    def commit(self) -> str | None:
        return self.history.commit if self.history else None


def read_checkout(context: Context, config: Config) -> Checkout:
    """Read the state of the project, of the locks and of the other files that the config names."""
    root = config.root.resolve()
    project = config.project.resolve()
    history = read_history(context, project)
    others = [root / "env", *_patches(config)]
    if history:
        changes = history.changes(context, [project, root / sources.CONFIG, *others])
    else:
        changes = dict.fromkeys(_every_file(context, [project, *others]), _UNTRACKED)
    left_out = [project / name for name in config.base.leave_out]
    edits = {}
    untracked = []
    is_dirty = history is None
    for path, status in changes.items():
        if status == _UNTRACKED and listing.is_tool_output(context, project, path):
            continue
        if any(map(path.is_relative_to, left_out)):
            continue
        is_dirty = True
        name = _name(path, root)
        # The config is compared key by key.
        if name != sources.CONFIG and not sources.is_front_end_file(name):
            # A backend may take only what git tracks, so `git add` is a change too.
            edits[name] = files.digest([_digest(context, path, project), status == _UNTRACKED])[:12]
            if status == _UNTRACKED:
                untracked.append(name)
    hidden = {
        _name(path, root): text_digest(path) for path in _hidden_inputs(context, config, history)
    }
    pyproject = sources.digest_without_our_table(root / sources.CONFIG)[:12]
    nearest_tag = history.nearest_tag(context, config.base.publish.nightly_tag) if history else ""
    return Checkout(history, edits, untracked, hidden, pyproject, nearest_tag, is_dirty)


def text_digest(path: Path) -> str:
    """Digest a file in a way that a checkout on Windows agrees with."""
    return files.text_sha256(path)[:12] if path.is_file() else _DELETED


def _name(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _hidden_inputs(context: Context, config: Config, history: History | None) -> Iterator[Path]:
    """Return what may be ignored, be behind a symlink, or be marked for git to overlook."""
    project = config.project.resolve()
    paths = [*(config.root.resolve() / "env").glob("*.yml"), *_patches(config)]
    for target in matrix.whole(config, [platforms.host()]):
        for name in target.settings.archive.files if target.settings.archive else ():
            paths += [project / name, *(project / name).rglob("[!.]*")]
    listed = ask_git(context, project, "ls-files", "-z", "-v", "--stage") if history else ""
    for line in filter(None, listed.split("\0")):
        details, _, name = line.partition("\t")
        status, mode = details.split()[:2]
        is_outside = mode == _SYMLINK and not (project / name).resolve().is_relative_to(project)
        # A checkout on Windows may hold a symlink as a text file, which says nothing.
        if status != _ORDINARY or (is_outside and (project / name).is_symlink()):
            paths.append(project / name)
    return filter(Path.is_file, paths)


def _patches(config: Config) -> list[Path]:
    targets = matrix.whole(config, [platforms.host()])
    tables = [target.settings.llvm for target in targets if target.settings.llvm]
    return [(config.root / name).resolve() for table in tables for name in table.patches]


def _every_file(context: Context, paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from (path / name for name in listing.list_files(context, path).names)
        elif path.exists():
            yield path


def _digest(context: Context, path: Path, project: Path) -> str:
    if path.is_symlink() or path.is_file():
        return files.digest(listing.fingerprint(path, project))[:12]
    if not path.is_dir():
        return _DELETED
    # git reports a submodule as a whole, whatever changed in it.
    names = listing.list_files(context, path).names
    return files.digest({name: listing.fingerprint(path / name, project) for name in names})[:12]
