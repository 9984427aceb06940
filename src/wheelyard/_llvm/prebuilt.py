"""Takes an LLVM that is already built, and says when it cannot replace the pinned one."""

from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from wheelyard._config.matrix import Target
from wheelyard._config.tables.llvm import Llvm, Prebuilt, PrebuiltFiles
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._llvm import install, known_builds, recipe
from wheelyard._llvm.install import Install, Traits
from wheelyard._llvm.known_builds import RELEASE_COMMITS, KnownBuild
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import downloads, inventory
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.systems import toolchain_of

_TABLE = "llvm.prebuilt"


@dataclass(frozen=True)
class Prediction:
    """What ``obtain`` would give. Of a tarball or wheel that is not here, only the key is known."""

    key: str
    cached: bool
    misfits: list[str]
    version: str | None
    origin: str
    oldest: str | None  # The glibc or macOS that it was built for.


def commit_of(declared: Prebuilt) -> str | None:
    """Return the commit that the prebuilt was built from, if that is known."""
    if declared.preset:
        return known_builds.presets()[declared.preset].commit
    return declared.commit or RELEASE_COMMITS.get(declared.conda or declared.debian or "")


def objection(settings: Llvm, declared: Prebuilt) -> str | None:
    """Say why the prebuilt cannot be used, as far as the config alone tells."""
    if settings.patches:
        return "it lacks the patches"
    if settings.cmake:
        return "it was not built with llvm.cmake"
    if settings.commit is None:
        return None
    built_from = commit_of(declared)
    if built_from is None:
        raise UsageError(
            "tool.wheelyard.llvm.prebuilt does not say which commit it was built from, so a new"
            " pin would go unnoticed.",
            "add commit to the prebuilt's table, or pin llvm.release in place of llvm.commit.",
        )
    if built_from != settings.commit:
        return f"it was built from {built_from[:12]}"
    return None


def misfits(traits: Traits, settings: Llvm, platform: Platform) -> Iterator[str]:
    """Say in which ways a build with these traits is not what the config asks for."""
    for name, asked, actual in (
        ("RTTI", settings.rtti, traits.rtti),
        ("assertions", settings.assertions, traits.assertions),
    ):
        if asked is not None and asked != actual:
            yield f"it has {name} {'on' if actual else 'off'}"
    # A build with libLLVM usually installs the archives too, and so serves a static link.
    serves_static = settings.linkage == "static" and traits.has_archives
    if settings.linkage not in (None, traits.linkage) and not serves_static:
        yield f"its linkage is {traits.linkage}"
    for target in recipe.targets_of(settings, platform):
        if target not in (*traits.targets, "all"):
            yield f"it lacks the {target} target"
    for project in settings.projects:
        if project not in traits.projects:
            yield f"it lacks {project}"
    if (settings.python_bindings or settings.python_package) and not traits.has_binding_sources:
        yield "it lacks the sources of the Python bindings"


def obtain(context: Context, settings: Llvm, declared: Prebuilt, platform: Platform) -> Install:
    """Install the prebuilt if the store lacks it."""
    origin = _origin(settings, declared, platform)
    if env_spec := inventory.llvm_spec(settings, platform):
        entry = LockedEnv(context, env_spec).entry()
        return install.inspect(entry.path, key=entry.key, origin=origin, reused=entry.reused)
    found = downloads.obtain(context, _files_of(settings, declared, platform), platform, _TABLE)
    return install.inspect(found.folder, key=found.key, origin=origin, reused=found.reused)


def predict(context: Context, settings: Llvm, declared: Prebuilt, platform: Platform) -> Prediction:
    """Say what ``obtain`` and ``misfits`` would give, and download nothing."""
    known: KnownBuild | None
    if env_spec := inventory.llvm_spec(settings, platform):
        locked = LockedEnv(context, env_spec)
        entry = locked.peek()
        folder = entry.path if entry else None
        key = locked.key
        known = known_builds.packaged(env_spec, platform, context.root)
    else:
        wanted = _files_of(settings, declared, platform)
        download = downloads.peek(context, wanted, _TABLE)
        folder = download.folder if download else None
        key = download.key if download else downloads.key_for(context, wanted, _TABLE)
        known = known_builds.presets().get(declared.preset or "")
    origin = _origin(settings, declared, platform)
    oldest = known.oldest[platform.name] if isinstance(known, known_builds.Preset) else None
    version = None
    problems = []
    if folder:
        found = install.inspect(folder, key=key, origin=origin, reused=True)
        version = found.version
        problems = list(misfits(found.traits, settings, platform))
    elif known:
        version = known.release
        problems = list(misfits(known.traits, settings, platform))
    return Prediction(key, folder is not None, problems, version, origin, oldest)


def refuse_an_older_system(target: Target, origin: str, oldest: str | None) -> None:
    """Stop if the wheels' tag would promise an older system than their LLVM was built for.

    No later check could tell: a link gives the code from a static archive the project's own target.
    """
    promised = toolchain_of(target.platform).oldest_version(target.settings)
    if promised and oldest and Version(promised) < Version(oldest):
        key = target.platform.traits.oldest_key
        raise UsageError(
            f"The LLVM from {origin} needs {key} {oldest} on {target.platform.name},"
            f" and tool.wheelyard.{key} is {promised}.",
            f'set {key} = "{oldest}" in [tool.wheelyard]. To support {promised}, declare'
            " another prebuilt, or remove it to build LLVM.",
        )


def check_archives(target: Target, found: Install) -> None:
    """Refuse an older system by the downloaded archives. Only a preset's needs are known sooner."""
    archive = found.prefix / "lib/libLLVMSupport.a"
    if archive.is_file() and archive.stat().st_size:
        oldest = toolchain_of(target.platform).oldest_version_for(target.platform, archive)
        refuse_an_older_system(target, found.origin, oldest)


def _files_of(settings: Llvm, declared: Prebuilt, platform: Platform) -> PrebuiltFiles:
    """Return what to download, with a preset spelled out."""
    if not declared.preset:
        return declared
    preset = known_builds.presets()[declared.preset]
    if platform.name not in preset.wheels:
        raise UsageError(
            f"The preset {declared.preset} has no build for {platform.name}, only for"
            f" {', '.join(preset.wheels)}.",
            f'in an override with when = {{ platform = "{platform.name}" }}, declare another'
            " prebuilt, or set llvm.prebuilt = false to build LLVM.",
        )
    return preset.wheels_for(platform, recipe.targets_of(settings, platform))


def _origin(settings: Llvm, declared: Prebuilt, platform: Platform) -> str:
    """Name the prebuilt, in words that follow "LLVM from"."""
    if declared.preset:
        return f"the third-party preset {declared.preset}"
    if declared.debian:
        return "Debian's packages"
    if env_spec := inventory.llvm_spec(settings, platform):
        return f"conda-forge's {env_spec.name}"
    return downloads.origin(declared)
