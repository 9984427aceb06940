"""Puts an install that was published as several wheels back into one prefix.

Such wheels keep their parts in packages of different names, as in ``llvm/lib`` and ``mlir/lib``,
while their CMake files expect headers, libraries and tools under one root:

    in the wheels                  in the store entry
    llvm/lib/libLLVM.so            merged/lib/libLLVM.so
    mlir/bin/mlir-tblgen           merged/bin/mlir-tblgen
    mlir/__init__.py               left out
    mlir.libs/libz-1a2b.so         mlir.libs/libz-1a2b.so, which `$ORIGIN/../../mlir.libs` finds
"""

import filecmp
import shutil
from collections.abc import Mapping
from pathlib import Path

from wheelyard._core.errors import UsageError

VERSION = 1  # Part of the cache key. Raise it when the same wheels would give another prefix.
PREFIX = "merged"
_PREFIX_FOLDERS = ("bin", "include", "lib", "lib64")
_MAX_DEPTH = 3


def merge(wheels: Mapping[str, Path], folder: Path, table: str) -> None:
    """Move the files of unpacked wheels, given by requirement, to ``folder / PREFIX``.

    The rest of each wheel goes beside that, where RPATHs expect auditwheel's ``NAME.libs``.
    """
    owners: dict[Path, str] = {}
    for requirement, unpacked in wheels.items():
        prefixes = _prefixes_in(unpacked)
        if not prefixes:
            raise UsageError(
                f"The wheel of {requirement} has no bin, include or lib folder.",
                f"remove it, and its hash, from {table}.",
            )
        for file in sorted(unpacked.rglob("*")):
            destination = _destination(file, unpacked, prefixes, folder)
            if destination is None:
                continue
            if destination not in owners:
                destination.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, destination)
                owners[destination] = requirement
            elif not filecmp.cmp(file, destination, shallow=False):
                raise UsageError(
                    f"{owners[destination]} and {requirement} hold different files as"
                    f" {file.relative_to(unpacked).as_posix()}, so they cannot be merged.",
                    f"list wheels that are parts of one build in {table}.pip.",
                )


def _prefixes_in(unpacked: Path) -> list[Path]:
    """Return the topmost folders that are laid out as a prefix."""
    # At the top, a `bin` alone may hold just the scripts that the installer wrote.
    if any((unpacked / name).is_dir() for name in _PREFIX_FOLDERS if name != "bin"):
        return [unpacked]
    for depth in range(1, _MAX_DEPTH + 1):
        candidates = unpacked.glob("/".join("*" * depth))
        if found := sorted(filter(_is_prefix, candidates)):
            return found
    return [unpacked] if _is_prefix(unpacked) else []


def _is_prefix(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in _PREFIX_FOLDERS)


def _destination(file: Path, unpacked: Path, prefixes: list[Path], folder: Path) -> Path | None:
    """Return a file's new path. A loose file such as ``__init__.py`` has none: it would clash."""
    if file.is_dir() or file.parent in (unpacked, *prefixes):
        return None
    for prefix in prefixes:
        if file.is_relative_to(prefix):
            return folder / PREFIX / file.relative_to(prefix)
    return folder / file.relative_to(unpacked)
