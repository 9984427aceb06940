"""Finds the compilers and libraries that the build needs, and that nothing supplies."""

import re
from collections.abc import Iterator, Sequence

from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.project import Project

_RUST_BACKEND = re.compile(r"maturin|setuptools[-_]rust")
_COMMAND = re.compile(r"(?m)^[ \t]*(\w+)\s*\(([^)]*)")
_BLOCKS = ("if", "foreach", "while", "function", "macro")
# wheelyard brings these, or a compiler does, or they are Python packages.
_SUPPLIED = re.compile(
    r"llvm|mlir|clang|lld|cuda\w*|python\w*|threads|openmp|git|pybind11|nanobind", re.IGNORECASE
)


def findings(project: Project, added_requirements: Sequence[str]) -> Iterator[Finding]:
    """Yield one doubt for `build.conda`. As a value, it would need a lock that is not shipped."""
    declared = project.value("build-system", "requires", default=[])
    backend = project.value("build-system", "build-backend", default="")
    requirements = " ".join(map(str, [backend, *declared, *added_requirements]))
    sources = {}
    if _RUST_BACKEND.search(requirements):
        sources["Rust"] = project.pyproject_file
    top_file = str(project.folder / "CMakeLists.txt")
    # Whether CMake reaches any other file is not known.
    for name in _always_required(project.checkout.code(top_file)):
        is_requirement = _plain(name) in _plain(requirements)
        if not (_SUPPLIED.fullmatch(name) or is_requirement or _is_in_checkout(project, name)):
            sources[name] = top_file
    if sources:
        doubt = (
            f"the build needs {', '.join(sources)}, which wheelyard does not bring. Look up"
            " conda-forge's name for each, and run `invoke lock`."
        )
        files = ", ".join(dict.fromkeys(sources.values()))
        yield Finding("build.conda", [name.lower() for name in sources], files, doubt)


def _always_required(text: str) -> Iterator[str]:
    """Yield the package of each `find_package(NAME REQUIRED)` that is under no condition."""
    depth = 0
    for command, arguments in _COMMAND.findall(text):
        keyword = command.lower()
        words = arguments.split()
        if keyword in _BLOCKS:
            depth += 1
        elif keyword.removeprefix("end") in _BLOCKS:
            depth -= 1
        elif keyword == "find_package" and depth == 0 and "REQUIRED" in words[1:]:
            name = words[0].strip('"')
            if "$" not in name:
                yield name


def _is_in_checkout(project: Project, name: str) -> bool:
    """Say whether the project vendors or fetches a package, or has its own way to find it."""
    escaped = re.escape(name)
    if project.file_with(rf"(?i)(FetchContent_Declare|ExternalProject_Add)\s*\(\s*{escaped}\b"):
        return True
    submodules = project.checkout.text(".gitmodules")
    if re.search(rf"(?im)^\s*path\s*=.*\b{escaped}\s*$", submodules):
        return True
    # A folder at the root is no evidence: bindings are often named after what they wrap.
    own_file = rf"(?i)(^|/)(Find{escaped}|{escaped}-?Config)\.cmake|/{escaped}/CMakeLists\.txt"
    return any(re.search(own_file, str(file)) for file in project.checkout.files)


def _plain(text: str) -> str:
    return re.sub(r"[-_.]", "", text.lower())
