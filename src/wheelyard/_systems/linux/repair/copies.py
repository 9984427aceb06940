"""Finds the libraries in a wheel that are copies: of each other, or of an LLVM install's."""

import collections
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import files
from wheelyard._llvm.install import Install
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.mentions import Mentions


def duplicates(libraries: Sequence[Elf], mentions: Mentions) -> dict[Elf, Elf]:
    """Map each copy that a symbolic link became to the copy that stays.

    Of ``libx.so``, ``libx.so.1`` and ``libx.so.1.2`` the one with the soname stays, unless the code
    names another. A copy whose whole name the code spells is never dropped.
    """
    lookalikes = collections.defaultdict(list)
    for library in libraries:
        if library.soname and not library.is_module:
            stem = library.path.name.partition(".so")[0]
            lookalikes[library.path.parent, stem, library.path.stat().st_size].append(library)
    groups = collections.defaultdict(list)
    for key, group in lookalikes.items():
        for library in group if len(group) > 1 else ():
            groups[key, files.sha256(library.path)].append(library)

    def rank(library: Elf) -> tuple[bool, bool, bool]:
        name = library.path.name
        # Code that puts a name together most likely ends it with ".so".
        is_likely = mentions.may_name(name) and name.endswith(".so")
        return mentions.names_exactly(name), is_likely, name == library.soname

    dropped = {}
    for group in groups.values():
        kept = max(group, key=rank)
        for copy in group:
            if copy is not kept and not mentions.names_exactly(copy.path.name):
                dropped[copy] = kept
    return dropped


def original_of(library: Elf, llvm: Install) -> Path | None:
    """Return the file in an install that a wheel's libLLVM or libMLIR may be a copy of."""
    found = loader.WHOLE_LLVM.fullmatch(library.soname)
    original = llvm.prefix / "lib" / "".join(found.groups()) if found else None
    return original if original and original.is_file() else None
