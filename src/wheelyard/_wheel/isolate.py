"""Gives a wheel's symbols and libraries names that nothing else in a process has."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import loader
from wheelyard._binary.elf import Elf
from wheelyard._wheel.tools import Tools
from wheelyard._wheel.tree import Tree


def mark_of(tree: Tree) -> str:
    """Return the mark for a distribution. An environment holds only one of each name."""
    return hashlib.sha256(tree.name.encode()).hexdigest()[:8]


def marked(library: str, mark: str) -> str:
    """Return a library's unique name."""
    stem, dot, rest = Path(library).name.partition(".")
    return f"{stem}-{mark}{dot}{rest}"


def named_in_python(tree: Tree, libraries: Iterable[Elf]) -> set[Elf]:
    """Return the libraries that Python code seems to open by name, as with ctypes."""
    code = b"\n".join(path.read_bytes() for path in tree.files() if path.suffix == ".py")

    def is_named(library: Elf) -> bool:
        stem = re.escape(os.fsencode(library.path.name.partition(".")[0].removeprefix("lib")))
        return bool(re.search(rb"lib%b\b|[\"']%b(\.so|[\"'])" % (stem, stem), code))

    return set(filter(is_named, libraries))


def new_symbol_names(
    binaries: Iterable[Elf], llvm: Iterable[Elf], mark: str, fixed: Callable[[str], bool]
) -> dict[str, str]:
    """Rename all that LLVM exports, and every C++ symbol that the other binaries define.

    Inline functions and their statics would otherwise be shared with any other copy of MLIR.
    Symbol versions are no substitute: glibc binds a versioned reference to an unversioned
    definition.
    """
    names = {name for library in llvm for name in library.exports}
    names |= {name for binary in binaries for name in binary.exports if name.startswith("_Z")}
    return {name: f"w{mark}_{name}" for name in names if not fixed(name)}


@dataclass(frozen=True)
class Plan:
    """Where each binary goes, and what each symbol is called."""

    tree: Tree
    places: Mapping[Elf, Path]
    sonames: Mapping[Elf, str]
    symbols: Mapping[str, str]

    def apply(self, tools: Tools, binary: Elf, links: Mapping[str, Elf]) -> None:
        """Edit the copy of ``binary`` that is at its place."""
        file = self.places[binary]
        used = sorted({symbol.name for symbol in binary.symbols} & self.symbols.keys())
        if used:
            listing = tools.scratch / "renames.txt"
            listing.write_text("".join(f"{name} {self.symbols[name]}\n" for name in used), "utf-8")
            tools.patchelf(file, "--rename-dynamic-symbols", listing)
        edits = []
        for name in binary.needed:
            if name in links and name != self.places[links[name]].name:
                edits += ["--replace-needed", name, self.places[links[name]].name]
            elif loader.LIBPYTHON.fullmatch(name):  # The interpreter has its symbols.
                edits += ["--remove-needed", name]
        if self.sonames.get(binary, binary.soname) != binary.soname:
            edits += ["--set-soname", self.sonames[binary]]
        if edits:
            tools.patchelf(file, *edits)
        search = self._search_path(binary, links.values())
        if search != list(binary.runpath or binary.rpath):
            how = (
                ["--force-rpath", "--set-rpath", ":".join(search)] if search else ["--remove-rpath"]
            )
            tools.patchelf(file, *how)

    def _search_path(self, binary: Elf, libraries: Iterable[Elf]) -> list[str]:
        """Keep the project's relative entries, which ``dlopen`` may rely on, and add ours."""
        origin = self.tree.installed(self.places[binary]).parent
        own = binary.path.is_relative_to(self.tree.folder)
        entries = [e for e in binary.runpath or binary.rpath if own and loader.is_relative(e)]
        for library in libraries:
            folder = self.tree.installed(self.places[library]).parent
            if folder not in loader.folders(entries, origin):
                entries.append(f"$ORIGIN/{os.path.relpath(folder, origin)}".removesuffix("/."))
        return entries
