"""Chooses and orders the static archives that a relink reads."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._facts import llvm_names

# The linker takes a weak symbol from the first member that has it. A member of another archive
# may hide the symbol, and drags in its whole component.
_FIRST = ("LLVMSupport", "MLIRSupport", "MLIRIR", "LLVMCore", "MLIRPass")
_LAST = re.compile(r"CAPI|Test|TableGen|Tblgen|Exegesis|Lsp|Main")


def in_link_order(folders: Iterable[Path]) -> list[Path]:
    """Return LLVM's and MLIR's archives, from the first folder that has them, in link order."""
    folder = llvm_names.archive_folder(folders)
    if folder is None:
        return []

    def rank(archive: Path) -> tuple[int, bool, str]:
        name = archive.stem.removeprefix("lib")
        return _FIRST.index(name) if name in _FIRST else len(_FIRST), bool(_LAST.search(name)), name

    return sorted([*folder.glob("libLLVM*.a"), *folder.glob("libMLIR*.a")], key=rank)


def without_unused_mlir(
    inputs: Sequence[Path], used: Collection[Path], constructors: Iterable[str]
) -> Sequence[Path]:
    """Drop MLIR's unused archives from a link, since lld takes time over each that it is given.

    Only a constructor of MLIR's own could need one of them.
    """
    if any(name.startswith("libMLIR") for name in constructors):
        return inputs
    return [path for path in inputs if path in used or not path.name.startswith("libMLIR")]


def defined_in(archives: Collection[Path]) -> set[str]:
    """Return every name that these archives define."""
    return {name for archive in archives for name in static_archive.defined_symbols(archive)}
