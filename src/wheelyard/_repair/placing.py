"""Chooses each binary's file and soname, then puts it there, stripped."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary.elf import Elf
from wheelyard._repair.dependencies import DependencyGraph
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.request import Matcher
from wheelyard._repair.tools import Tools
from wheelyard._util import console
from wheelyard._util.errors import WheelyardError


@dataclass(frozen=True)
class Placement:
    """Where a binary lies in the repaired wheel, and what it calls itself."""

    file: Path
    soname: str


def choose(
    needs: DependencyGraph, mentions: Mentions, mark: str, keep: Matcher, *, sdk: bool
) -> dict[Elf, Placement]:
    """Make the names unique, since the loader takes any loaded library of the right name."""
    tree, binaries = needs.tree, needs.reached()
    linked = {library for binary in binaries for library in needs.links[binary].values()}
    places = {}
    for binary in binaries:
        unique = marked(binary.soname or binary.path.name, mark)
        if binary not in needs.own:
            name = binary.soname if sdk and needs.is_llvm(binary) else unique
            places[binary] = Placement(tree.libs / name, name)
        elif binary in linked and tree.installed(binary.path).is_relative_to(tree.data):
            raise WheelyardError(
                f"{tree.member(binary.path)} is installed outside site-packages, out of reach.",
                "install the library into the package's own folder.",
            )
        elif sdk or keep(binary.path.name) or binary.is_module:
            places[binary] = Placement(binary.path, binary.soname)
        elif binary in linked and mentions.may_name(binary):
            console.detail(f"{binary.path.name} keeps its name, which the wheel's code mentions")
            places[binary] = Placement(binary.path, binary.soname)
        else:
            file = binary.path.with_name(unique) if binary in linked else binary.path
            places[binary] = Placement(file, unique if binary.soname else "")
    return places


def put(tools: Tools, binary: Elf, file: Path, debug: Path) -> Callable[[], None]:
    """Put a stripped binary at ``file``. Return the job that saves its symbols below ``debug``.

    This comes before patchelf, since stripping afterwards would misalign the segments.
    """
    source, mode = binary.path, binary.path.stat().st_mode
    saved = debug / (binary.debug_file or f"{file.name}.debug")
    strippable = any(one.name in (".symtab", ".debug_info") for one in binary.sections)
    file.parent.mkdir(exist_ok=True)
    if source.is_relative_to(tools.scratch):
        source = source.rename(tools.scratch / f"{id(binary)}.raw")
    if strippable:
        tools.strip(source, file)
    else:
        shutil.copyfile(source, file)
    file.chmod(0o755 if mode & 0o100 else 0o644)
    return lambda: tools.save_debug_data(source, saved) if strippable else None


def marked(library: str, mark: str) -> str:
    """Put a distribution's mark into a library's name."""
    stem, dot, rest = Path(library).name.partition(".")
    return library if stem.endswith(mark) else f"{stem}-{mark}{dot}{rest}"
