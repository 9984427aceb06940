"""Names the backend or subproject that a project's build asks for, and that its LLVM lacks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from wheelyard._core.errors import UsageError
from wheelyard._llvm.install import Install
from wheelyard._llvm.known_builds import EVERY_TARGET

_BACKEND_LIBRARY = re.compile(
    f"LLVM({'|'.join(EVERY_TARGET)})(CodeGen|Desc|Info|AsmParser|Disassembler|TargetMCA|Utils)"
)
LLD_LIBRARY = re.compile(r"lld[A-Z][A-Za-z]+")
# CMake puts its message in the indented lines that follow.
_CMAKE_ERROR = re.compile(r"CMake Error.*(?:\n(?:  .*)?$)*", re.MULTILINE)
_NO_PACKAGE = re.compile(r'package configuration file provided by "(LLD|Clang|MLIR)"')
_NO_BACKEND = re.compile(r"Target (\w+) is not in the set of libraries")  # From LLVM-Config.cmake.


class LackingError(UsageError):
    """The build cannot succeed with the LLVM that the config plans."""


@dataclass(frozen=True, order=True)
class LlvmPart:
    """A backend or a subproject, and the key of ``[tool.wheelyard.llvm]`` that lists it."""

    key: str
    name: str


def of_library(library: str, llvm: Install) -> LlvmPart | None:
    """Return the part that would have a library, such as ``lldELF``, if the install lacks it."""
    if backend := _BACKEND_LIBRARY.fullmatch(library):
        return None if backend[1] in llvm.targets else LlvmPart("targets", backend[1])
    if LLD_LIBRARY.fullmatch(library):
        return _project("lld", llvm)
    return None


def in_failure(output: str, llvm: Install) -> set[LlvmPart]:
    """Return the parts for lack of which a configure step has failed."""
    errors = " ".join(" ".join(_CMAKE_ERROR.findall(output)).split())
    projects = [_project(name.lower(), llvm) for name in _NO_PACKAGE.findall(errors)]
    backends = set(_NO_BACKEND.findall(errors)).difference(llvm.targets)
    return {*filter(None, projects), *(LlvmPart("targets", name) for name in backends)}


def _project(name: str, llvm: Install) -> LlvmPart | None:
    return None if (llvm.prefix / "lib/cmake" / name).is_dir() else LlvmPart("projects", name)


def error(parts: Iterable[LlvmPart], evidence: str) -> LackingError:
    """``evidence`` says how the build asked for them."""
    ordered = sorted(parts)
    names = ", ".join(part.name for part in ordered)
    additions = [f'"{part.name}" to tool.wheelyard.llvm.{part.key}' for part in ordered]
    return LackingError(
        f"{evidence}\nThe build needs {names}, which the LLVM of this config lacks.",
        f"add {', and '.join(additions)}; or turn that part of the project off in build.cmake.",
    )
