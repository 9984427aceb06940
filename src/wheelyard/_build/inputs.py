"""What every build of one target starts from, and how a build's cache key is made from that."""

import functools
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._build import additions, named_paths, pins, pyproject
from wheelyard._build.extras import Extras
from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._config.matrix import Target
from wheelyard._container.runners import Runners
from wheelyard._core import environment, files
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._core.store import Entry, Facts, Flaw, Inputs, key_of
from wheelyard._llvm import source_tree
from wheelyard._llvm.install import Install
from wheelyard._source import uncommitted
from wheelyard._source.history import History
from wheelyard._source.sources import HISTORY, Sources
from wheelyard._systems import protocol
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.systems import compiler_of

if TYPE_CHECKING:
    from wheelyard._repair.linker import Linker

# How the name of an optional input starts if it stands for what a backend asked for.
_LATE = "late requirements "


@dataclass(frozen=True)
class BuildOptions:
    """The flags that steer a project's build."""

    container: bool = False
    jobs: int | None = None
    incremental: bool = False
    for_users: bool = False  # A tag or a nightly. Its key takes no guess at what the build reads.


class Tools:
    """Remembers slow look-ups. A run resolves each stage twice, and must get one answer."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._compilers: dict[str, Compiler] = {}
        self._requirements: dict[tuple[str, ...], pins.Pins] = {}
        self._git_states: dict[Path, str] = {}

    def compiler(self, target: Target) -> Compiler:
        if target.name not in self._compilers:
            self._compilers[target.name] = compiler_of(self.context, target)
        return self._compilers[target.name]

    def pinned(
        self, requirements: Sequence[str], version: str, options: Sequence[str]
    ) -> pins.Pins:
        """Return build requirements, and all that they need, pinned for one Python."""
        key = (version, *options, *requirements)
        if key not in self._requirements:
            self._requirements[key] = pins.pin(self.context, requirements, version, options)
        return self._requirements[key]

    def git_state(self, history: History) -> str:
        if history.top not in self._git_states:
            self._git_states[history.top] = history.state(self.context)
        return self._git_states[history.top]


class BuildInputs:
    """The sources and tools of one target. Nothing is installed until a build starts."""

    def __init__(
        self,
        tools: Tools,
        target: Target,
        sources: Sources,
        llvm: ProvidedLlvm | None,
        options: BuildOptions,
    ) -> None:
        context = tools.context
        self.context = context
        self.target = target
        self.sources = sources
        self.provided_llvm = llvm
        self.options = options
        self.compiler = tools.compiler(target)
        self._tools = tools
        self.runners = Runners(context, target.settings, everything=options.container)
        self.extras = Extras(context, target)

    @functools.cached_property
    def llvm(self) -> Install | None:
        """LLVM as a build on this machine uses it."""
        if self.provided_llvm is None:
            return None
        return self.provided_llvm.for_building(self.context, self.target)

    @functools.cached_property
    def without_sources(self) -> Inputs:
        """The part of a cache key that editing the project does not change."""
        llvm = self.provided_llvm
        inputs = {
            "compiler": self.compiler.build_key,
            "llvm": llvm.key_for_building(self.context, self.target) if llvm else None,
            "extras": self.extras.inputs,
            "variant": self.target.variant,
            "epoch": environment.source_date_epoch(),
            "incremental": self.options.incremental,
        }
        settings = self.target.settings.llvm
        if settings and settings.source_dir:
            tree = source_tree.inputs(self.context, settings)
            return {**inputs, "llvm-source": {settings.source_dir: key_of(tree)}}
        return inputs

    @property
    def of_sources(self) -> Inputs:
        """The part of a cache key that follows the project's files."""
        git = self.optional_input(HISTORY) if self.options.for_users else None
        return {"sources": self.sources.key, "git": git}

    def requirements(self, python: str, late: Collection[str] = ()) -> pins.Pins:
        """Return the build requirements for one Python, with ``late`` ones from the backend."""
        settings = self.target.settings_for(python).build
        wanted = list(settings.requires)
        if late:  # These must fit what is installed by then.
            wanted = [*sorted(late), *self.requirements(python).lines]
        elif not settings.backend:
            wanted = [additions.METADATA_BACKEND, *wanted]
        elif settings.isolation:
            wanted = [*pyproject.build_requirements(self.target.config), *wanted]
        return self._tools.pinned(wanted, python, self.runners.uv_options("wheels"))

    def uncommitted_requirements(self, pythons: Iterable[str], read: Iterable[str]) -> list[str]:
        """Name the uncommitted files of the build requirements that are folders.

        ``read`` are a build's optional inputs, which say what else its backend asked for.
        """
        pinned = [self.requirements(python) for python in pythons]
        for name in read:
            if name.startswith(_LATE):
                python, *late = json.loads(name.removeprefix(_LATE))
                pinned.append(self.requirements(python, late))
        folders = {folder for each in pinned for folder in each.folders}
        # Resolving a setuptools project leaves an .egg-info folder there.
        return sorted(
            f"{folder.name}/{path.relative_to(folder).as_posix()}"
            for folder in folders
            for path in uncommitted.edited_below(self.context, folder)
            if path.parent.suffix != ".egg-info"
        )

    @property
    def linker(self) -> "Linker | None":
        """What records the build's links, if it has an LLVM that a second link could shrink."""
        return protocol.of(self.target.platform).linker if self.target.settings.llvm else None

    def mounts(self) -> dict[Path, Path]:
        """Return what a container may read beyond the store. The checkout is not among it."""
        folders = [*self.extras.prefixes.values(), *([self.llvm.folder] if self.llvm else [])]
        return {folder: folder for folder in folders} | self.sources.mounts

    def cache_slot(self, kind: str, inputs: Inputs, flaw: Flaw | None = None) -> "CacheSlot":
        """Look up a result that is made from the project's sources.

        Only a build shows whether it reads git or wheelyard's own files, and what else its backend
        asks for. So an entry lists those optional inputs, as they were. If one has changed since,
        their present values join the key, and the entry under that key is judged the same way.

        Say a build read git at commit A, and was stored under the key K. At commit B, with equal
        files, K's entry is found and is out of date. So the slot is the one under K and B. Back at
        commit A, K's entry is current again. A build that never read git has K at any commit.
        """
        while entry := self.context.store.peek(kind, inputs):
            was_read = entry.facts.get("read", {})
            now = self.reads(was_read)["read"]
            if now == was_read:
                break
            inputs = {**inputs, "read": files.digest([entry.key, now])}
        if entry and flaw:
            entry = self.context.store.peek(kind, inputs, flaw)
        return CacheSlot(self.context, kind, inputs, entry, flaw)

    def reads(self, names: Iterable[str]) -> Facts:
        """Return the fact by which ``cache_slot`` knows that a build read these optional inputs."""
        return {"read": {name: self.optional_input(name) for name in names}}

    def optional_input(self, name: str) -> str | None:
        """Return the digest that an optional input has now, or ``None`` if it is gone."""
        if name.startswith(_LATE):
            python, *late = json.loads(name.removeprefix(_LATE))
            try:
                return self.requirements(python, late).digest
            except CommandError:  # If the backend still asks for them, its build says why.
                return None
        if name.startswith(named_paths.PREFIX):
            return named_paths.digest(name)
        of_sources = self.sources.optional_inputs
        if name != HISTORY:
            return of_sources.get(name)
        # `git describe --dirty` and `git diff` show edits that are in no key: those of our own
        # files, and those outside the project's folder.
        histories = filter(None, [self.sources.history, *self.sources.submodules.values()])
        return files.digest([of_sources, *map(self._tools.git_state, histories)])


def late_requirements_name(python: str, late: Collection[str]) -> str:
    """Name the optional input for what a backend asked for. The name says how to resolve it."""
    return _LATE + json.dumps([python, *sorted(late)])


@dataclass(frozen=True)
class CacheSlot:
    """Where one result belongs in the store. ``entry`` is ``None`` until the result is made."""

    context: Context
    kind: str
    inputs: Inputs
    entry: Entry | None
    flaw: Flaw | None = None

    @property
    def key(self) -> str:
        return key_of(self.inputs)

    def fill(self, make: Callable[[Path], Facts]) -> Entry:
        """Return the entry, after making it if need be."""
        return self.context.store.get(self.kind, self.inputs, make, flaw=self.flaw)
