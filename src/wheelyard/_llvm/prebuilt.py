"""Takes an LLVM that is already built, and says when it cannot stand in for the pinned one."""

from collections.abc import Iterator

from wheelyard._config.tables.llvm import Llvm, Prebuilt
from wheelyard._llvm import install, recipe
from wheelyard._llvm.install import Install
from wheelyard._toolchain import downloads, inventory
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError
from wheelyard._util.platforms import Platform

RELEASE_COMMITS = {
    "19.1.7": "cd708029e0b2869e80abe31ddb175f7c35361f90",
    "20.1.8": "87f0227cb60147a26a1eeb4fb06e3b505e9c7261",
    "21.1.8": "2078da43e25a4623cab2d0d60decddf709aaea28",
    "22.1.2": "1ab49a973e210e97d61e5db6557180dcb92c3e98",
}


def objection(settings: Llvm, declared: Prebuilt) -> str | None:
    """Say why the prebuilt cannot stand in, as far as the config alone tells."""
    if settings.patches:
        return "it lacks the patches"
    if settings.cmake:
        return "it was not built with llvm.cmake"
    if settings.commit is None:
        return None
    built_from = declared.commit or RELEASE_COMMITS.get(declared.conda or declared.debian or "")
    if built_from is None:
        raise UsageError(
            "tool.wheelyard.llvm.prebuilt does not say which commit it was built from, so a new"
            " pin would go unnoticed.",
            "add commit to the prebuilt's table, or pin llvm.release in place of llvm.commit.",
        )
    return None if built_from == settings.commit else f"it was built from {built_from[:12]}"


def misfits(found: Install, settings: Llvm, platform: Platform) -> Iterator[str]:
    """Say in which ways an install is not what the config asks for."""
    for name, asked, actual in (
        ("RTTI", settings.rtti, found.rtti),
        ("assertions", settings.assertions, found.assertions),
    ):
        if asked is not None and asked != actual:
            yield f"it has {name} {'on' if actual else 'off'}"
    # A build with libLLVM usually installs the archives too, and so serves a static link.
    serves_static = settings.linkage == "static" and found.has_archives
    if settings.linkage not in (None, found.linkage) and not serves_static:
        yield f"its linkage is {found.linkage}"
    for target in recipe.targets_of(settings, platform):
        if target not in (*found.targets, "all"):
            yield f"it lacks the {target} target"
    yield from (f"it lacks {name}" for name in settings.projects if not found.has_project(name))
    if (settings.python_bindings or settings.python_package) and not found.has_binding_sources:
        yield "it lacks the sources of the Python bindings"


def obtain(context: Context, settings: Llvm, declared: Prebuilt, platform: Platform) -> Install:
    """Install the prebuilt if the store lacks it."""
    if env_spec := inventory.llvm_spec(settings, platform):
        entry = LockedEnv(context, env_spec).entry()
        origin = "Debian's packages" if declared.debian else f"conda-forge's {env_spec.name}"
        return install.inspect(entry.path, key=entry.key, origin=origin, reused=entry.reused)
    found = downloads.obtain(context, declared, platform, "llvm.prebuilt")
    return install.inspect(found.folder, key=found.key, origin=found.origin, reused=found.reused)
