"""Tells LLVM's static archives from the project's among the inputs of a link.

A name is not enough, since a dialect built with MLIR's CMake functions is ``libMLIRMine.a``. In an
in-tree build it even lies beside ``libMLIRIR.a``. But CMake makes a folder for each target below
the binary folder of its project, and MLIR's is ``tools/mlir``.

A build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path

_ARCHIVE = re.compile(r"(?:lib)?((LLVM|MLIR|clang|lld|Polly)\w*)\.(?:a|lib)")
_CORES = ("LLVMSupport", "MLIRSupport", "clangBasic")  # One of these lies beside the others.
_OBJECT_FOLDER = re.compile(r"obj\.MLIR\w+")  # An install has these for aggregate libraries.


def among(inputs: Iterable[Path]) -> list[Path]:
    """Return those of a link's inputs that are LLVM's."""
    return sorted(filter(_is_llvms, inputs))


def _is_llvms(file: Path) -> bool:
    if any(map(_OBJECT_FOLDER.fullmatch, file.parts)):
        return True
    named = _ARCHIVE.fullmatch(file.name)
    if not named:
        return False
    cores = (file.with_name(file.name.replace(named[1], core)) for core in _CORES)
    if not any(map(Path.exists, cores)):
        return False
    above = file.parent.parent
    is_installed = not (above / "CMakeFiles").is_dir()
    if is_installed or named[2] == "LLVM":
        return True
    return named[1] in _targets_below(above / "tools" / named[2].lower())


@functools.cache
def _targets_below(folder: Path) -> set[str]:
    targets = set()
    for parent, subfolders, _ in os.walk(folder):
        if Path(parent).name == "CMakeFiles":
            targets |= {name.removeprefix("obj.").removesuffix(".dir") for name in subfolders}
            subfolders.clear()
    return targets
