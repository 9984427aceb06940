"""Chooses what a source build installs."""

from collections.abc import Iterable, Mapping

from wheelyard._config.tables.llvm import AUTO
from wheelyard._core.errors import UsageError, nearest
from wheelyard._llvm import component_list
from wheelyard._llvm.recipe import Recipe
from wheelyard._toolchain.cmake import CMakeTarget

_ALWAYS = ("llvm-headers", "cmake-exports", "llvm-tblgen", "mlir-tblgen", "mlir-python-sources")
_WHOLE = ("llvm-libraries", "llvm-config", "FileCheck", "mlir-pdll", "mlir-linalg-ods-yaml-gen")
_OF_EACH_PROJECT = ("headers", "cmake-exports", "resource-headers")
_DYLIBS = ("LLVM", "MLIR")
_LIBRARY_KINDS = ("STATIC_LIBRARY", "SHARED_LIBRARY", "OBJECT_LIBRARY")


def installable(targets: Iterable[str]) -> set[str]:
    """Return the components that this LLVM has."""
    return {name.removeprefix("install-") for name in targets if name.startswith("install-")}


def choose(recipe: Recipe, targets: Mapping[str, CMakeTarget]) -> list[str]:
    """Return ``LLVM_DISTRIBUTION_COMPONENTS``, given the targets of LLVM's first configure step.

    With ``components = ["MLIRIR"]`` the result has three parts:

        asked for     MLIRIR
        always        llvm-headers, mlir-headers, mlir-tblgen, the CMake exports, ...
        its needs     MLIRSupport, LLVMSupport, LLVMDemangle

    With no ``components``, all libraries and the usual tools are asked for.
    """
    known = installable(targets)
    asked = recipe.settings.components
    for name in asked:
        if name not in known and name != AUTO:
            raise UsageError(
                f"tool.wheelyard.llvm.components: this LLVM has no component {name}.",
                f"the nearest is {nearest(name, known)}.",
            )
    wanted = {*_ALWAYS, *_DYLIBS, *(asked or _WHOLE)}
    if recipe.settings.has_auto_components:
        if "llvm-tblgen" not in asked:
            wanted.remove("llvm-tblgen")  # It is slow to build, and few projects run it.
        # The list also serves other variants and earlier commits, so this LLVM may lack some.
        wanted |= component_list.on_platform(recipe.listed or (), recipe.platform)
    for project in recipe.settings.projects:
        wanted.update(f"{project}-{part}" for part in _OF_EACH_PROJECT)
        if not asked:
            wanted.update([project, f"{project}-libraries"])
    if recipe.options["LLVM_BUILD_LLVM_DYLIB"] != "ON":
        wanted.difference_update(_DYLIBS)
    # Which of our own choices exist depends on the projects and on LLVM's version.
    return sorted(_with_dependencies(wanted & known, targets) & known)


def _with_dependencies(chosen: Iterable[str], targets: Mapping[str, CMakeTarget]) -> set[str]:
    """Add the libraries that the chosen ones link. CMake exports no library without those."""
    found = set(chosen)
    pending = [name for name in found if name in targets]
    while pending:
        for name in targets[pending.pop()].needs:
            if name not in found and targets[name].kind in _LIBRARY_KINDS:
                found.add(name)
                pending.append(name)
    return found
