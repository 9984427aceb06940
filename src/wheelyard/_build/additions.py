"""Puts files into a wheel that were built outside the project's backend: ``build.add``.

Many projects build their native code with a CMake run of its own, and package it by a script.
"""

import filecmp
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from packaging.tags import Tag

from wheelyard._config.load import read_text
from wheelyard._config.tables.build import WHEEL_DATA
from wheelyard._core.errors import UsageError
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel

_KEY = "tool.wheelyard.build.add"
_FOR_ONE_PYTHON = re.compile(r"\.(cpython-3\d+t?-[\w-]+\.so|cp3\d+t?-\w+\.pyd)$")
_FOR_STABLE_ABI = re.compile(r"\.abi3\.so$")
_SIMILAR_SHOWN = 3
# The first setuptools that reads [project], and builds wheels without the `wheel` package.
METADATA_BACKEND = "setuptools>=70.1"


def drop_backend(package: Path) -> None:
    """Make the build's copy of a project give a wheel with its metadata and no file."""
    file = package / "pyproject.toml"
    document: Any = tomlkit.parse(read_text(file)) if file.exists() else {}
    if "project" not in document:
        raise UsageError(
            "With build.backend = false, the wheel's name and version come from [project] in"
            " pyproject.toml, and there is no such table.",
            "add [project], with name and version.",
        )
    document["build-system"] = {
        "requires": [METADATA_BACKEND],
        "build-backend": "setuptools.build_meta",
    }
    document.setdefault("tool", {})["setuptools"] = {"packages": []}
    for name in ("pyproject.toml", "setup.py", "setup.cfg"):
        (package / name).unlink(missing_ok=True)
    file.write_text(tomlkit.dumps(document), "utf-8")


def add_files(
    wheel: Path,
    additions: Mapping[str, str],
    package: Path,
    scratch: Path,
    *,
    python: str,
    platform_tag: str,
) -> Path:
    """Return a wheel in ``scratch`` with the files of ``wheel``, and those that ``additions`` name.

    Each key is a pattern below ``package``, and its value the folder in the wheel.
    """
    unpacked = UnpackedWheel.unpack(wheel, scratch / "unpacked")
    added = []
    for pattern, folder in additions.items():
        first, _, rest = posixpath.normpath(folder).partition("/")
        destination = unpacked.data / rest if first == WHEEL_DATA else unpacked.folder / folder
        for file, name in _files_matching(package, pattern):
            _copy(file, destination / name, unpacked.member(destination / name))
            added.append(file.name)
    if unpacked.binaries():
        unpacked.tags = _tags_with(added, unpacked.tags, python)
        unpacked.retag(platform_tag)
    result = scratch / unpacked.file_name
    archive.pack(unpacked.folder, unpacked.dist_info.name, result, None)
    return result


def _files_matching(package: Path, pattern: str) -> list[tuple[Path, Path]]:
    """Return each file with its new name. A folder that matches keeps its own name, as with cp."""
    found: list[tuple[Path, Path]] = []
    for match in sorted(package.glob(pattern)):
        found += [(file, file.relative_to(match.parent)) for file in _files_of(match)]
    if found:
        return found
    fix = "name files that exist after build.before, by their path from the project's folder."
    same_name = package.rglob(pattern.rpartition("/")[2])
    similar = sorted(path.relative_to(package).as_posix() for path in same_name)
    if others := [name for name in similar if name != pattern][:_SIMILAR_SHOWN]:
        fix += f" There is {', '.join(others)}."
    raise UsageError(f"{_KEY}: {pattern} matches nothing.", fix)


def _files_of(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Follow links, since a wheel has none, and MLIR's build tree links to its Python sources."""
    if path.is_file():
        yield path
    elif not path.exists() or path.resolve() in above:
        raise UsageError(
            f"{_KEY}: {path} is a link that leads nowhere, or back to its own folder.",
            "build what it names in build.before, or use a pattern that leaves it out.",
        )
    elif path.name != "__pycache__":
        for child in sorted(path.iterdir()):
            yield from _files_of(child, (*above, path.resolve()))


def _copy(file: Path, copy: Path, member: str) -> None:
    if copy.is_dir() or (copy.exists() and not filecmp.cmp(file, copy, shallow=False)):
        raise UsageError(
            f"{_KEY}: the wheel already has another {member}.",
            "leave it out of the pattern, or out of what the backend packages.",
        )
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, copy)


def _tags_with(added: list[str], tags: frozenset[Tag], python: str) -> frozenset[Tag]:
    """A backend that saw no extension module has tagged the wheel for every Python."""
    abi = f"cp{python.replace('.', '')}"
    interpreter = abi.removesuffix("t")
    if any(map(_FOR_ONE_PYTHON.search, added)):
        return frozenset({Tag(interpreter, abi, "any")})
    if any(map(_FOR_STABLE_ABI.search, added)) and all(tag.abi == "none" for tag in tags):
        return frozenset({Tag(interpreter, "abi3", "any")})
    return tags
