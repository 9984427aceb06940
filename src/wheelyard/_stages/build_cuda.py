"""Builds the CUDA sidecar: once for a target, whatever the number of Pythons."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import fatbin, formats
from wheelyard._build import workspace
from wheelyard._build.workspace import BuildInputs, Workspace
from wheelyard._config import placeholders
from wheelyard._config.tables.cuda import Cuda
from wheelyard._toolchain import cmake
from wheelyard._toolchain.cuda import Toolkit
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError, WheelyardError, nearest
from wheelyard._util.store import Facts, Inputs

KIND = "sidecar"
_LIBRARIES = ("SHARED_LIBRARY", "MODULE_LIBRARY")


@dataclass(frozen=True)
class Sidecar:
    """The built library, and the toolkit whose libraries it may need."""

    file: Path
    toolkit: Toolkit
    reused: bool
    container: str | None


def run(
    context: Context, build_inputs: BuildInputs, settings: Cuda, name: str, version: str
) -> Sidecar:
    """Build the sidecar with nvcc from the locked toolchain, and check its GPU code."""
    toolkit = Toolkit(context, settings, build_inputs.compiler)

    def make(folder: Path) -> Facts:
        with (
            context.scratch() as scratch,
            workspace.prepare(
                context,
                build_inputs,
                build_inputs.runners.runner("build_cuda", [scratch], build_inputs.mounts()),
                scratch,
                defines={"CMAKE_BUILD_TYPE": "Release", **settings.cmake},
                variables=settings.env,
                known={"version": version},
                toolkit=toolkit,
            ) as space,
        ):
            built = _build(space, settings, name, scratch / "build")
            if lacking := fatbin.shortfall([formats.require(built)], settings.targets):
                raise WheelyardError(f"{built.name} {lacking}", fatbin.FIX)
            shutil.copy(built, folder / built.name)
        return {"file": built.name, "container": space.runner.container}

    entry = context.store.get(KIND, inputs(build_inputs, settings, toolkit, version), make)
    file = entry.path / entry.facts["file"]
    console.detail(f"CUDA {settings.version} sidecar: {file}")
    return Sidecar(file, toolkit, entry.reused, entry.facts["container"])


def inputs(build_inputs: BuildInputs, settings: Cuda, toolkit: Toolkit, version: str) -> Inputs:
    """Return all that the sidecar is made from."""
    recipe = [settings.sidecar, settings.source, settings.command, settings.cmake, settings.env]
    return {
        **build_inputs.inputs,
        "code": files.own_code(),
        "cuda": toolkit.inputs,
        "container": build_inputs.runners.inputs("build_cuda"),
        "version": version,
        "settings": files.digest(recipe),
    }


def _build(space: Workspace, settings: Cuda, name: str, tree: Path) -> Path:
    source = space.project / settings.source
    if not source.is_dir():
        raise UsageError(
            f"tool.wheelyard.cuda.source: the project has no folder {settings.source}."
        )

    def step(title: str, *command: str | Path) -> None:
        fix = "correct the sidecar's build, or [tool.wheelyard.cuda]."
        space.runner.run(
            title, command, env=space.env, cwd=source, timeout=settings.timeout, fix=fix
        )

    if settings.command:
        step("building the sidecar", *placeholders.command(settings.command, space.known))
        if not (source / name).is_file():
            raise UsageError(
                f"tool.wheelyard.cuda.command left no file {name} in {settings.source}."
            )
        return source / name
    cmake.ask_for_targets(tree)
    step("configuring the sidecar", "cmake", "-S", source, "-B", tree)
    built = _library(tree, name)
    step("building the sidecar", "cmake", "--build", tree, "--target", name)
    return built


def _library(tree: Path, name: str) -> Path:
    libraries = {k: v for k, v in cmake.targets(tree).items() if v.kind in _LIBRARIES}
    if name not in libraries:
        raise UsageError(
            f"tool.wheelyard.cuda.sidecar: CMake has no shared library target {name}.",
            f"the nearest is {nearest(name, libraries)}." if libraries else "check cuda.source.",
        )
    return libraries[name].artifacts[0]
