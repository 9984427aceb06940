"""Chooses what a source build installs."""

from collections.abc import Iterable, Mapping

from wheelyard._llvm.recipe import Recipe
from wheelyard._toolchain.cmake import CMakeTarget
from wheelyard._util.errors import UsageError, nearest

_ALWAYS = ("llvm-headers", "cmake-exports", "llvm-tblgen", "mlir-tblgen", "mlir-python-sources")
_WHOLE = ("llvm-libraries", "llvm-config", "FileCheck", "mlir-pdll", "mlir-linalg-ods-yaml-gen")
_OF_EACH_PROJECT = ("headers", "cmake-exports", "resource-headers")
_DYLIBS = ("LLVM", "MLIR")
_LIBRARY_KINDS = ("STATIC_LIBRARY", "SHARED_LIBRARY", "OBJECT_LIBRARY")


def choose(recipe: Recipe, targets: Mapping[str, CMakeTarget]) -> list[str]:
    """Return ``LLVM_DISTRIBUTION_COMPONENTS``."""
    known = {name.removeprefix("install-") for name in targets if name.startswith("install-")}
    asked = recipe.settings.components
    for name in asked:
        if name not in known:
            raise UsageError(
                f"tool.wheelyard.llvm.components: this LLVM has no component {name}.",
                f"the nearest is {nearest(name, known)}.",
            )
    wanted = {*_ALWAYS, *_DYLIBS, *(asked or _WHOLE)}
    for project in recipe.settings.projects:
        wanted.update(f"{project}-{part}" for part in _OF_EACH_PROJECT)
        if not asked:
            wanted.update([project, f"{project}-libraries"])
    if recipe.options["LLVM_BUILD_LLVM_DYLIB"] != "ON":
        wanted.difference_update(_DYLIBS)
    # Which of our own choices exist depends on the projects and on LLVM's version.
    return sorted(_with_dependencies(wanted & known, targets) & known)


def _with_dependencies(chosen: Iterable[str], targets: Mapping[str, CMakeTarget]) -> set[str]:
    """CMake refuses to export a library unless the libraries that it links are exported too."""
    found = set(chosen)
    pending = [name for name in found if name in targets]
    while pending:
        for name in targets[pending.pop()].needs:
            if name not in found and targets[name].kind in _LIBRARY_KINDS:
                found.add(name)
                pending.append(name)
    return found
