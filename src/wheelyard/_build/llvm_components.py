"""Finds the components that a project uses, by starting its build against an outline of LLVM."""

from dataclasses import dataclass

from wheelyard._build.backend import Backend
from wheelyard._build.inputs import BuildInputs
from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._llvm.install import Install
from wheelyard._llvm.outline import Outline

_FIX = (
    '`components = "auto"` needs a CMake build that calls find_package(LLVM) or find_package(MLIR),'
    " and runs none of LLVM's tools while it configures. For another build, list the components,"
    " or remove that key."
)


@dataclass(frozen=True)
class OutlinedLlvm(ProvidedLlvm):
    """An LLVM that is only configured. Its tools never run, so a cross build needs no others."""

    def for_building(self, context: Context, target: Target) -> Install:
        assert self.install is not None
        return self.install


def used_by(build_inputs: BuildInputs, outline: Outline, version: str) -> set[str]:
    """Return the components that the project uses.

    The build starts as in a release, so that CMake gets the same options. It is expected to fail.
    """
    backend = Backend(build_inputs, build_inputs.target.pythons()[0])
    with backend.prepared("LLVM's components", version) as ready:
        failure = ""
        try:
            ready.wheel(build_inputs.compiler.tag)
        except CommandError as error:
            failure = f" Against an LLVM that is only configured, {error.cause}"
        used = outline.used_in(ready.workspace.folder.path)
    if not used:
        cause = f"The project's build was not seen to use any library or tool of LLVM.{failure}"
        raise UsageError(cause, _FIX)
    return used
