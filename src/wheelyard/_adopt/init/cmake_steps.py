"""Drafts the steps for a CMake project whose backend does not run CMake, or that has no backend."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.project import Project, has_backend

_BUILD = "build"
_RUNS_CMAKE = re.compile(r"(?i)cmake|skbuild|scikit|meson|maturin|build_ext|ext_modules")
_MLIR_MODULES = r"add_mlir_python_modules\(\s*(\w+)[^)]*?ROOT_PREFIX\s+\"?([^\s\"]+)"
_EXTENSION = r"(nanobind|pybind11)_add_module\(\s*(\w+)"
_PROGRAM = r"(?:add_llvm_executable|add_llvm_tool|add_mlir_tool)\(\s*([\w-]+)"
_MLIR_NANOBIND = "nanobind>=2.9,<3"  # MLIR 22's own bounds.


class Product(NamedTuple):
    """A CMake target, what it leaves in the build's folder, and where that goes in the wheel."""

    target: str
    built: str
    destination: str
    source: str


def is_needed(project: Project) -> bool:
    """Say whether the backend alone would pack the Python files and compile nothing."""
    backend = project.value("build-system", "build-backend", default="")
    has_own_backend = project.value("build-system", "backend-path", default=[])
    has_hooks = "hooks" in str(project.value("tool", "hatch", default={}))
    names_a_compile = _RUNS_CMAKE.search(backend + project.checkout.code(project.setup_file))
    if has_own_backend or has_hooks or names_a_compile:
        return False
    return project.checkout.has_file(project.folder / "CMakeLists.txt")


def findings(project: Project, package: str) -> Iterator[Finding]:
    """Yield `build.before` and `build.add`, for the ``package`` that is imported."""
    top_file = str(project.folder / "CMakeLists.txt")
    is_packed = has_backend(project.checkout, project.folder)
    programs = [] if is_packed else list(_programs(project))
    products = [*_mlir_modules(project), *_extensions(project, package), *programs]
    targets = "".join(f" --target {product.target}" for product in products)
    steps = [f"cmake -B {_BUILD} -DCMAKE_BUILD_TYPE=Release", f"cmake --build {_BUILD}{targets}"]
    yield Finding("build.before", steps, f"no backend builds {top_file}")
    for product in products:
        doubt = "" if product.destination else "name this module's folder in the wheel."
        yield Finding(f"build.add.{product.built}", product.destination, product.source, doubt)
    if not is_packed:
        for file in project.find(r"__init__\.py"):
            if file.parent.name == package:
                folder = posixpath.relpath(file.parent, project.folder)
                yield Finding(f"build.add.{folder}", ".", str(file))
                break
        yield Finding("build.backend", False, f"{project.pyproject_file} names none")
    if programs:  # LLVM's option parser gives every program this flag.
        commands = [f"{posixpath.basename(program.built)} --version" for program in programs]
        yield Finding("smoke.run", commands, programs[0].source)
    if not products:
        doubt = (
            "name what CMake builds and its folder in the wheel, or nothing compiled is shipped."
        )
        yield Finding(f"build.add.{_BUILD}/lib/*.so", project.name.replace("-", "_"), "", doubt)


def binding_libraries(project: Project, *, only_bounded: bool) -> dict[str, str]:
    """Map the requirements for nanobind and pybind11 to the files that need them."""
    bounded = {}
    for file, found in project.search(r"find_package\(\s*(nanobind|pybind11)\s+((\d+)[\d.]*)\s"):
        # CMake takes no other major version of nanobind than the one that is asked for.
        limit = f",<{int(found[3]) + 1}" if found[1] == "nanobind" else ""
        bounded[f"{found[1]}>={found[2]}{limit}"] = file
    if only_bounded:
        return bounded
    if file := project.file_with(_MLIR_MODULES):
        bounded[_MLIR_NANOBIND] = file
    named = {found[1]: file for file, found in project.search(_EXTENSION)}
    return bounded | {name: file for name, file in named.items() if name not in str([*bounded])}


def _mlir_modules(project: Project) -> Iterator[Product]:
    for file, found in project.search(_MLIR_MODULES):
        folder = _expanded(project, found[2], _binary_folder(project, file))
        if "$" not in folder:
            # The folder may lie deeper in the package, as `python_packages/NAME/_mlir` does.
            below = folder.partition("python_packages/")[2]
            yield Product(found[1], folder, _package_parent(project, below), file)


def _package_parent(project: Project, folder: str) -> str:
    parent = PurePosixPath(folder).parent
    is_package = any(file.parent.name == parent.name for file in project.find(r"__init__\.py"))
    return parent.name if parent.name and is_package else "."


def _extensions(project: Project, package: str) -> Iterator[Product]:
    """Yield the extension modules. Only one in or built into the package has a known place."""
    for file, found in project.search(_EXTENSION):
        target = found[2]
        current = _binary_folder(project, file)
        output = _property(found.string, target, "LIBRARY_OUTPUT_DIRECTORY")
        folder = _expanded(project, output, current) or current
        parts = PurePosixPath(folder).parts
        is_placed = package in parts and "$" not in folder
        name = _property(found.string, target, "OUTPUT_NAME") or target
        destination = "/".join(parts[parts.index(package) :]) if is_placed else ""
        yield Product(target, f"{folder}/{name}*.so", destination, file)


def _property(text: str, target: str, name: str) -> str:
    found = re.search(rf"\(\s*{target}\s+PROPERTIES[^)]*\b{name}\s+\"?([^\s\")]+)", text)
    return found[1] if found else ""


def _programs(project: Project) -> Iterator[Product]:
    # LLVM's CMake functions put programs in one folder, where a project asks for that.
    is_gathered = project.file_with(r"set\(\s*LLVM_RUNTIME_OUTPUT_INTDIR")
    for file, found in project.search(_PROGRAM):
        target = found[1]
        folder = f"{_BUILD}/bin" if is_gathered else _binary_folder(project, file)
        name = _property(found.string, target, "OUTPUT_NAME") or target
        yield Product(target, f"{folder}/{name}", ".data/scripts", file)


def _binary_folder(project: Project, file: str) -> str:
    folder = posixpath.relpath(posixpath.dirname(file) or ".", project.folder)
    return posixpath.normpath(f"{_BUILD}/{folder}")


def _expanded(project: Project, text: str, current: str, depth: int = 3) -> str:
    """Fill in the CMake variables that the project sets to plain text."""

    def value_of(use: re.Match[str]) -> str:
        if use[1] == "CMAKE_CURRENT_BINARY_DIR":
            return current
        if use[1].endswith("_BINARY_DIR"):
            return _BUILD
        for _, found in project.search(rf"set\(\s*{use[1]}\s+\"?([^\s\")]+)"):
            return _expanded(project, found[1], current, depth - 1) if depth else use[0]
        return use[0]

    return re.sub(r"\$\{(\w+)\}", value_of, text)
