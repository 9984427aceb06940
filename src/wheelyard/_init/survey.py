"""Reads a project, and drafts its table."""

import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from wheelyard._build import sources, submodules
from wheelyard._build.submodules import Pin
from wheelyard._config.load import read_text, read_toml
from wheelyard._config.tables.cuda import Cuda
from wheelyard._config.tables.llvm import UPSTREAM_LLVM
from wheelyard._init import cibuildwheel
from wheelyard._llvm.prebuilt import RELEASE_COMMITS
from wheelyard._util.context import Context
from wheelyard._util.errors import UsageError

_NOT_OURS = re.compile(
    r"(3rd|third)[-_]?party|extern(als?)?|vendor|examples?|tests?|docs?|build", re.I
)
_BUILD_FILES = re.compile(r"CMakeLists\.txt|.*\.cmake|setup\.py|meson\.build|build\.rs|Makefile")
_PIN_FILES = re.compile(r".*llvm.*(hash|commit|version|rev|sha).*|.*llvm.*\.sh", re.I)
_USES = re.compile(
    r"(?i)(?:find_package\s*\(\s*|dependency\(\s*')(MLIR|LLVM|Clang|LLD)\b\s*(\d*)|llvm[-_]config"
)
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")


@dataclass
class Draft:
    """The table, and what was assumed on the way."""

    table: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def section(self, name: str) -> dict[str, Any]:
        found: dict[str, Any] = self.table.setdefault(name, {})
        return found


def survey(context: Context, package: str | None) -> Draft:
    """Draft the table for the project at the yard's root."""
    root, draft = context.root, Draft()
    listed = sources.listed(context, root, tuple(submodules.listed(root)))
    names = sorted(name for name in listed if not any(map(_NOT_OURS.fullmatch, name.parts[:-1])))
    folder = PurePosixPath(package) if package else _package(root, names, draft)
    if folder.parts:
        draft.table["package"] = str(folder)
    file = root / folder / "pyproject.toml"
    project = read_toml(file) if file.exists() else {}
    backend = project.get("build-system", {}).get("build-backend", "setuptools")
    draft.notes.append(f"The wheel is built in {folder}/ by {backend}.")
    if module := _import_name(project, names, folder):
        draft.table["import"] = module
    draft.notes.append(f"The smoke test imports {module or 'each top-level module'}.")
    cibuildwheel.carry_over(
        project.get("tool", {}).get("cibuildwheel"), folder, root, draft.table, draft.notes
    )
    recipes = (name for name in names if _BUILD_FILES.fullmatch(name.name))
    recipe = re.sub(r"(?m)^\s*#.*", "", "\n".join(_text(root / name) for name in recipes))
    _llvm(context, draft, recipe, names)
    if any(name.suffix == ".cu" for name in names) or re.search(r"\(\s*CUDAToolkit", recipe):
        draft.section("cuda")["version"] = Cuda.version
        draft.notes.append(f"It has CUDA sources, so its build gets nvcc {Cuda.version}.")
        if re.search(r"CUDA::cuda_driver|-lcuda\b", recipe):
            draft.section("repair")["lazy"] = ["libcuda.so.1"]
    if "run" not in draft.table.get("smoke", {}):
        draft.notes.append(
            "There is no smoke command yet. Add one to smoke.run that compiles something."
        )
    draft.notes.append("No platforms are listed, so a release is whatever was built.")
    return draft


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def _package(root: Path, names: list[PurePosixPath], draft: Draft) -> PurePosixPath:
    """Find the folder that holds the Python project. The root's pyproject may be only for tools."""

    def builds(name: PurePosixPath) -> bool:
        if name.name != "pyproject.toml":
            return name.name == "setup.py"
        return bool(re.search(r"(?m)^\[(project|build-system)\]", read_text(root / name)))

    found = sorted(
        {name.parent for name in names if builds(name)}, key=lambda one: (len(one.parts), one)
    )
    if not found:
        raise UsageError(
            "No pyproject.toml or setup.py here describes a wheel.", "add one, then run this again."
        )
    if len(found) == 1 or not found[0].parts:
        return found[0]
    listed = ", ".join(map(str, found))
    if sys.stdin.isatty():
        return PurePosixPath(input(f"Which of {listed} is to be built? [{found[0]}] ") or found[0])
    draft.notes.append(f"Of {listed}, the first is taken. --package chooses another.")
    return found[0]


def _import_name(
    project: dict[str, Any], names: list[PurePosixPath], folder: PurePosixPath
) -> str | None:
    packages = {name.parent for name in names if name.name == "__init__.py"}
    tops = [one for one in packages if one.parent not in packages and one.is_relative_to(folder)]
    tops = [one for one in tops if one.parent.name in ("", folder.name, "src", "python")]
    own = re.sub(r"[-.]", "_", str(project.get("project", {}).get("name"))).lower()
    named = [one for one in tops if one.name.lower() == own] or tops
    return named[0].name if len(named) == 1 and named[0].name.isidentifier() else None


def _llvm(context: Context, draft: Draft, recipe: str, names: list[PurePosixPath]) -> None:
    uses = _USES.findall(recipe)
    pin = next(
        itertools.chain(submodules.llvm_pins(context), _pins_in_files(context.root, names)), None
    )
    if not (uses or pin):
        draft.notes.append("Nothing in its build uses LLVM, so it gets none.")
        return
    table, projects = draft.section("llvm"), {name.lower() for name, _ in uses} - {"", "llvm"}
    if pin:
        where, url, table["commit"] = pin
        if url and url.removesuffix(".git") != UPSTREAM_LLVM:
            table["repository"] = url
        if where in submodules.listed(context.root) and Path(where).name not in recipe:
            draft.table["leave-out"] = [where]
        if "AddMLIRPython" in recipe:
            table["python-bindings"] = True
        draft.notes.append(f"LLVM's commit is taken from {where}. Move both pins together.")
        release = next(
            (k for k, commit in RELEASE_COMMITS.items() if commit == table["commit"]), None
        )
    else:
        majors = tuple(f"{number}." for _, number in uses if number)
        release = max([one for one in RELEASE_COMMITS if one.startswith(majors)] or RELEASE_COMMITS)
        table["release"] = release
        draft.notes.append(
            f"It uses LLVM with no pin in sight, so it gets conda-forge's {release}."
        )
    if release:
        table["prebuilt"] = {"conda": release}
    if projects != {"mlir"} and uses and (projects or release in (None, max(RELEASE_COMMITS))):
        table["projects"] = sorted(projects)
    if any(name for name, _ in uses):
        found = ["LLVM", "MLIR"] if "mlir" in projects else ["LLVM"]
        draft.section("build")["cmake"] = {
            f"{n}_DIR": f"{{llvm}}/lib/cmake/{n.lower()}" for n in found
        }


def _pins_in_files(root: Path, names: list[PurePosixPath]) -> Iterator[Pin]:
    for name in (name for name in names if _PIN_FILES.fullmatch(name.name)):
        commits = set(_COMMIT.findall(_text(root / name)))
        if len(commits) == 1:
            yield Pin(str(name), "", commits.pop())
