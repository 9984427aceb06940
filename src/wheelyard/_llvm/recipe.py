"""What a source build is made from: its CMake options, its components, and so its cache key."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.errors import UsageError, bullets, nearest
from wheelyard._core.store import Inputs
from wheelyard._llvm import backends, component_list, patches
from wheelyard._llvm.install import is_true
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import cmake
from wheelyard._toolchain.systems import toolchain_of

VERSION = 1  # Raise it when the same options would give another install.
_PROJECTS = ("bolt", "clang", "clang-tools-extra", "flang", "lld", "lldb", "mlir", "polly")
_NEEDS = {"clang-tools-extra": ("clang",), "flang": ("clang", "mlir"), "lldb": ("clang",)}
_DEFAULTS = {
    "CMAKE_BUILD_TYPE": "Release",
    "LLVM_INSTALL_UTILS": "ON",
    # The revision would carry the repository's URL into the binaries.
    "LLVM_APPEND_VC_REV": "OFF",
    "LLVM_INCLUDE_BENCHMARKS": "OFF",
    "LLVM_INCLUDE_DOCS": "OFF",
    "LLVM_INCLUDE_EXAMPLES": "OFF",
    "LLVM_INCLUDE_TESTS": "OFF",
    "LLVM_ENABLE_BINDINGS": "OFF",
    # Each of these would be one more library in every wheel.
    "LLVM_ENABLE_LIBEDIT": "OFF",
    "LLVM_ENABLE_LIBPFM": "OFF",
    "LLVM_ENABLE_LIBXML2": "OFF",
    "LLVM_ENABLE_TERMINFO": "OFF",
    "LLVM_ENABLE_ZLIB": "OFF",
    "LLVM_ENABLE_ZSTD": "OFF",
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
# Newer LLVMs take shared code from libc, and lld takes a header from libunwind.
_ALWAYS_READ = ("llvm", "cmake", "third-party", "libc", "libunwind/include", "utils")


@dataclass(frozen=True)
class Recipe:
    """The checked settings of one source build."""

    settings: Llvm
    platform: Platform
    options: dict[str, str]
    patches: tuple[Path, ...]
    listed: tuple[str, ...] | None = None  # The components that "auto" stands for, once known.

    @property
    def bindings(self) -> bool:
        return self.options["MLIR_ENABLE_BINDINGS_PYTHON"] == "ON"

    @property
    def has_debug_info(self) -> bool:
        return self.options["CMAKE_BUILD_TYPE"] in ("Debug", "RelWithDebInfo")

    @property
    def has_lto(self) -> bool:
        names = ("LLVM_ENABLE_LTO", "CMAKE_INTERPROCEDURAL_OPTIMIZATION")
        return any(self.options.get(name, "OFF").upper() != "OFF" for name in names)

    def inputs(self, commit: str, toolchain: str) -> Inputs:
        """Return what shapes the install, and so is LLVM's cache key.

        Paths, URLs, job counts and Pythons are left out, so that every machine gets the same key.
        """
        options = {name: value for name, value in self.options.items() if name not in _JOB_COUNTS}
        return {
            "recipe": VERSION,
            "commit": commit,
            "patches": [patches.sha256(patch) for patch in self.patches],
            "options": options,
            "components": sorted({*self.settings.components, *(self.listed or ())}),
            "toolchain": toolchain,
            "platform": self.platform.name,
        }

    def implied_options(self) -> dict[str, str]:
        """Return the options that follow from the inputs alone, and so are not in the cache key."""
        # From version 23, LLVM has precompiled headers of its own, with which ccache always misses.
        implied = {"CMAKE_DISABLE_PRECOMPILE_HEADERS": "ON"}
        implied |= toolchain_of(self.platform).llvm_options()
        if self.bindings:
            # The bindings embed MLIR. Their execution engine would bring libMLIR in as well.
            implied["MLIR_LINK_MLIR_DYLIB"] = "OFF"
        if self.bindings and self.settings.has_auto_components:
            # The stubs come from importing MLIR's own package, which links every dialect.
            implied["MLIR_PYTHON_STUBGEN_ENABLED"] = "OFF"
        return {name: value for name, value in implied.items() if name not in self.options}

    def sparse_patterns(self) -> list[str]:
        """Return what the build reads of llvm-project, in the syntax of ``.gitignore``."""
        if self.options.get("LLVM_ENABLE_RUNTIMES"):
            patterns = ["/*"]
        else:
            patterns = folder_patterns(self.settings)
        if not is_true(self.options["LLVM_INCLUDE_TESTS"]):
            patterns += ["!/llvm/test/", "!/clang/test/", "!/mlir/test/"]
        return patterns


def folder_patterns(settings: Llvm) -> list[str]:
    """Return the parts of llvm-project that these projects read, as in ``.gitignore``."""
    folders = (*_ALWAYS_READ, *settings.projects)
    return ["/LICENSE.TXT", *(f"/{folder}/" for folder in folders)]


def targets_of(settings: Llvm, platform: Platform) -> list[str]:
    """Return the backends, with ``host`` spelled out."""
    return sorted({backends.spelled_out(name, platform) for name in settings.targets})


def make(settings: Llvm, platform: Platform, root: Path) -> Recipe:
    """Work out the options, and refuse what LLVM would refuse only after a long wait."""
    linkage = _linkage(settings, platform)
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
    patch_files = tuple(root / name for name in settings.patches)
    listed = component_list.read(root) if settings.has_auto_components else None
    recipe = Recipe(settings, platform, options, patch_files, listed)
    if problems := list(_problems(recipe, linkage)):
        raise UsageError(f"tool.wheelyard.llvm needs correcting:{bullets(problems)}")
    return recipe


def _has_all_libraries(settings: Llvm) -> bool:
    return not settings.components or "llvm-libraries" in settings.components


def _linkage(settings: Llvm, platform: Platform) -> str:
    if settings.linkage:
        return settings.linkage
    if settings.has_auto_components or not platform.traits.has_shared_llvm:
        return "static"
    return "shared" if _has_all_libraries(settings) else "split"


def _problems(recipe: Recipe, linkage: str) -> Iterator[str]:
    settings = recipe.settings
    options = recipe.options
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
    if linkage == "shared" and not _has_all_libraries(settings):
        yield (
            'linkage = "shared" puts every component into libLLVM, so none can be left out.'
            ' Remove linkage, or add "llvm-libraries" to components.'
        )
    if settings.has_auto_components and settings.python_package:
        yield 'python-package links all of MLIR. Remove components = "auto".'
    for patch in recipe.patches:
        if not patch.is_file():
            yield f"patches: there is no file {patch}."
