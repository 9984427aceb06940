"""Provides the pinned LLVM: from the local cache, the shared cache, a prebuilt or the source."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.tables.llvm import UPSTREAM_LLVM, Llvm
from wheelyard._container.runners import Runners
from wheelyard._llvm import build, cross, explain, fetch, install, prebuilt, recipe, shared_cache
from wheelyard._llvm.install import Install
from wheelyard._toolchain import downloads, inventory
from wheelyard._toolchain.emulator import Emulator
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.systems import compiler_of
from wheelyard._util import console, files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.store import Entry, Facts, key_of

_KIND = "llvm"


@dataclass(frozen=True)
class LlvmOptions:
    """The flags that steer this stage."""

    from_source: bool = False
    require_cached: bool = False
    push: bool = False
    jobs: int | None = None
    container: bool = False


def run(context: Context, target: Target, settings: Llvm, choices: LlvmOptions) -> Install:
    """Return the LLVM for one target, and say where it came from."""
    found = _provide(context, target, settings, choices)
    expected = settings.release
    if expected and found.version != expected:
        raise UsageError(
            f"The LLVM from {found.origin} is {found.version}, and llvm.release is {expected}.",
            "make the pin, the release and the prebuilt agree.",
        )
    console.detail(f"LLVM {found.version} from {found.origin}: {found.prefix}")
    return found


def for_building(context: Context, target: Target, llvm: Install) -> Install:
    """Return the install as a build on this machine uses it, with generators that run here."""
    if not target.platform.is_foreign or target.settings.llvm is None:
        return llvm
    native, key = llvm.prefix / cross.NATIVE_TOOLS, llvm.key
    env_spec = inventory.generators_spec(target.settings.llvm, target.platform, platforms.host())
    if env_spec and not native.exists():
        locked = LockedEnv(context, env_spec)
        native, key = locked.prefix / "bin", locked.key
    emulator = Emulator(context, target.platform, target.settings.glibc)
    return cross.usable_here(context, llvm, native, key, emulator)


def predict(context: Context, target: Target, settings: Llvm, choices: LlvmOptions) -> Install:
    """Return the keys of what ``run`` would give, with no files behind them.

    ``reused`` says whether it is cached. A prebuilt is taken to be what the config says it is.
    """
    plan, commit = recipe.make(settings, target.platform, context.root), _known_commit(settings)
    declared = None if choices.from_source else settings.prebuilt
    declared = None if declared and prebuilt.objection(settings, declared) else declared

    def foreseen(key: str, origin: str, *, cached: bool) -> Install:
        return Install(Path(), Path(), key, origin, cached, "", True, False, (), "", commit)

    if commit or not declared:
        commit = commit or _tagged_commit(context, settings)
        inputs = plan.inputs(commit, compiler_of(context, target).key)
        cached = context.store.find(_KIND, inputs) is not None
        if cached or not declared:
            return foreseen(key_of(inputs), "source", cached=cached)
    commit = commit or declared.commit
    if env_spec := inventory.llvm_spec(settings, target.platform):
        locked = LockedEnv(context, env_spec)
        return foreseen(locked.key, "prebuilt", cached=locked.is_installed)
    key, cached = downloads.predict(context, declared, "llvm.prebuilt")
    return foreseen(key, "prebuilt", cached=cached)


def predict_for_building(
    context: Context, target: Target, settings: Llvm, llvm: Install
) -> Install:
    """Return a foreseen install with the key that ``for_building`` would give it."""
    if not target.platform.is_foreign:
        return llvm
    env_spec = inventory.generators_spec(settings, target.platform, platforms.host())
    native = (
        LockedEnv(context, env_spec).key if env_spec and llvm.origin == "prebuilt" else llvm.key
    )
    emulator = Emulator(context, target.platform, target.settings.glibc)
    return dataclasses.replace(llvm, key=key_of(cross.inputs(llvm.key, native, emulator)))


def describe(context: Context, target: Target, settings: Llvm) -> str:
    """Explain the source build's key, and build nothing."""
    plan = recipe.make(settings, target.platform, context.root)
    compiler = compiler_of(context, target)
    inputs = plan.inputs(_known_commit(settings) or _tagged_commit(context, settings), compiler.key)
    text = explain.explain(inputs, context.store.entries(_KIND))
    if settings.prebuilt:
        objection = prebuilt.objection(settings, settings.prebuilt)
        verdict = f"cannot stand in: {objection}" if objection else "is tried before a source build"
        text += f"\nThe declared prebuilt {verdict}."
    return text


def _provide(context: Context, target: Target, settings: Llvm, choices: LlvmOptions) -> Install:
    plan = recipe.make(settings, target.platform, context.root)
    compiler = compiler_of(context, target)
    shared = shared_cache.configured(context, settings.shared_cache)
    if choices.push and shared is None:
        raise UsageError("--push has no shared cache to write to.", "set llvm.shared-cache.")
    declared = None if choices.from_source else settings.prebuilt
    if declared and (objection := prebuilt.objection(settings, declared)):
        console.detail(f"the prebuilt cannot stand in: {objection}")
        declared = None
    commit = _known_commit(settings)
    if commit is None and declared and (found := _prebuilt(context, target, settings)):
        return found  # Without asking the repository what the release's tag names.
    commit = commit or _tagged_commit(context, settings)
    inputs = plan.inputs(commit, compiler.key)

    def finish(entry: Entry, origin: str, *, reused: bool) -> Install:
        if shared and choices.push:
            shared.save(entry)
        found = install.inspect(entry.path, key=entry.key, origin=origin, reused=reused)
        return dataclasses.replace(found, commit=commit, container=entry.facts.get("container"))

    if entry := context.store.find(_KIND, inputs):
        return finish(entry, "the local cache", reused=True)
    if shared and (entry := shared.restore(_KIND, inputs)):
        return finish(entry, "the shared cache", reused=True)
    if declared and (found := _prebuilt(context, target, settings)):
        return found
    why = explain.explain(inputs, context.store.entries(_KIND))
    if choices.require_cached:
        raise WheelyardError(
            f"--require-cached forbids building LLVM {key_of(inputs)}.\n{why}",
            "run `nox -s build_llvm -- --push` once, where the shared cache may be written.",
        )
    for line in why.splitlines():
        console.detail(line)

    def make(folder: Path) -> Facts:
        build.work_folder(context, folder.name).mkdir(parents=True, exist_ok=True)
        runners = Runners(context, target.settings, everything=choices.container)
        return build.SourceBuild(context, plan, compiler, runners, folder, choices.jobs).run(commit)

    entry = context.store.get(_KIND, inputs, make)
    if entry.reused:  # Another run built it while this one waited.
        return finish(entry, "the local cache", reused=True)
    files.remove_tree(build.work_folder(context, entry.key))
    return finish(entry, "a source build", reused=False)


def _prebuilt(context: Context, target: Target, settings: Llvm) -> Install | None:
    assert settings.prebuilt is not None
    found = prebuilt.obtain(context, settings, settings.prebuilt, target.platform)
    misfits = ", ".join(prebuilt.misfits(found, settings, target.platform))
    if misfits and settings.commit is None:
        raise UsageError(
            f"The LLVM from {found.origin} is not what tool.wheelyard.llvm asks for: {misfits}.",
            "declare another prebuilt, change those keys, or remove the prebuilt to build LLVM.",
        )
    if misfits:
        console.warn(f"the prebuilt cannot stand in: {misfits}")
    commit = _known_commit(settings) or settings.prebuilt.commit
    return None if misfits else found.at_commit(commit)


def _known_commit(settings: Llvm) -> str | None:
    upstream = settings.repository == UPSTREAM_LLVM
    return settings.commit or (
        prebuilt.RELEASE_COMMITS.get(settings.release or "") if upstream else None
    )


def _tagged_commit(context: Context, settings: Llvm) -> str:
    url = fetch.location(settings.repository, context.root)
    return fetch.resolve(context, url, f"llvmorg-{settings.release}")
