"""Builds the CUDA sidecar: once for a target, whatever the number of Pythons."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.model import Cuda
from wheelyard._core import console, files
from wheelyard._core.errors import UsageError, nearest
from wheelyard._core.yard import Yard
from wheelyard._project import workspace
from wheelyard._project.workspace import Materials
from wheelyard._toolchain import cmake
from wheelyard._toolchain.cuda import Toolkit

_LIBRARIES = ("SHARED_LIBRARY", "MODULE_LIBRARY")


@dataclass(frozen=True)
class Sidecar:
    """The built library, and the toolkit whose libraries it may need."""

    file: Path
    toolkit: Toolkit
    reused: bool


def run(yard: Yard, materials: Materials, settings: Cuda, name: str, version: str) -> Sidecar:
    """Build the CMake target ``name`` with nvcc from the locked toolchain."""
    toolkit = Toolkit(yard, settings, materials.target.platform)

    def make(folder: Path) -> dict[str, str]:
        with (
            yard.scratch() as scratch,
            workspace.prepare(
                yard,
                materials,
                scratch,
                defines={"CMAKE_BUILD_TYPE": "Release", **settings.cmake},
                known={"version": version},
                toolkit=toolkit,
            ) as space,
        ):

            def step(title: str, *arguments: str | Path) -> None:
                fix = "correct the sidecar's build, or [tool.wheelyard.cuda]."
                command = ["cmake", *arguments]
                yard.runner.run(title, command, env=space.env, timeout=settings.timeout, fix=fix)

            tree = scratch / "build"
            cmake.ask_for_targets(tree)
            step("configuring the sidecar", "-S", space.project / settings.source, "-B", tree)
            built = _library(tree, name)
            step("building the sidecar", "--build", tree, "--target", name)
            shutil.copy(built, folder / built.name)
        return {"file": built.name}

    inputs = {
        **materials.inputs,
        "code": files.own_code(),
        "cuda": toolkit.inputs,
        "version": version,
        "settings": files.digest([name, settings.source, settings.cmake]),
    }
    entry = yard.store.get("sidecar", inputs, make)
    file = entry.path / entry.facts["file"]
    console.detail(f"CUDA {settings.version} sidecar for {', '.join(settings.targets)}: {file}")
    return Sidecar(file, toolkit, entry.reused)


def _library(tree: Path, name: str) -> Path:
    libraries = {k: v for k, v in cmake.targets(tree).items() if v.kind in _LIBRARIES}
    if name not in libraries:
        raise UsageError(
            f"tool.wheelyard.cuda.sidecar: CMake has no shared library target {name}.",
            f"the nearest is {nearest(name, libraries)}." if libraries else "check cuda.source.",
        )
    return libraries[name].artifacts[0]
