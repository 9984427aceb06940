"""What every build of one target starts from, and how a build's cache key is made from that."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build.extras import Extras
from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._build.sources import Sources
from wheelyard._config.matrix import Target
from wheelyard._container.runners import Runners
from wheelyard._llvm import source_tree
from wheelyard._llvm.install import Install
from wheelyard._toolchain import python
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._toolchain.systems import compiler_of
from wheelyard._util import environment
from wheelyard._util.context import Context
from wheelyard._util.store import Entry, Facts, Inputs, key_of


@dataclass(frozen=True)
class BuildOptions:
    """The flags that steer a project's build."""

    container: bool = False
    jobs: int | None = None
    incremental: bool = False
    for_users: bool = False  # A tag or a nightly. Its key takes no guess at what the build reads.


class Tools:
    """What is slow to look up. A run resolves each stage twice, and must get one answer."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._compilers: dict[str, Compiler] = {}
        self._requirements: dict[tuple[str, ...], list[str]] = {}

    def compiler(self, target: Target) -> Compiler:
        if target.name not in self._compilers:
            self._compilers[target.name] = compiler_of(self.context, target)
        return self._compilers[target.name]

    def pinned(self, requirements: Sequence[str], version: str) -> list[str]:
        """Return build requirements, and all that they need, pinned for one Python."""
        key = (version, *requirements)
        if key not in self._requirements:
            self._requirements[key] = python.resolve(self.context, requirements, version)
        return self._requirements[key]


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
        self.pinned = tools.pinned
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
    def records_links(self) -> bool:
        """Only the locked linker can record its work, so that it can be repeated."""
        return self.provided_llvm is not None and isinstance(self.compiler, LockedCompiler)

    def mounts(self) -> dict[Path, Path]:
        """Return what a container may read beyond the store. The checkout is not among it."""
        folders = [*self.extras.prefixes.values(), *([self.llvm.folder] if self.llvm else [])]
        return {folder: folder for folder in folders} | self.sources.mounts

    def cache_slot(self, kind: str, inputs: Inputs) -> "CacheSlot":
        """Look up a result that is made from the project's sources.

        Most builds read neither git's history nor wheelyard's own files, so those are in the key
        only where the last build from these inputs did read them, and they have changed since.
        """
        optional = self.sources.optional_inputs
        entry = self.context.store.peek(kind, inputs)
        was_read = entry.facts.get("read", {}) if entry else {}
        now = {name: optional.get(name) for name in was_read}
        if now != was_read:
            inputs = {**inputs, "read": now}
            entry = self.context.store.peek(kind, inputs)
        return CacheSlot(self.context, kind, inputs, entry)

    def reads(self, names: Iterable[str]) -> Facts:
        """Return the fact by which ``cache_slot`` knows that a build read these optional inputs."""
        optional = self.sources.optional_inputs
        return {"read": {name: optional[name] for name in names if name in optional}}


@dataclass(frozen=True)
class CacheSlot:
    """Where one result belongs in the store. ``entry`` is there already, or ``None``."""

    context: Context
    kind: str
    inputs: Inputs
    entry: Entry | None

    @property
    def key(self) -> str:
        return key_of(self.inputs)

    def fill(self, make: Callable[[Path], Facts]) -> Entry:
        """Return the entry, after making it if need be."""
        return self.context.store.get(self.kind, self.inputs, make)
