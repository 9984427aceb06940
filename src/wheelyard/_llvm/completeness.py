"""Notices a cached LLVM that lacks parts, although no file has changed since it was stored.

An earlier wheelyard may have built less, or the install was damaged before its files were listed
or shared. Such an install has the cache key of a whole one, so only its contents tell.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core.store import Facts
from wheelyard._llvm import not_built, patches
from wheelyard._llvm.recipe import Recipe

# What a fresh build did not give either. If that counted, every run would build again.
_NEVER_HAD = "never-had"
_ALWAYS = ("lib/cmake/llvm/LLVMConfig.cmake", "include/llvm", "share/licenses/llvm/LICENSE.TXT")
_OF_PROJECT = {
    "mlir": ("lib/cmake/mlir/MLIRConfig.cmake", "include/mlir"),
    "clang": ("lib/cmake/clang/ClangConfig.cmake", "include/clang"),
    "lld": ("lib/cmake/lld/LLDConfig.cmake", "include/lld"),
}
_EXPORTS = ("lib/cmake/*/*Exports*.cmake", "lib/cmake/*/*Targets*.cmake")
# CMake writes these, to check at each find_package that the libraries and tools are there.
_CHECKED_FILES = re.compile(r"(?im)^list\(APPEND \w*import_check_files_for_.*")
_INSTALLED_PATH = re.compile(r'\$\{_IMPORT_PREFIX\}/([^";$>]+)')
_ENGINE_LINKS_LIBMLIR = re.compile(
    r'set_target_properties\(MLIRExecutionEngine [^)]*INTERFACE_LINK_LIBRARIES "([^"]*;)?MLIR[;"]'
)


def facts_of(recipe: Recipe, prefix: Path) -> Facts:
    """Return what to record of an install that has just been built."""
    return {_NEVER_HAD: sorted(_lacking(recipe, prefix))}


def flaw(recipe: Recipe, prefix: Path, facts: Facts) -> str | None:
    """Say why a build would now give more than this install has, if it would."""
    if _NEVER_HAD not in facts:  # It is from before version 0.2.
        for patch in filter(patches.has_byte_order_mark, recipe.patches):
            return f"it may lack the first change of {patch.name}"
    lacking = set(_lacking(recipe, prefix)).difference(facts.get(_NEVER_HAD, ()))
    return f"it lacks {min(lacking)}" if lacking else None


def _lacking(recipe: Recipe, prefix: Path) -> Iterator[str]:
    """Yield each expected part that the install lacks, in words that follow "it lacks"."""
    files = [file for pattern in _EXPORTS for file in prefix.glob(pattern)]
    exports = "\n".join(file.read_text("utf-8", "replace") for file in files)
    expected = set(_ALWAYS)
    for project in recipe.settings.projects:
        expected.update(_OF_PROJECT.get(project, ()))
    expected.update(_INSTALLED_PATH.findall("\n".join(_CHECKED_FILES.findall(exports))))
    if recipe.bindings:
        expected.add("src/python")
        expected.update(path for path in _INSTALLED_PATH.findall(exports) if path.endswith(".pyi"))
    if recipe.settings.has_auto_components:
        expected.add(not_built.NAMES)
    yield from (name for name in expected if not (prefix / name).exists())
    if recipe.options["LLVM_BUILD_LLVM_DYLIB"] == "ON":
        libraries = ["libLLVM", "libMLIR"] if "mlir" in recipe.settings.projects else ["libLLVM"]
        yield from (name for name in libraries if not any(prefix.glob(f"lib/{name}[.-]*")))
    if "MLIR_LINK_MLIR_DYLIB" in recipe.implied_options() and _ENGINE_LINKS_LIBMLIR.search(exports):
        yield "an execution engine that does without libMLIR"
