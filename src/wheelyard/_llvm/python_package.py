"""MLIR's own Python package, for projects that add their dialect to it.

It is built for one Python from the sources in the LLVM install. So the install itself serves
every Python, and may as well have come from the shared cache.
"""

import shutil
from pathlib import Path

from wheelyard._config.tables.llvm import Llvm
from wheelyard._llvm import build, jobs
from wheelyard._llvm.install import Install
from wheelyard._toolchain import cmake
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.python import Python, Venv
from wheelyard._util import console, files
from wheelyard._util.context import Context

_PROJECT = Path(__file__).with_suffix(".cmake")


def provide(
    context: Context, settings: Llvm, llvm: Install, compiler: Compiler, python: Python
) -> Path:
    """Return a folder that holds the package ``mlir``. Nothing may write to it."""

    def make(folder: Path) -> None:
        console.detail(f"building MLIR's Python package for Python {python.version}")
        with context.scratch() as scratch:
            venv = Venv.create(context, python, scratch / "venv")
            listed = llvm.prefix / build.BINDING_REQUIREMENTS
            build.install_binding_requirements(venv, listed, settings.python_requires)
            shutil.copyfile(_PROJECT, scratch / "CMakeLists.txt")
            defines = {
                "CMAKE_BUILD_TYPE": "Release",
                **{k: v for k, v in settings.cmake.items() if k.startswith(("CMAKE_", "MLIR_"))},
                "CMAKE_INSTALL_PREFIX": str(folder),
                "Python_EXECUTABLE": str(venv.interpreter),
                "Python3_EXECUTABLE": str(venv.interpreter),
            }
            env = compiler.env(scratch) | python.cross_env(scratch)
            env |= cmake.toolchain_env(scratch / "tools.cmake", compiler, {}, [llvm.prefix])
            count = str(jobs.plan(context, None, None, debug=False).compile)
            for step in (
                ["-S", ".", "-B", "build", *cmake.options(defines)],
                ["--build", "build", "--parallel", count, "--target", "install"],
            ):
                title = "building MLIR's Python package"
                context.runner.run(
                    title, ["cmake", *step], env=env, cwd=scratch, timeout=settings.timeout
                )

    inputs = {
        "recipe": files.sha256(_PROJECT),
        "llvm": llvm.key,
        "compiler": compiler.key,
        "python": python.key,
        "requires": sorted(settings.python_requires),
    }
    return context.store.get("mlir-python", inputs, make).path
