"""What a source build is made from: its CMake options, its components, and so its key."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.tables.llvm import Llvm
from wheelyard._llvm.install import is_true
from wheelyard._toolchain import cmake
from wheelyard._util import files
from wheelyard._util.errors import UsageError, bullets, nearest
from wheelyard._util.platforms import Platform
from wheelyard._util.store import Inputs

VERSION = 1  # Raise it when the same options would give another install.
_PROJECTS = ("bolt", "clang", "clang-tools-extra", "flang", "lld", "lldb", "mlir", "polly")
_NEEDS = {"clang-tools-extra": ("clang",), "flang": ("clang", "mlir"), "lldb": ("clang",)}
_DEFAULTS = {
    "CMAKE_BUILD_TYPE": "Release",
    "LLVM_INSTALL_UTILS": "ON",
    # The revision would carry the repository's URL into the binaries.
    "LLVM_APPEND_VC_REV": "OFF",
    **{f"LLVM_INCLUDE_{part}": "OFF" for part in ("BENCHMARKS", "DOCS", "EXAMPLES", "TESTS")},
    # Each of these would be one more library in every wheel.
    **{
        f"LLVM_ENABLE_{part}": "OFF"
        for part in ("BINDINGS", "LIBEDIT", "LIBPFM", "LIBXML2", "TERMINFO", "ZLIB", "ZSTD")
    },
}
_HAS_A_SETTING = {
    "BUILD_SHARED_LIBS": "linkage",
    "LLVM_BUILD_LLVM_DYLIB": "linkage",
    "LLVM_DISTRIBUTION_COMPONENTS": "components",
    "LLVM_ENABLE_ASSERTIONS": "assertions",
    "LLVM_ENABLE_PROJECTS": "projects",
    "LLVM_ENABLE_RTTI": "rtti",
    "LLVM_TARGETS_TO_BUILD": "targets",
    "MLIR_ENABLE_BINDINGS_PYTHON": "python-bindings",
}
_FIXED = ("CMAKE_INSTALL_PREFIX", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "LLVM_USE_LINKER")
_JOB_COUNTS = ("LLVM_PARALLEL_COMPILE_JOBS", "LLVM_PARALLEL_LINK_JOBS")


@dataclass(frozen=True)
class Recipe:
    """The checked settings of one source build."""

    settings: Llvm
    platform: Platform
    options: dict[str, str]
    patches: tuple[Path, ...]

    @property
    def bindings(self) -> bool:
        return self.options["MLIR_ENABLE_BINDINGS_PYTHON"] == "ON"

    def inputs(self, commit: str, toolchain: str) -> Inputs:
        """Return all that shapes the install. Paths, URLs, job counts and Pythons do not."""
        return {
            "recipe": VERSION,
            "commit": commit,
            "patches": [files.sha256(patch) for patch in self.patches],
            "options": {k: v for k, v in self.options.items() if k not in _JOB_COUNTS},
            "components": sorted(set(self.settings.components)),
            "toolchain": toolchain,
            "platform": self.platform.name,
        }


def targets_of(settings: Llvm, platform: Platform) -> list[str]:
    """Return the code generators, with ``host`` spelled out."""
    own = ("host", "native")
    return sorted({platform.llvm_target if t.lower() in own else t for t in settings.targets})


def make(settings: Llvm, platform: Platform, root: Path) -> Recipe:
    """Work out the options, and refuse what LLVM would refuse only after a long wait."""
    whole = not settings.components or "llvm-libraries" in settings.components
    usual = "shared" if whole else "split"
    linkage = settings.linkage or (usual if platform.traits.has_shared_llvm else "static")
    chosen = {
        "LLVM_ENABLE_PROJECTS": ";".join(sorted(set(settings.projects))),
        "LLVM_TARGETS_TO_BUILD": ";".join(targets_of(settings, platform)),
        "LLVM_ENABLE_ASSERTIONS": bool(settings.assertions),
        "LLVM_ENABLE_RTTI": settings.rtti is not False,
        "BUILD_SHARED_LIBS": linkage == "split",
        "LLVM_BUILD_LLVM_DYLIB": linkage == "shared",
        "LLVM_LINK_LLVM_DYLIB": linkage == "shared",
        "MLIR_ENABLE_BINDINGS_PYTHON": settings.python_bindings or settings.python_package,
    }
    merged: dict[str, object] = {**_DEFAULTS, **chosen, **settings.cmake}
    options = {name: cmake.text(value) for name, value in merged.items()}
    recipe = Recipe(settings, platform, options, tuple(root / name for name in settings.patches))
    if problems := list(_problems(recipe, linkage, whole)):
        raise UsageError(f"tool.wheelyard.llvm needs correcting:{bullets(problems)}")
    return recipe


def _problems(recipe: Recipe, linkage: str, whole: bool) -> Iterator[str]:
    settings, options = recipe.settings, recipe.options
    for name in settings.cmake:
        if name in _HAS_A_SETTING:
            yield f"cmake.{name} has its own key. Set `{_HAS_A_SETTING[name]}`."
        elif name in _FIXED:
            yield f"cmake.{name} belongs to the locked toolchain and the cache. Remove it."
    for project in settings.projects:
        if project not in _PROJECTS:
            yield f"projects: {project} is unknown. The nearest is {nearest(project, _PROJECTS)}."
        for needed in _NEEDS.get(project, ()):
            if needed not in settings.projects:
                yield f"projects: {project} needs {needed}. Add it."
    for name in ("LLVM_LINK_LLVM_DYLIB", "MLIR_LINK_MLIR_DYLIB"):
        if is_true(options.get(name)) and linkage != "shared":
            yield f'cmake.{name} cannot go with linkage = "{linkage}". Remove one of them.'
    if is_true(options.get("LLVM_ENABLE_EH")) and settings.rtti is False:
        yield "cmake.LLVM_ENABLE_EH needs RTTI. Remove it, or set rtti = true."
    if not is_true(options.get("LLVM_ENABLE_PIC", "ON")):
        yield "cmake.LLVM_ENABLE_PIC must stay on, since wheels hold shared libraries."
    if recipe.bindings and "mlir" not in settings.projects:
        yield 'The Python bindings are part of MLIR. Add "mlir" to projects.'
    if linkage != "static" and not recipe.platform.traits.has_shared_llvm:
        yield f'LLVM is static on {recipe.platform.name}. Set linkage = "static" in an override.'
    if linkage == "shared" and not whole:
        yield (
            'linkage = "shared" puts every component into libLLVM, so none can be left out.'
            ' Remove linkage, or add "llvm-libraries" to components.'
        )
    for patch in recipe.patches:
        if not patch.is_file():
            yield f"patches: there is no file {patch}."
