"""MLIR's own Python package, for projects that add their dialect to it.

The package is built for one Python, from the sources in the LLVM install and with
``python_package.cmake``. So LLVM itself depends on no Python, and may be a prebuilt.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from wheelyard._config.tables.llvm import Llvm
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._core.store import Inputs
from wheelyard._llvm import bindings
from wheelyard._llvm import jobs as job_counts
from wheelyard._llvm.install import Install
from wheelyard._toolchain import cmake
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.python import Python, Venv, resolve

_PROJECT = Path(__file__).with_suffix(".cmake")
_TITLE = "building MLIR's Python package"


def own_inputs(settings: Llvm) -> Inputs:
    """Return what shapes the package, apart from LLVM, the toolchain and the index."""
    return {
        "recipe": files.text_sha256(_PROJECT),
        "revision": 2,  # An earlier one may be of an install that lacked parts, under the same key.
        "options": _options(settings),
        "requires": files.digest(sorted(settings.python_requires)),  # URLs may hold credentials.
    }


def provide(
    context: Context,
    settings: Llvm,
    llvm: Install,
    compiler: Compiler,
    python: Python,
    *,
    project_requirements: Sequence[str] = (),
    jobs: int | None = None,
) -> Path:
    """Return a folder that holds the package ``mlir``. Nothing may write to it.

    ``project_requirements`` are the resolved requirements of the project's own build.
    """
    listed = llvm.prefix / bindings.INSTALLED_REQUIREMENTS
    pinned = pins(settings, project_requirements)
    wanted = bindings.build_requirements(listed, pinned, bindings.USUAL_REQUIREMENTS)
    requirements = resolve(context, wanted, python.version)

    def make(folder: Path) -> None:
        console.detail(f"{_TITLE} for Python {python.version}")
        with context.scratch() as scratch:
            venv = Venv.create(context, python, scratch / "venv")
            venv.install("installing the bindings' requirements", requirements, "--no-deps")
            shutil.copyfile(_PROJECT, scratch / "CMakeLists.txt")
            defines = {
                **_options(settings),
                "CMAKE_INSTALL_PREFIX": str(folder),
                "Python_EXECUTABLE": str(venv.interpreter),
                "Python3_EXECUTABLE": str(venv.interpreter),
            }
            env = compiler.env(scratch) | python.cross_env(scratch)
            env |= cmake.toolchain_env(scratch / "tools.cmake", compiler, {}, [llvm.prefix])
            count = job_counts.plan(context, None, jobs, debug=False).compile
            configure = ["cmake", "-S", ".", "-B", "build", *cmake.options(defines)]
            install = ["cmake", "--build", "build", "--parallel", str(count), "--target", "install"]
            for command in (configure, install):
                context.runner.run(_TITLE, command, env=env, cwd=scratch, timeout=settings.timeout)

    inputs = {
        **own_inputs(settings),
        "llvm": llvm.key,
        "compiler": compiler.key,
        "python": python.key,
        "requirements": files.digest(requirements),
    }
    return context.store.get("mlir-python", inputs, make).path


def pins(settings: Llvm, project_requirements: Sequence[str]) -> list[str]:
    """Return ``python-requires``, and the project's own nanobind or pybind11."""
    chosen = {bindings.name_of(pin): pin for pin in settings.python_requires}
    found = list(settings.python_requires)
    for requirement in project_requirements:
        name = bindings.name_of(requirement)
        if name not in bindings.BINDING_LIBRARIES:
            continue
        if name in chosen and not _admits(chosen[name], requirement):
            raise UsageError(
                f"llvm.python-requires has {chosen[name]}, and the project is built with"
                f" {requirement}. Their modules may not accept each other's objects.",
                f"take {name} out of llvm.python-requires, or pin the same one in build.requires.",
            )
        found.append(requirement)
    return found


def _admits(requirement: str, resolved: str) -> bool:
    """Say whether a requirement such as ``nanobind<3`` allows a pin such as ``nanobind==2.9.2``."""
    if Requirement(requirement) == Requirement(resolved):  # Such as one URL.
        return True
    version = resolved.partition("==")[2]
    return bool(version) and Requirement(requirement).specifier.contains(version, prereleases=True)


def _options(settings: Llvm) -> dict[str, str]:
    options = {"CMAKE_BUILD_TYPE": "Release"}
    for name, value in settings.cmake.items():
        if name.startswith(("CMAKE_", "MLIR_")):
            options[name] = cmake.text(value)
    return options
