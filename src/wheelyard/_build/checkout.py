"""Describes the checkout in a form that is the same on every machine.

A wheel is published from another machine than the one that built it. There, submodules may be
missing and line ends may differ. So this is the commit, and the files that differ from it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import listing, sources
from wheelyard._build.history import History, read_history
from wheelyard._config import matrix
from wheelyard._config.load import Config
from wheelyard._util import files, platforms
from wheelyard._util.context import Context

_UNTRACKED = "??"
_DELETED = "deleted"


@dataclass(frozen=True)
class Checkout:
    """``edits`` maps each uncommitted file that shapes a build to a short digest."""

    history: History | None
    edits: Mapping[str, str]
    pyproject: str  # A digest of pyproject.toml without our table.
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
    is_dirty = history is None
    for path, status in changes.items():
        if status == _UNTRACKED and listing.is_tool_output(context, project, path):
            continue
        if any(map(path.is_relative_to, left_out)):
            continue
        is_dirty = True
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
        if _shapes_a_build(name, config):
            edits[name] = _digest(context, path, project)
    pyproject = sources.digest_without_our_table(root / sources.CONFIG)
    return Checkout(history, edits, pyproject[:12], is_dirty)


def _shapes_a_build(name: str, config: Config) -> bool:
    """The config is compared key by key, and release notes are often written last."""
    is_notes = name == config.base.publish.github.notes
    return not (name == sources.CONFIG or is_notes or sources.is_front_end_file(name))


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
