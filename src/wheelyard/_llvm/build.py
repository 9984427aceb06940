"""Builds LLVM from source. The work folder outlives a failure, so the next run resumes."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from wheelyard._container.runners import Runners
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError, WheelyardError
from wheelyard._core.store import Facts
from wheelyard._llvm import (
    bindings,
    built_by,
    completeness,
    components,
    cross,
    fetch,
    finish,
    heavy_headers,
    jobs,
    not_built,
    outline,
    patches,
    shared_cache,
)
from wheelyard._llvm.budget import Budget, BuildProgress, OutOfTimeError
from wheelyard._llvm.recipe import Recipe
from wheelyard._systems import platforms
from wheelyard._toolchain import ccache, cmake, python
from wheelyard._toolchain.cmake import CMakeTarget
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.inventory import configure_python

_FIX = "correct the cause, then run this again; the build resumes where it stopped."
# The generators are copied out of their build tree, so they must not need its libraries.
_OFF_FOR_GENERATORS = (
    "BUILD_SHARED_LIBS",
    "LLVM_BUILD_LLVM_DYLIB",
    "LLVM_LINK_LLVM_DYLIB",
    "MLIR_LINK_MLIR_DYLIB",
    "MLIR_ENABLE_BINDINGS_PYTHON",
)


def work_folder(context: Context, key: str) -> Path:
    """Return where the build for a cache key is kept until it has finished."""
    return context.cache / "builds" / key


class SourceBuild:
    """One build, in a folder ``work`` that the caller has locked."""

    def __init__(
        self,
        context: Context,
        recipe: Recipe,
        compiler: Compiler,
        runners: Runners,
        work: Path,
        asked_jobs: int | None,
    ) -> None:
        settings = recipe.settings
        self._context = context
        self._recipe = recipe
        self._compiler = compiler
        self._work = work
        self._source = self._work / "source"
        self._tree = self._work / "build"
        self._prefix = self._work / "install"
        self._budget = Budget()
        self._progress = BuildProgress(
            self._work, shared_cache.configured(context, settings.shared_cache)
        )
        self._jobs = jobs.plan(context, settings.launcher, asked_jobs, debug=recipe.has_debug_info)
        self._launcher = self._jobs.launcher
        self._runner = runners.runner("build_llvm", [self._work])
        if self._runner.container and settings.launcher:
            raise UsageError(
                "llvm.launcher runs a program of this machine, which the container lacks.",
                "remove it, or take build_llvm out of container.stages.",
            )

    def run(self, commit: str, entry: Path, *, push: bool = False) -> Facts:
        """Fetch, build and install into ``entry``. ``push`` shares a stopped build's progress."""
        if self._can_resume():
            console.detail("resuming an unfinished build")
        else:
            (self._work / "configured").unlink(missing_ok=True)
            self._fetch(commit)
            self._progress.restore()
            (self._work / "fetched").write_text(commit, "utf-8")
        if self._budget.is_set:
            self._progress.record()
        if self._recipe.settings.precompiled_headers:
            self._use_precompiled_headers()
        try:
            generators = self._generators() if self._compiler.platform.is_cross_compiled else None
            self._configure_distribution(generators)
            self._compile()
        except OutOfTimeError as stop:
            if push and not self._progress.save():
                cause = f"{stop.cause}\n--push saved nothing, since ccache has no compile of it."
                raise OutOfTimeError(cause, "run this again on this machine, to resume.") from None
            raise
        self._install(generators, entry)
        entry.rmdir()  # Windows renames no folder onto another.
        self._prefix.rename(entry)
        if push:
            self._progress.withdraw()
        parts = completeness.facts_of(self._recipe, entry)
        return {"container": self._runner.container, **parts, **built_by.facts_of(self._compiler)}

    def outline(self, commit: str) -> outline.Outline:
        """Fetch and configure, and compile nothing."""
        self._fetch(commit)
        is_cross = self._compiler.platform.is_cross_compiled
        generators = self._work / "generators" if is_cross else None
        options = self._recipe.options | self._cross_options(generators)
        targets = self._configure(self._compiler, self._tree, options)
        return outline.make(self._work, self._tree, targets)

    def _can_resume(self) -> bool:
        """Say whether the work folder holds the fetched and patched sources."""
        marker = self._work / "fetched"
        if not marker.exists():
            return False
        # Before version 0.2 the marker was empty, and a patch could lose its first change.
        is_recent = marker.stat().st_size > 0
        return is_recent or not any(map(patches.has_byte_order_mark, self._recipe.patches))

    def _fetch(self, commit: str) -> None:
        recipe = self._recipe
        url = fetch.location(recipe.settings.repository, self._context.root)
        wanted = recipe.sparse_patterns()
        fetch.check_out(self._context, url, commit, recipe.patches, wanted, self._source)
        if not (self._source / "llvm/CMakeLists.txt").exists():
            raise WheelyardError(
                f"Commit {commit} of {url} has no llvm/CMakeLists.txt.",
                "pin a commit of llvm-project, or of a fork of it.",
            )

    def _use_precompiled_headers(self) -> None:
        if not self._compiler.can_precompile:
            return
        if not self._launcher:
            interpreter = self._base_python().interpreter
            headers = heavy_headers.OF_LLVM
            self._launcher = self._compiler.precompiling(self._work / "pch", interpreter, headers)
            if self._launcher:
                return
        console.warn(
            'llvm.precompiled-headers needs compiler = "clang", and no llvm.launcher', lasting=False
        )

    def _configure_distribution(self, generators: Path | None) -> None:
        """Configure twice, since only the first time tells which components there are."""
        # A resumed build needs the Python and the host's compiler too, and both may be pruned.
        self._base_python().install()
        cross_options = self._cross_options(generators)
        marker = self._work / "configured"
        # A machine's own compiler may have been updated since. Older markers are empty.
        if marker.exists() and marker.read_text("utf-8") in ("", self._compiler.key):
            return
        marker.unlink(missing_ok=True)
        options = {**self._recipe.options, "CMAKE_INSTALL_PREFIX": self._prefix.as_posix()}
        targets = self._configure(self._compiler, self._tree, options | cross_options)
        chosen = ";".join(components.choose(self._recipe, targets))
        choice = f"-DLLVM_DISTRIBUTION_COMPONENTS={chosen}"
        self._cmake(self._compiler, "configuring LLVM's components", self._tree, choice)
        marker.write_text(self._compiler.key, "utf-8")

    def _compile(self) -> None:
        console.detail(
            f"building with {self._jobs.compile} jobs, of which {self._jobs.link} may link"
        )
        targets = ["distribution"]
        if self._recipe.bindings:
            targets += bindings.type_stub_targets(cmake.targets(self._tree))
        log = self._work / ccache.LOG
        log.unlink(missing_ok=True)
        self._build_in_time(self._compiler, "building LLVM", self._tree, *targets)
        ccache.report(log)

    def _install(self, generators: Path | None, entry: Path) -> None:
        files.remove_tree(self._prefix)
        self._build(self._compiler, "installing LLVM", self._tree, "install-distribution")
        self._install_binding_sources()
        finish.add_missing_files(self._source, self._prefix)
        if self._recipe.settings.has_auto_components:
            not_built.declare(self._tree, self._prefix)
        if generators:
            shutil.copytree(generators, self._prefix / cross.NATIVE_TOOLS)
        finish.make_relocatable(self._prefix, self._work, self._context.cache, entry)

    def _install_binding_sources(self) -> None:
        source_components = bindings.source_components(self._tree)
        if not source_components:
            return
        names = [name for name in cmake.targets(self._tree) if name.startswith("MLIRPythonSources")]
        self._build(self._compiler, "generating the bindings' sources", self._tree, *names)
        for component in source_components:
            arguments = ("--install", self._tree / bindings.BUILD_FOLDER, "--component", component)
            self._cmake(self._compiler, "installing the bindings' sources", *arguments)

    def _generators(self) -> Path:
        """Build TableGen and its kin for this machine, since a cross build has to run them."""
        folder = self._work / "generators"
        if folder.exists():
            return folder
        tree = self._work / "native"
        compiler = self._compiler.for_this_machine()
        options = self._recipe.options | dict.fromkeys(_OFF_FOR_GENERATORS, "OFF")
        targets = self._configure(compiler, tree, options)
        wanted = [name for name in cross.GENERATORS if name in targets]
        if self._recipe.settings.components:
            # A subset rarely needs the other generators, and they link most of MLIR's core.
            wanted = [name for name in wanted if name.endswith("tblgen")]
        self._build_in_time(compiler, "building LLVM's generators", tree, *wanted)
        partial = tree / "done"
        partial.mkdir()
        for name in wanted:
            shutil.copy(targets[name].artifacts[0], partial / name)
        partial.rename(folder)
        return folder

    def _cross_options(self, generators: Path | None) -> dict[str, str]:
        if generators is None:
            return {}
        compiler = self._compiler.for_this_machine()
        toolchain_file = self._work / "nested.cmake"
        cmake.toolchain_env(toolchain_file, compiler, compiler.cmake_programs())
        return {
            "LLVM_NATIVE_TOOL_DIR": str(generators),
            "LLVM_HOST_TRIPLE": self._compiler.llvm_triple,
            # For a generator that LLVM finds it must build after all.
            "CROSS_TOOLCHAIN_FLAGS_NATIVE": f"-DCMAKE_TOOLCHAIN_FILE={toolchain_file}",
        }

    def _base_python(self) -> python.Python:
        host = platforms.host()
        return python.Python(self._context, configure_python(host), host)

    def _interpreter(self) -> Path:
        """Return the Python for LLVM's CMake files, with what the bindings need."""
        if not self._recipe.bindings:
            return self._base_python().interpreter
        files.remove_tree(self._work / "venv")
        venv = python.Venv.create(self._context, self._base_python(), self._work / "venv")
        listed = self._source / "mlir/python/requirements.txt"
        requirements = bindings.build_requirements(listed, self._recipe.settings.python_requires)
        venv.install("installing the bindings' requirements", requirements)
        return venv.interpreter

    def _configure(
        self, compiler: Compiler, tree: Path, options: dict[str, str]
    ) -> Mapping[str, CMakeTarget]:
        files.remove_tree(tree)
        interpreter = self._interpreter().as_posix()
        pythons = {"Python3_EXECUTABLE": interpreter, "Python_EXECUTABLE": interpreter}
        defines = cmake.options({"LLVM_PARALLEL_LINK_JOBS": self._jobs.link, **options, **pythons})
        cmake.ask_for_targets(tree)
        self._cmake(compiler, "configuring LLVM", "-S", self._source / "llvm", "-B", tree, *defines)
        return cmake.targets(tree)

    def _build_in_time(self, compiler: Compiler, title: str, tree: Path, *targets: str) -> None:
        """Compile within the time budget. Other steps have none: they are brief, and start over."""
        timeout = min(self._recipe.settings.timeout, self._budget.remaining())
        try:
            self._build(compiler, title, tree, *targets, timeout=timeout)
        except CommandError as error:
            timed_out = error.status is None
            if timed_out and not self._budget.remaining():
                raise self._budget.error() from None
            raise

    def _build(
        self,
        compiler: Compiler,
        title: str,
        tree: Path,
        *targets: str,
        timeout: float | None = None,
    ) -> None:
        parallel = ("--parallel", str(self._jobs.compile))
        self._cmake(
            compiler, title, "--build", tree, *parallel, "--target", *targets, timeout=timeout
        )

    def _cmake(
        self, compiler: Compiler, title: str, *arguments: str | Path, timeout: float | None = None
    ) -> None:
        env = compiler.env(self._work) | self._jobs.env | self._progress.env()
        env["CCACHE_STATSLOG"] = str(self._work / ccache.LOG)
        if self._launcher:
            env |= compiler.launching(self._launcher)
        toolchain_file = self._work / f"{compiler.platform.name}.cmake"
        env |= cmake.toolchain_env(toolchain_file, compiler, self._recipe.implied_options())
        if timeout is None:
            timeout = self._recipe.settings.timeout
        command = ["cmake", *arguments]
        self._runner.run(title, command, env=env, cwd=self._work, timeout=timeout, fix=_FIX)
