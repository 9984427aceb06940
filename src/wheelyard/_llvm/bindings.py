"""What MLIR's Python bindings need from the index, and from LLVM's build."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

BUILD_FOLDER = "tools/mlir/python"
INSTALLED_REQUIREMENTS = "share/mlir/python-requirements.txt"
# Two extension modules share their types only if both were built with the same one of these.
BINDING_LIBRARIES = ("nanobind", "pybind11")
_ONLY_AT_RUN_TIME = ("pyyaml", "ml-dtypes")
# For a prebuilt, which lacks MLIR's own list. LLVM 22 needs only nanobind, and older ones the rest.
USUAL_REQUIREMENTS = ("nanobind>=2.4,<3", "pybind11>=2.10,<3", "numpy")
_SOURCE_COMPONENT = re.compile(r'STREQUAL "(MLIRPython(?:Sources|Extension|CAPI\.)[^"]*)"')


def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def build_requirements(
    listed: Path, pins: Sequence[str], otherwise: Sequence[str] = ()
) -> list[str]:
    """Return what compiling the bindings needs: MLIR's own list, or ``otherwise`` without one.

    ``pins`` take precedence.
    """
    lines = listed.read_text("utf-8").splitlines() if listed.exists() else otherwise
    left_out = {*_ONLY_AT_RUN_TIME, *map(name_of, pins)}
    wanted = []
    for line in lines:
        text = line.partition("#")[0].strip()
        if not text or name_of(text) in left_out:
            continue
        requirement = Requirement(text)
        if requirement.name == "numpy":
            # MLIR caps it at a release with no wheels for new Pythons. CMake only looks for it.
            requirement.specifier = SpecifierSet()
        wanted.append(str(requirement))
    return [*wanted, *pins]


def source_components(tree: Path) -> list[str]:
    """Return the components with the bindings' sources that no distribution installs.

    LLVM 17 gives each set of sources its own. Later ones have ``mlir-python-sources``.
    """
    script = tree / BUILD_FOLDER / "cmake_install.cmake"
    if not script.exists():
        return []
    return sorted(set(_SOURCE_COMPONENT.findall(script.read_text("utf-8"))))


def type_stub_targets(targets: Iterable[str]) -> list[str]:
    """Return the targets that generate type stubs.

    Between LLVM 21 and 22 there are commits that install the stubs, and do not build them first.
    """
    return [name for name in targets if name.endswith(".type_stubs")]
