"""Finds backends in an archive that all of LLVM was merged into, as ``ar -M`` does.

A backend is known by the names of its own archives. One that has none would stay unnoticed.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._link.records import CannotRepeatLinkError

SEPARATE_ARCHIVES = "the separate archives that `llvm-config --link-static --libs` lists"
_OF_LLVM_SUPPORT = "llvm_regcomp"  # This tells LLVM from an archive with the project's own backend.
_BACKEND = re.compile(r"LLVMInitialize(\w+)TargetInfo")


def refuse_other_backends(inputs: Iterable[Path], known: Collection[str]) -> None:
    """Refuse a link that takes a merged LLVM with a backend beyond the ``known`` ones."""
    for file in inputs:
        is_archive = file.suffix in (".a", ".lib") and file.is_file() and file.stat().st_size
        if is_archive and static_archive.defined_among(file, [_OF_LLVM_SUPPORT]):
            found = filter(None, map(_BACKEND.fullmatch, static_archive.defined_symbols(file)))
            if others := {match[1] for match in found}.difference(known):
                raise CannotRepeatLinkError(
                    f"its backend {min(others)} is merged into {file.name}. "
                    f"Link {SEPARATE_ARCHIVES}"
                )
