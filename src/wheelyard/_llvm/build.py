"""Builds LLVM from source. The work folder outlives a failure, so the next run resumes."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._container.runners import Runners
from wheelyard._llvm import components, cross, fetch, jobs
from wheelyard._llvm.install import is_true
from wheelyard._llvm.recipe import Recipe
from wheelyard._toolchain import cmake, python
from wheelyard._toolchain.cmake import CMakeTarget
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.inventory import CONFIGURE_PYTHON
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._util import console, files, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError
from wheelyard._util.store import Facts

BINDING_REQUIREMENTS = "share/mlir/python-requirements.txt"
_FIX = "correct the cause, then run this again; the build resumes where it stopped."


def work_folder(context: Context, key: str) -> Path:
    """Return where the build for a key is kept until it has finished."""
    return context.cache / "builds" / key


class SourceBuild:
    """One build. The caller holds the lock of the store entry that it fills."""

    def __init__(
        self,
        context: Context,
        recipe: Recipe,
        compiler: Compiler,
        runners: Runners,
        entry: Path,
        asked_jobs: int | None,
    ) -> None:
        self._context, self._recipe, self._compiler, self._entry = context, recipe, compiler, entry
        self._work = work_folder(context, entry.name)
        self._source = self._work / "source"
        debug = recipe.options["CMAKE_BUILD_TYPE"] in ("Debug", "RelWithDebInfo")
        self._jobs = jobs.plan(context, recipe.settings.launcher, asked_jobs, debug=debug)
        self._runner = runners.runner("build_llvm", [self._work])
        if self._runner.container and recipe.settings.launcher:
            raise UsageError(
                "llvm.launcher runs a program of this machine, which the container lacks.",
                "remove it, or take build_llvm out of container.stages.",
            )

    def run(self, commit: str) -> Facts:
        """Fetch, configure, build and install."""
        self._fetch(commit)
        tree, staged = self._work / "build", self._work / "install"
        native = self._generators() if self._compiler.platform.is_foreign else None
        if not (self._work / "configured").exists():
            options = {**self._recipe.options, "CMAKE_INSTALL_PREFIX": staged.as_posix()}
            targets = self._configure(self._compiler, tree, options | self._cross_options(native))
            chosen = ";".join(components.choose(self._recipe, targets))
            choice = f"-DLLVM_DISTRIBUTION_COMPONENTS={chosen}"
            self._cmake(self._compiler, "configuring LLVM's components", tree, choice)
            (self._work / "configured").touch()
        console.detail(
            f"building with {self._jobs.compile} jobs, of which {self._jobs.link} may link"
        )
        self._build(self._compiler, "building LLVM", tree, "distribution")
        files.remove_tree(staged)
        self._build(self._compiler, "installing LLVM", tree, "install-distribution")
        self._install_binding_sources(tree)
        _complete(self._source, staged)
        if native:
            shutil.copytree(native, staged / cross.NATIVE_TOOLS)
        _make_relocatable(staged, self._work, self._context.cache)
        self._entry.rmdir()  # Windows renames no folder onto another.
        staged.rename(self._entry)
        return {"container": self._runner.container}

    def _install_binding_sources(self, tree: Path) -> None:
        sources = components.binding_sources(tree)
        if not sources:
            return
        names = [name for name in cmake.targets(tree) if name.startswith("MLIRPythonSources")]
        self._build(self._compiler, "generating the bindings' sources", tree, *names)
        for name in sources:
            where = ("--install", tree / components.BINDINGS, "--component", name)
            self._cmake(self._compiler, "installing the bindings' sources", *where)

    def _fetch(self, commit: str) -> None:
        if (self._work / "fetched").exists():
            console.detail("resuming an unfinished build")
            return
        recipe = self._recipe
        url = fetch.location(recipe.settings.repository, self._context.root)
        fetch.check_out(self._context, url, commit, recipe.patches, _folders(recipe), self._source)
        if not (self._source / "llvm/CMakeLists.txt").exists():
            raise WheelyardError(
                f"Commit {commit} of {url} has no llvm/CMakeLists.txt.",
                "pin a commit of llvm-project, or of a fork of it.",
            )
        (self._work / "fetched").touch()

    def _generators(self) -> Path:
        """Build TableGen and its kin for this machine, which a cross build has to run."""
        tree, folder = self._work / "native", self._work / "generators"
        if not folder.exists():
            host = self._host_compiler()
            static = ("BUILD_SHARED_LIBS", "LLVM_BUILD_LLVM_DYLIB", "LLVM_LINK_LLVM_DYLIB")
            off = dict.fromkeys(
                (*static, "MLIR_LINK_MLIR_DYLIB", "MLIR_ENABLE_BINDINGS_PYTHON"), "OFF"
            )
            targets = self._configure(host, tree, self._recipe.options | off)
            # A subset rarely needs the other generators, and they link most of MLIR's core.
            subset = bool(self._recipe.settings.components)
            wanted = [
                n for n in cross.GENERATORS if n in targets and (n.endswith("tblgen") or not subset)
            ]
            self._build(host, "building LLVM's generators", tree, *wanted)
            (tree / "done").mkdir()
            for name in wanted:
                shutil.copy(targets[name].artifacts[0], tree / "done" / name)
            (tree / "done").rename(folder)
        return folder

    def _host_compiler(self) -> LockedCompiler:
        assert isinstance(self._compiler, LockedCompiler)  # No other cross-compiles.
        return self._compiler.for_this_machine()

    def _cross_options(self, native: Path | None) -> dict[str, str]:
        if native is None:
            return {}
        return {
            "LLVM_NATIVE_TOOL_DIR": str(native),
            "LLVM_HOST_TRIPLE": f"{self._compiler.platform.arch}-unknown-linux-gnu",
            # For a generator that LLVM finds it must build after all.
            "CROSS_TOOLCHAIN_FLAGS_NATIVE": f"-DCMAKE_TOOLCHAIN_FILE={self._native_toolchain()}",
        }

    def _native_toolchain(self) -> Path:
        host = self._host_compiler()
        programs = {"CMAKE_C_COMPILER": host.bin / "cc", "CMAKE_CXX_COMPILER": host.bin / "c++"}
        file = self._work / "nested.cmake"
        cmake.toolchain_env(file, host, {name: str(path) for name, path in programs.items()})
        return file

    def _configure(
        self, compiler: Compiler, tree: Path, options: dict[str, str]
    ) -> Mapping[str, CMakeTarget]:
        files.remove_tree(tree)
        interpreter = _python(self._context, self._recipe, self._work).as_posix()
        pythons = {"Python3_EXECUTABLE": interpreter, "Python_EXECUTABLE": interpreter}
        defines = cmake.options({"LLVM_PARALLEL_LINK_JOBS": self._jobs.link, **options, **pythons})
        cmake.ask_for_targets(tree)
        self._cmake(compiler, "configuring LLVM", "-S", self._source / "llvm", "-B", tree, *defines)
        return cmake.targets(tree)

    def _build(self, compiler: Compiler, title: str, tree: Path, *targets: str) -> None:
        count = str(self._jobs.compile)
        self._cmake(compiler, title, "--build", tree, "--parallel", count, "--target", *targets)

    def _cmake(self, compiler: Compiler, title: str, *arguments: str | Path) -> None:
        env = compiler.env(self._work) | self._jobs.env
        if self._jobs.launcher:
            env |= compiler.launching(self._jobs.launcher)
        env |= cmake.toolchain_env(self._work / f"{compiler.platform.name}.cmake", compiler, {})
        limit = self._recipe.settings.timeout
        self._runner.run(
            title, ["cmake", *arguments], env=env, cwd=self._work, timeout=limit, fix=_FIX
        )


def _folders(recipe: Recipe) -> list[str]:
    """Newer LLVMs take shared code from ``libc``, and lld takes a header from ``libunwind``."""
    folders = ["llvm", "cmake", "third-party", "libc", "libunwind/include", "utils"]
    wanted = ["/LICENSE.TXT", *(f"/{name}/" for name in (*folders, *recipe.settings.projects))]
    if recipe.options.get("LLVM_ENABLE_RUNTIMES"):
        wanted = ["/*"]
    tests = is_true(recipe.options["LLVM_INCLUDE_TESTS"])
    return wanted if tests else [*wanted, "!/llvm/test/", "!/clang/test/", "!/mlir/test/"]


def _python(context: Context, recipe: Recipe, work: Path) -> Path:
    found = python.Python(context, CONFIGURE_PYTHON, platforms.host())
    if not recipe.bindings:
        return found.interpreter
    files.remove_tree(work / "venv")
    venv = python.Venv.create(context, found, work / "venv")
    listed = work / "source/mlir/python/requirements.txt"
    install_binding_requirements(venv, listed, recipe.settings.python_requires)
    return venv.interpreter


def install_binding_requirements(venv: python.Venv, listed: Path, pins: tuple[str, ...]) -> None:
    """Install what this MLIR says its bindings need. The project's pins take their place."""
    lines = listed.read_text("utf-8").splitlines() if listed.exists() else ()
    pinned = {canonicalize_name(Requirement(pin).name) for pin in pins}
    wanted = filter(None, (line.partition("#")[0].strip() for line in lines))
    others = [one for one in wanted if canonicalize_name(Requirement(one).name) not in pinned]
    venv.install("installing the bindings' requirements", [*others, *pins])


def _complete(source: Path, staged: Path) -> None:
    """Add the files that LLVM does not install, and that later stages need."""
    for name, place in (
        ("llvm/LICENSE.TXT", "share/licenses/llvm/LICENSE.TXT"),
        ("mlir/python/requirements.txt", BINDING_REQUIREMENTS),
    ):
        if (source / name).exists():
            (staged / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, staged / place)


def _make_relocatable(staged: Path, work: Path, cache: Path) -> None:
    """MLIR's installed config names its source and build folders, which are about to go."""
    config = staged / "lib/cmake/mlir/MLIRConfig.cmake"
    if config.exists():
        text = config.read_text("utf-8")
        for folder in ("build/tools/mlir", "source/mlir"):
            text = text.replace((work / folder).as_posix(), "${MLIR_INSTALL_PREFIX}")
        config.write_text(text, "utf-8")
    for file in staged.glob("lib/cmake/**/*.cmake"):
        for line in file.read_text("utf-8", "replace").splitlines():
            if f"{cache.as_posix()}/" in line:
                console.warn(
                    f"{file.relative_to(staged)} names this machine's cache, so the install may"
                    f" not work for others: {line.strip()}"
                )
