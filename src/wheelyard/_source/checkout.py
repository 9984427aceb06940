"""How the checkout differs from its commit, in a form that is the same on every machine.

A wheel is published from another machine than the one that built it. There, submodules may be
missing and line ends may differ. So this is the commit, and the files that differ from it.
Each kind of uncommitted change goes into its own fields:

    change                                   fields of `Checkout`
    src/ops.cpp is edited or new             edits, uncommitted_inputs
    llvm.release is edited in the config     uncommitted_inputs, own_edits, seen_by_git
    smoke.timeout is edited in the config    own_edits, seen_by_git: it changes no built file
    an ignored patch of llvm.patches         hidden, uncommitted_inputs
    a file below `leave-out` is edited       none, unless smoke.files has it
"""

import contextlib
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._config import committed_table, matrix
from wheelyard._config.load import Config, read_text, read_toml
from wheelyard._config.model import RUNS, Settings
from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._llvm import component_list
from wheelyard._source import listing, our_table, sources, uncommitted, unpacked_sdist
from wheelyard._source.history import History, read_history
from wheelyard._source.listing import Listing
from wheelyard._source.uncommitted import UNTRACKED
from wheelyard._systems import platforms
from wheelyard._toolchain import env_specs

# The keys and tables that change no built file, and those that only say which files to build.
NOT_BUILD_SETTINGS = (
    *("format", "import", "max-size", "container", "audit", "smoke", "publish", "workflow"),
    *("compare", "archive.run", "llvm.shared-cache", "llvm.launcher"),
    *("llvm.timeout", "cuda.timeout", "build.timeout", "repair.timeout"),
)
MATRIX_SETTINGS = ("platforms", "pythons", "variants", "skip", "tag-prefix")
_DELETED = "deleted"


@dataclass(frozen=True)
class Checkout:
    """Files have their names from the config's folder. A mapping takes each to a short digest."""

    history: History | None
    edits: Mapping[str, str]  # The uncommitted files.
    hidden: Mapping[str, str]  # The inputs whose edits `git status` may not show.
    pyproject: str  # A digest of pyproject.toml without our table.
    nearest_tag: str
    # The uncommitted files and config keys that every build depends on. Any file that a build
    # gets is among them, since nothing tells which files a compiled one came from.
    uncommitted_inputs: Sequence[str]
    own_edits: Sequence[str]  # Our own uncommitted files. They reach only a build that takes them.
    seen_by_git: Sequence[str]  # What else makes `git describe --dirty` say so in a build's copy.

    @property
    def commit(self) -> str | None:
        return self.history.commit if self.history else None

    @property
    def is_dirty(self) -> bool:
        return bool(self.uncommitted_inputs)


def read_checkout(context: Context, config: Config) -> Checkout:
    """Read the state of the project, of the locks and of the other files that the config names."""
    root = config.root.resolve()
    project = config.project.resolve()
    history = read_history(context, project)
    found = sources.list_project(context, config)
    named = list(_named_inputs(context, config))
    behind_links = [project / name for name in found.links if _leads_out(project, name)]
    if history:
        every_change = uncommitted.changes(context, history, project, found)
        outside = [path.resolve() for path in (*named, *behind_links) if path.is_file()]
        changes = _of_inputs(config, every_change, named)
        # These are compared as `hidden`, since another machine need not have them.
        differing = uncommitted.not_as_committed(context, outside)
        unseen = [path for path in differing if path not in changes]
    else:
        every_change = {}
        paths = [*(project / name for name in found.names), *filter(Path.is_file, named)]
        changes = dict.fromkeys(paths, UNTRACKED)

    edits = {}
    own_edits = []
    for path, status in changes.items():
        name = _name(path, root)
        is_from_init = status == UNTRACKED and _is_shipped_lock(root, path)
        if name == sources.CONFIG or sources.is_front_end_file(name) or is_from_init:
            own_edits.append(name)
        else:
            # A backend may take only what git tracks, so `git add` is a change too.
            edits[name] = files.digest([_digest(context, path, project), status == UNTRACKED])[:12]

    if history:
        inputs = [*sorted(edits), *(_name(path, root) for path in unseen)]
        inputs += _config_edits(context, config)
    elif sdist := unpacked_sdist.find(root, project):
        own_edits = []  # `init` wrote them, and there is nowhere to commit them.
        inputs = _sdist_edits(config, sdist, edits)
    else:
        inputs = [*sorted(edits), *own_edits] or [sources.CONFIG]
    hidden = _hidden_inputs(config, found, behind_links)
    return Checkout(
        history,
        edits,
        hidden={_name(path, root): text_digest(path) for path in hidden},
        pyproject=our_table.digest_without(read_text(root / sources.CONFIG))[:12],
        nearest_tag=_nearest_tag(context, config, history),
        uncommitted_inputs=inputs,
        own_edits=own_edits,
        seen_by_git=list(_seen_by_git(root, every_change, own_edits)),
    )


def text_digest(path: Path) -> str:
    """Digest a file in a way that a checkout on Windows agrees with."""
    return files.text_sha256(path)[:12] if path.is_file() else _DELETED


def _name(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _nearest_tag(context: Context, config: Config, history: History | None) -> str:
    return history.nearest_tag(context, config.base.publish.nightly_tag) if history else ""


def _every_settings(config: Config) -> Iterator[Settings]:
    for kind in RUNS:
        for target in matrix.whole(config.during(kind), [platforms.host()]):
            yield target.settings


def _named_inputs(context: Context, config: Config) -> Iterator[Path]:
    """Yield the inputs that count even if they are ignored, left out or not in the project."""
    root = config.root.resolve()
    project = config.project.resolve()
    for lock in (root / "env").glob("*lock.yml"):
        if not _is_shipped_lock(root, lock):
            yield lock
    yield root / component_list.FILE
    archived: set[str] = set()
    for settings in _every_settings(config):
        if settings.llvm:
            yield from ((root / name).resolve() for name in settings.llvm.patches)
            pin_files = (settings.llvm.commit_from, settings.llvm.release_from)
            yield from (root / name for name in pin_files if name)
        archived.update(settings.archive.files if settings.archive else ())
    if archived and config.base.leave_out:
        for name in listing.list_files(context, project).names:
            is_left_out = listing.is_below(name, config.base.leave_out)
            if is_left_out and listing.is_below(name, [*archived]):
                yield project / name


def _is_shipped_lock(root: Path, path: Path) -> bool:
    """Say whether a file is `init`'s copy of a shipped lock, which a build would use anyway."""
    shipped = env_specs.SHIPPED / path.name
    is_a_lock = listing.is_lock(_name(path, root))
    return is_a_lock and shipped.is_file() and text_digest(path) == text_digest(shipped)


def _leads_out(project: Path, link: str) -> bool:
    return not (project / link).resolve().is_relative_to(project)


def _of_inputs(
    config: Config, changes: Mapping[Path, str], named: Sequence[Path]
) -> dict[Path, str]:
    """Keep the changes to what a build or the smoke test gets."""
    root = config.root.resolve()
    project = config.project.resolve()
    # A gate must not pass on other tests than the commit has, even if no build gets them.
    names = {name for settings in _every_settings(config) for name in settings.smoke.files}
    tests = [(project / name).resolve() for name in names]
    kept = {}
    for path, status in changes.items():
        is_left_out = listing.is_below(_name(path, project), config.base.leave_out)
        if is_left_out and any(path.is_relative_to(t) or t.is_relative_to(path) for t in tests):
            kept[path] = status
        is_copied = path.is_relative_to(project) and listing.is_input(
            project, _name(path, project), config.base.leave_out
        )
        if is_copied or listing.is_lock(_name(path, root)) or path in named:
            kept[path] = status
    return kept


def _config_edits(context: Context, config: Config) -> list[str]:
    """Name the uncommitted edits of pyproject.toml that change a build."""
    file = (config.root / sources.CONFIG).resolve()
    now = read_toml(file)
    then = None
    with contextlib.suppress(tomllib.TOMLDecodeError):
        if text := uncommitted.committed_text(context, file):
            then = tomllib.loads(text)
    if then is None:
        return [sources.CONFIG]
    table_then, table_now = _take_our_table(then), _take_our_table(now)
    keys = committed_table.differing_keys(table_then, table_now, NOT_BUILD_SETTINGS)
    if _wants_sdist(table_then) != _wants_sdist(table_now):
        keys.append("publish.sdist")
    edits = [f"tool.wheelyard.{key}" for key in keys]
    is_the_projects = config.project.resolve() == config.root.resolve()
    return [sources.CONFIG, *edits] if is_the_projects and then != now else edits


def _take_our_table(document: dict[str, Any]) -> dict[str, Any]:
    table: dict[str, Any] = document.setdefault("tool", {}).pop("wheelyard", {})
    return table


def _wants_sdist(table: Mapping[str, Any]) -> bool:
    publish = table.get("publish")  # The committed table has not been validated.
    return isinstance(publish, dict) and bool(publish.get("sdist"))


def _sdist_edits(
    config: Config, sdist: unpacked_sdist.UnpackedSdist, names: Iterable[str]
) -> list[str]:
    """Name the edited, new and deleted files. What `init` and `lock` add is no edit."""
    root = config.root.resolve()
    paths = [root / name for name in names if not listing.is_lock(name)]
    if sdist.top == root:
        paths.append(root / sources.CONFIG)
    edited = [path for path in paths if not sdist.brought(path)]
    deleted = _of_inputs(config, dict.fromkeys(sdist.deleted(), _DELETED), ())
    return sorted(_name(path, root) for path in (*edited, *deleted))


def _seen_by_git(
    root: Path, changes: Mapping[Path, str], own_edits: Sequence[str]
) -> Iterator[str]:
    """Yield what makes git in a build's copy say "dirty", although it is no input of the build.

    The copy has our own files as they are, and the index of the whole repository.
    """
    for path, status in changes.items():
        is_staged = status[0] != " "
        if status != UNTRACKED and (is_staged or _name(path, root) in own_edits):
            yield _name(path, root)


def _hidden_inputs(config: Config, found: Listing, behind_links: Sequence[Path]) -> Iterator[Path]:
    """Return what may be ignored, be behind a symlink, or be marked for git to overlook."""
    root = config.root.resolve()
    project = config.project.resolve()
    paths = [*(root / "env").glob("*.yml"), *behind_links]
    paths += [project / name for name in found.overlooked]
    for target in matrix.whole(config, [platforms.host()]):
        llvm, archive = target.settings.llvm, target.settings.archive
        paths += [(root / name).resolve() for name in (llvm.patches if llvm else ())]
        for name in archive.files if archive else ():
            paths += [project / name, *(project / name).rglob("[!.]*")]
    return filter(Path.is_file, paths)


def _digest(context: Context, path: Path, project: Path) -> str:
    if path.is_symlink() or path.is_file():
        return files.digest(listing.fingerprint(path, project))[:12]
    # A folder here is a submodule that is at another commit.
    history = read_history(context, path) if path.is_dir() else None
    return history.commit[:12] if history else _DELETED
