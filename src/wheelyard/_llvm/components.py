"""Chooses what a source build installs."""

import re
from collections.abc import Mapping
from pathlib import Path

from wheelyard._llvm.recipe import Recipe
from wheelyard._toolchain.cmake import CMakeTarget
from wheelyard._util.errors import UsageError, nearest

BINDINGS = "tools/mlir/python"
_ALWAYS = ("llvm-headers", "cmake-exports", "llvm-tblgen", "mlir-tblgen", "mlir-python-sources")
_WHOLE = ("llvm-libraries", "llvm-config", "FileCheck", "mlir-pdll", "mlir-linalg-ods-yaml-gen")
_LINKED = ("STATIC_LIBRARY", "SHARED_LIBRARY", "OBJECT_LIBRARY")


def choose(recipe: Recipe, targets: Mapping[str, CMakeTarget]) -> list[str]:
    """Return ``LLVM_DISTRIBUTION_COMPONENTS``.

    The CMake exports of a distribution name only its components, and CMake refuses them unless
    each library's dependencies are among them. So those are added.
    """
    known = {name.removeprefix("install-") for name in targets if name.startswith("install-")}
    asked = recipe.settings.components
    for name in asked:
        if name not in known:
            raise UsageError(
                f"tool.wheelyard.llvm.components: this LLVM has no component {name}.",
                f"the nearest is {nearest(name, known)}.",
            )
    wanted = [*_ALWAYS, *(asked or _WHOLE), "LLVM", "MLIR"]
    for project in recipe.settings.projects:
        wanted += [f"{project}-{part}" for part in ("headers", "cmake-exports", "resource-headers")]
        if not asked:
            wanted += [project, f"{project}-libraries"]
    if recipe.options["LLVM_BUILD_LLVM_DYLIB"] != "ON":
        wanted = [name for name in wanted if name not in ("LLVM", "MLIR")]
    chosen = {name for name in wanted if name in known}
    pending, seen = list(chosen), set(chosen)
    while pending:
        target = targets.get(pending.pop())
        for name in target.needs if target else ():
            if name not in seen and targets[name].kind in _LINKED:
                seen.add(name)
                pending.append(name)
    return sorted(seen & known)


def binding_sources(tree: Path) -> list[str]:
    """Return the components with the bindings' sources that no distribution installs.

    LLVM 17 gives each set of sources its own. Later ones have ``mlir-python-sources``.
    """
    script = tree / BINDINGS / "cmake_install.cmake"
    text = script.read_text("utf-8") if script.exists() else ""
    return sorted(
        set(re.findall(r'STREQUAL "(MLIRPython(?:Sources|Extension|CAPI\.)[^"]*)"', text))
    )
