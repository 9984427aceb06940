"""Chooses where a target's LLVM comes from, and then gets it from there.

The order is the local cache, the shared cache, a prebuilt, and a source build.
"""

import contextlib
import dataclasses
import enum
import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.tables.llvm import Llvm, Prebuilt
from wheelyard._container.runners import Runners
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._core.store import Entry, Facts, Inputs, key_of
from wheelyard._llvm import (
    build,
    built_by,
    completeness,
    explain,
    install,
    jobs,
    not_built,
    pin,
    prebuilt,
    recipe,
    shared_cache,
)
from wheelyard._llvm.install import Install
from wheelyard._llvm.outline import Outline
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.systems import compiler_of

_KIND = "llvm"


@dataclass(frozen=True)
class LlvmOptions:
    """The flags that steer this choice, and a source build."""

    from_source: bool = False
    require_cached: bool = False
    push: bool = False
    jobs: int | None = None
    container: bool = False


class Source(enum.Enum):
    """Each value follows the word "from"."""

    LOCAL_CACHE = "the local cache"
    SHARED_CACHE = "the shared cache"
    PREBUILT = "a prebuilt"
    BUILD = "the source"


@dataclass(frozen=True)
class Choice:
    """Where LLVM is to come from. ``passed_over`` says why a declared prebuilt is not used."""

    source: Source
    key: str
    cached: bool
    commit: str | None
    inputs: Inputs | None = None  # Those of a source build, wherever that was made.
    passed_over: str | None = None


class Provider:
    """The LLVM of one target."""

    def __init__(
        self, context: Context, target: Target, compiler: Compiler, options: LlvmOptions
    ) -> None:
        settings = target.settings.llvm
        assert settings is not None
        self._context = context
        self._target = target
        self._settings = settings
        self._options = options
        self._recipe = recipe.make(settings, target.platform, context.root)
        self._compiler = compiler
        self._runners = Runners(context, target.settings, everything=options.container)
        self._shared = shared_cache.configured(context, settings.shared_cache, self._flaw)
        if options.push and self._shared is None:
            raise UsageError("--push has no shared cache to write to.", "set llvm.shared-cache.")

    def choose(self, failed: Collection[Source] = ()) -> Choice:
        """Choose a source, with no download and no build. Raise what ``obtain`` is sure to."""
        as_prebuilt, passed_over = self._as_prebuilt()
        # Do not ask the repository what a release's tag names, if a prebuilt will do.
        if as_prebuilt and pin.known_commit(self._settings) is None:
            return as_prebuilt
        inputs = self.source_inputs
        source_build = Choice(Source.BUILD, key_of(inputs), False, inputs["commit"], inputs)
        if self._context.store.peek(_KIND, inputs, self._flaw):
            return dataclasses.replace(source_build, source=Source.LOCAL_CACHE, cached=True)
        if self._shared and Source.SHARED_CACHE not in failed and self._shared.has(_KIND, inputs):
            return dataclasses.replace(source_build, source=Source.SHARED_CACHE, cached=True)
        if as_prebuilt:
            return as_prebuilt
        self._check_source_build(passed_over)
        return dataclasses.replace(source_build, passed_over=passed_over)

    def obtain(self, choice: Choice) -> tuple[Choice, Install]:
        """Get the chosen LLVM. If a download turns out to be of no use, try the next source."""
        failed = set()
        while (found := self._try(choice)) is None:
            failed.add(choice.source)
            choice = self.choose(failed)
        _check_version(self._settings, found.version, found.origin)
        if choice.source is Source.PREBUILT:
            prebuilt.check_archives(self._target, found)
        if self._options.push and choice.source is Source.PREBUILT:
            console.detail("--push has nothing to save: every machine gets this prebuilt itself")
        return choice, dataclasses.replace(found, commit=choice.commit)

    def has_fitting_prebuilt(self) -> bool:
        return self._as_prebuilt()[0] is not None

    @contextlib.contextmanager
    def outline(self) -> Iterator[Outline]:
        """Yield the pinned LLVM, configured and not compiled."""
        with self._context.scratch() as work:
            yield self._source_build(work).outline(self.source_inputs["commit"])

    def not_built_in(self, output: str) -> set[str]:
        """Return the components that a build's output names, and that the cached LLVM lacks."""
        entry = self._context.store.peek(_KIND, self.source_inputs, self._flaw)
        return not_built.named_in(output, entry.path) if entry else set()

    @functools.cached_property
    def source_inputs(self) -> Inputs:
        # With LTO the libraries hold the compiler's own code, which no other version may read.
        toolchain = self._compiler.key if self._recipe.has_lto else self._compiler.llvm_key
        return self._recipe.inputs(pin.resolve(self._context, self._settings), toolchain)

    def _flaw(self, prefix: Path, facts: Facts) -> str | None:
        lacking = completeness.flaw(self._recipe, prefix, facts)
        return lacking or built_by.flaw(self._compiler, facts)

    @property
    def _declared(self) -> Prebuilt | None:
        return None if self._options.from_source else self._settings.prebuilt

    def _as_prebuilt(self) -> tuple[Choice | None, str | None]:
        if self._declared is None:
            return None, None
        return _judge_prebuilt(self._context, self._target, self._settings, self._declared)

    def _check_source_build(self, passed_over: str | None) -> None:
        if self._options.require_cached:
            lines = [f"--require-cached forbids building LLVM {key_of(self.source_inputs)}."]
            if passed_over:
                lines.append(f"The prebuilt cannot be used: {passed_over}.")
            lines.append(self.why_not_cached())
            fix = "run `nox -s build_llvm -- --push` once, where the shared cache may be written."
            raise WheelyardError("\n".join(lines), fix)
        if self._settings.launcher:
            jobs.find_launcher(self._settings.launcher)
        self._runners.check("build_llvm")

    def why_not_cached(self) -> str:
        """Compare the source build's inputs with those of the nearest local entry."""
        store = self._context.store
        entries = list(store.entries(_KIND))
        if not store.peek(_KIND, self.source_inputs, self._flaw):
            # An entry under this very key is damaged or has a flaw, so it explains nothing.
            entries = [entry for entry in entries if entry.key != key_of(self.source_inputs)]
        return explain.explain(self.source_inputs, entries)

    def _try(self, choice: Choice) -> Install | None:
        """Return the install from the chosen source, or ``None`` if that source has none."""
        if choice.source is Source.PREBUILT:
            assert self._declared is not None
            platform = self._target.platform
            found = prebuilt.obtain(self._context, self._settings, self._declared, platform)
            # A misfit is now in the store, so the next `choose` sees its traits and passes it over.
            return None if any(prebuilt.misfits(found.traits, self._settings, platform)) else found
        if choice.source is Source.BUILD:
            entry = self._build(choice)
            # Another run may have built it while this one waited.
            origin = Source.LOCAL_CACHE.value if entry.reused else "a source build"
            return self._push_and_inspect(entry, origin, reused=entry.reused)
        if choice.source is Source.SHARED_CACHE and self._shared:
            cached = self._shared.restore(_KIND, self.source_inputs)
        else:
            cached = self._context.store.find(_KIND, self.source_inputs, self._flaw)
        if cached is None:
            return None
        return self._push_and_inspect(cached, choice.source.value, reused=True)

    def _build(self, choice: Choice) -> Entry:
        if choice.passed_over:
            console.warn(f"the prebuilt cannot be used: {choice.passed_over}")
        for line in self.why_not_cached().splitlines():
            console.detail(line)
        work = build.work_folder(self._context, choice.key)

        def make(folder: Path) -> Facts:
            work.mkdir(parents=True, exist_ok=True)
            return self._source_build(work).run(str(choice.commit), folder, push=self._options.push)

        entry = self._context.store.get(_KIND, self.source_inputs, make, flaw=self._flaw)
        if not entry.reused:
            files.remove_tree(work)
        return entry

    def _source_build(self, work: Path) -> build.SourceBuild:
        return build.SourceBuild(
            self._context, self._recipe, self._compiler, self._runners, work, self._options.jobs
        )

    def _push_and_inspect(self, entry: Entry, origin: str, *, reused: bool) -> Install:
        if self._shared and self._options.push:
            self._shared.save(entry)
        found = install.inspect(entry.path, key=entry.key, origin=origin, reused=reused)
        return dataclasses.replace(found, container=entry.facts.get("container"))


def check_for_another_system(context: Context, target: Target, options: LlvmOptions) -> None:
    """Raise what the target's own machine is sure to raise, as far as the config alone tells.

    Of all prebuilts only a preset is judged. That machine may have its own prefix or lock.
    """
    settings = target.settings.llvm
    if settings is None or settings.in_tree:
        return
    recipe.make(settings, target.platform, context.root)
    if settings.prebuilt and settings.prebuilt.preset and not options.from_source:
        _judge_prebuilt(context, target, settings, settings.prebuilt)


def _judge_prebuilt(
    context: Context, target: Target, settings: Llvm, declared: Prebuilt
) -> tuple[Choice | None, str | None]:
    """Return the choice of the prebuilt, or else the reason why a source build must replace it."""
    if objection := prebuilt.objection(settings, declared):
        return None, objection
    found = prebuilt.predict(context, settings, declared, target.platform)
    misfits = ", ".join(found.misfits)
    if misfits and settings.commit is None:
        raise UsageError(
            f"The LLVM from {found.origin} is not what tool.wheelyard.llvm asks for: {misfits}.",
            "declare another prebuilt, change those keys, or remove it to build LLVM.",
        )
    if misfits:
        return None, misfits
    if found.version:
        _check_version(settings, found.version, found.origin)
    prebuilt.refuse_an_older_system(target, found.origin, found.oldest)
    commit = pin.known_commit(settings) or prebuilt.commit_of(declared)
    return Choice(Source.PREBUILT, found.key, found.cached, commit), None


def _check_version(settings: Llvm, version: str, origin: str) -> None:
    if settings.release and version != settings.release:
        raise UsageError(
            f"The LLVM from {origin} is {version}, and llvm.release is {settings.release}.",
            "make the pin, the release and the prebuilt agree.",
        )


def describe(context: Context, target: Target, settings: Llvm) -> str:
    """Explain the source build's key, and build nothing."""
    if settings.in_tree:
        return "The project's own build compiles LLVM, so LLVM has no cache key."
    text = Provider(context, target, compiler_of(context, target), LlvmOptions()).why_not_cached()
    if settings.prebuilt is None:
        return text
    if objection := prebuilt.objection(settings, settings.prebuilt):
        return f"{text}\nThe declared prebuilt cannot be used: {objection}."
    return f"{text}\nThe declared prebuilt is tried before a source build."
