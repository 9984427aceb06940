"""Gives a wheel's symbols and libraries names that nothing else in a process has."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from wheelyard._binary import elf, loader
from wheelyard._binary.elf import Elf
from wheelyard._binary.formats import holds_llvm
from wheelyard._repair.placing import Placement
from wheelyard._repair.request import Matcher
from wheelyard._repair.tools import Tools
from wheelyard._wheel.unpacked import UnpackedWheel

_C_API = re.compile(r"(mlir|LLVM)[A-Z]")


def mark_of(tree: UnpackedWheel) -> str:
    """Return the mark for a distribution. An environment holds only one of each name."""
    return hashlib.sha256(tree.name.encode()).hexdigest()[:8]


def new_symbol_names(
    binaries: Sequence[Elf], ours: Iterable[Elf], mark: str, fixed: Matcher
) -> dict[str, str]:
    """Rename all that ``ours`` export, and what the other binaries have of LLVM or of C++.

    Inline functions and their statics would otherwise be shared with any other copy of MLIR.
    Symbol versions are no substitute: glibc binds a versioned reference to an unversioned
    definition.
    """
    names = {name for library in ours for name in library.exports}
    for binary in binaries:
        # A program's copy of a library's variable has to keep that library's name for it.
        defined = [symbol for symbol in binary.symbols if symbol.defined and not symbol.library]
        names |= {s.name for s in defined if s.name.startswith("_Z") or _C_API.match(s.name)}
        if not binary.is_program and holds_llvm(binary):  # It has globals outside its namespaces.
            names |= {s.name for s in defined if s.kind in (elf.OBJECT, elf.TLS)}
    prefix = f"w{mark}_"
    return {name: prefix + name for name in names if not (fixed(name) or name.startswith(prefix))}


class Plan:
    """The edits to each binary. Their symbols are read now, before the files move."""

    def __init__(
        self, tree: UnpackedWheel, places: Mapping[Elf, Placement], names: Mapping[str, str]
    ) -> None:
        self._tree, self._places = tree, places
        self._renames = {
            binary: {one.name: names[one.name] for one in binary.symbols if one.name in names}
            for binary in places
        }

    def apply(
        self, tools: Tools, binary: Elf, links: Mapping[str, Elf], more: Sequence[Path]
    ) -> None:
        """Edit the copy of ``binary`` that is at its place. ``more`` are other wheels' folders."""
        file, soname = self._places[binary].file, self._places[binary].soname
        targets = {name: self._places[library].file for name, library in links.items()}
        edits: list[str | Path] = ["--set-soname", soname] if soname != binary.soname else []
        if renames := self._renames[binary]:
            listing = tools.scratch / f"renames-{id(binary)}.txt"
            listing.write_text("".join(f"{old} {new}\n" for old, new in renames.items()), "utf-8")
            edits += ["--rename-dynamic-symbols", listing]
        for name in dict.fromkeys(binary.needed):
            if name in targets and name != targets[name].name:
                edits += ["--replace-needed", name, targets[name].name]
            elif loader.LIBPYTHON.fullmatch(name) and not binary.is_program:
                edits += ["--remove-needed", name]  # The interpreter has its symbols.
        folders = [self._tree.installed(target).parent for target in targets.values()]
        search = self._search_path(binary, [*folders, *more])
        if search != list(binary.search_path):
            # Setting a path blots out the old text, which removing it would leave in the file.
            edits += ["--force-rpath", "--set-rpath", ":".join(search) or "$ORIGIN"]
        if edits:
            tools.patchelf(file, *edits)

    def _search_path(self, binary: Elf, folders: Iterable[Path]) -> list[str]:
        """Keep the project's relative entries, which ``dlopen`` may rely on, and add ours."""
        origin = self._tree.installed(self._places[binary].file).parent
        own = binary.path.is_relative_to(self._tree.folder)
        entries = [e for e in binary.search_path if own and loader.is_relative(e)]
        for folder in folders:
            if folder not in loader.folders(entries, origin):
                entries.append(f"$ORIGIN/{os.path.relpath(folder, origin)}".removesuffix("/."))
        return entries
