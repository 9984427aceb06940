"""Builds LLVM from source. The work folder outlives a failure, so the next run resumes."""

import shutil
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._llvm import components, fetch, jobs
from wheelyard._llvm.install import is_true
from wheelyard._llvm.recipe import Recipe
from wheelyard._toolchain import cmake, python
from wheelyard._toolchain.compiler import Compiler

# LLVM's CMake files run Python. Nothing that is installed depends on which one.
CONFIGURE_PYTHON = "3.10"
BINDING_REQUIREMENTS = "share/mlir/python-requirements.txt"
_FIX = "correct the cause, then run this again; the build resumes where it stopped."


def work_folder(yard: Yard, key: str) -> Path:
    """Return where the build for a key is kept until it has finished."""
    return yard.cache / "builds" / key


def build(
    yard: Yard, recipe: Recipe, commit: str, compiler: Compiler, entry: Path, asked_jobs: int | None
) -> None:
    """Fetch, configure, build and install into ``entry``, whose lock the caller holds."""
    settings = recipe.settings
    debug = recipe.options["CMAKE_BUILD_TYPE"] in ("Debug", "RelWithDebInfo")
    planned = jobs.plan(yard, settings.launcher, asked_jobs, debug=debug)
    work = work_folder(yard, entry.name)
    source, tree, staged = work / "source", work / "build", work / "install"
    if (work / "fetched").exists():
        console.detail("resuming an unfinished build")
    else:
        url = fetch.location(settings.repository, yard.root)
        fetch.check_out(yard, url, commit, recipe.patches, _folders(recipe), source)
        if not (source / "llvm/CMakeLists.txt").exists():
            raise WheelyardError(
                f"Commit {commit} of {url} has no llvm/CMakeLists.txt.",
                "pin a commit of llvm-project, or of a fork of it.",
            )
        (work / "fetched").touch()
    env = compiler.env(work) | planned.env | cmake.toolchain_env(work / "tools.cmake", compiler, {})

    def run(title: str, *arguments: str | Path) -> None:
        command = [compiler.bin / "cmake", *arguments]
        yard.runner.run(title, command, env=env, cwd=work, timeout=settings.timeout, fix=_FIX)

    if not (work / "configured").exists():
        files.remove_tree(tree)
        options = {
            "LLVM_PARALLEL_LINK_JOBS": str(planned.link),
            **recipe.options,
            "CMAKE_INSTALL_PREFIX": str(staged),
            "Python3_EXECUTABLE": str(interpreter := _python(yard, recipe, work)),
            "Python_EXECUTABLE": str(interpreter),
        }
        cmake.ask_for_targets(tree)
        run("configuring LLVM", "-S", source / "llvm", "-B", tree, *cmake.options(options))
        chosen = ";".join(components.choose(recipe, cmake.targets(tree)))
        run("configuring LLVM's components", tree, f"-DLLVM_DISTRIBUTION_COMPONENTS={chosen}")
        (work / "configured").touch()
    console.detail(f"building with {planned.compile} jobs, of which {planned.link} may link")
    ninja = ("--build", tree, "--parallel", str(planned.compile), "--target")
    run("building LLVM", *ninja, "distribution")
    files.remove_tree(staged)
    run("installing LLVM", *ninja, "install-distribution")
    _complete(source, staged)
    _make_relocatable(staged, work, yard.cache)
    staged.replace(entry)


def _folders(recipe: Recipe) -> list[str]:
    """Newer LLVMs take shared code from ``libc``, and lld takes a header from ``libunwind``."""
    folders = ["llvm", "cmake", "third-party", "libc", "libunwind/include", "utils"]
    wanted = ["/LICENSE.TXT", *(f"/{name}/" for name in (*folders, *recipe.settings.projects))]
    if recipe.options.get("LLVM_ENABLE_RUNTIMES"):
        wanted = ["/*"]
    tests = is_true(recipe.options["LLVM_INCLUDE_TESTS"])
    return wanted if tests else [*wanted, "!/llvm/test/", "!/clang/test/", "!/mlir/test/"]


def _python(yard: Yard, recipe: Recipe, work: Path) -> Path:
    locked = python.locked(yard, CONFIGURE_PYTHON, recipe.platform)
    if not recipe.bindings:
        return locked.prefix / "bin/python"
    files.remove_tree(work / "venv")
    venv = python.Venv.create(yard, locked, work / "venv")
    listed = work / "source/mlir/python/requirements.txt"
    install_binding_requirements(venv, listed, recipe.settings.python_requires)
    return venv.python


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
            text = text.replace(str(work / folder), "${MLIR_INSTALL_PREFIX}")
        config.write_text(text, "utf-8")
    for file in staged.glob("lib/cmake/**/*.cmake"):
        for line in file.read_text("utf-8", "replace").splitlines():
            if f"{cache}/" in line:
                console.warn(
                    f"{file.relative_to(staged)} names this machine's cache, so the install may"
                    f" not work for others: {line.strip()}"
                )
