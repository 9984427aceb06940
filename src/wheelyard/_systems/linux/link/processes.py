"""Works out which binaries of a wheel may be loaded into one process.

Python may load any two libraries. A program loads only what it links, and its plugins.
"""

import filecmp
from collections.abc import Sequence

from wheelyard._facts.lookups import Lookups
from wheelyard._systems.linux.binary.elf import Elf


def beside(binary: Elf, binaries: Sequence[Elf], lookups: Lookups) -> list[Elf]:
    """Return the binaries whose symbols may meet this one's."""
    others = [other for other in binaries if not _is_copy(other, binary)]
    libraries = [other for other in others if not other.is_program]
    if binary.is_program:
        linked = linked_by(binary, libraries)
        return [
            library
            for library in libraries
            if name_of(library) in linked or _is_plugin(library, binary, libraries, lookups)
        ]
    names = {name_of(library) for library in (binary, *libraries)}
    hosts = []
    for program in (other for other in others if other.is_program):
        if names.intersection(program.needed) or _is_plugin(binary, program, libraries, lookups):
            hosts.append(program)
    return libraries + hosts


def linked_by(binary: Elf, libraries: Sequence[Elf]) -> set[str]:
    """Return the names that a binary needs, itself or through these libraries."""
    linked = set(binary.needed)
    pending = list(linked)
    while pending:
        name = pending.pop()
        for library in libraries:
            if name_of(library) == name:
                pending += set(library.needed) - linked
                linked.update(library.needed)
    return linked


def name_of(library: Elf) -> str:
    return library.soname or library.path.name


def _is_copy(one: Elf, other: Elf) -> bool:
    if one.build_id or other.build_id:
        return one.build_id == other.build_id
    return one is other or filecmp.cmp(one.path, other.path, shallow=False)


def _is_plugin(library: Elf, program: Elf, libraries: Sequence[Elf], lookups: Lookups) -> bool:
    """Say whether a program may open a library, and then lend it symbols."""
    if _needs_a_host(library, program, libraries):
        return True
    # A plugin with its own LLVM needs nothing, and yet the program's copy takes the place of that.
    if program.exports.isdisjoint(library.exports):
        return False
    is_named = library.path.name.partition(".")[0].encode() in program.constants
    return is_named or not _is_for_python(library, libraries, lookups)


def _needs_a_host(library: Elf, program: Elf, libraries: Sequence[Elf]) -> bool:
    """Say whether a library needs something of the program's that nothing it links has."""
    wanted = library.imports & program.exports
    linked = linked_by(library, libraries)
    for other in libraries:
        if wanted and name_of(other) in linked:  # A large library's exports are slow to read.
            wanted -= other.exports
    return bool(wanted)


def _is_for_python(library: Elf, libraries: Sequence[Elf], lookups: Lookups) -> bool:
    """Say whether Python loads a library, by itself or through another."""
    users = [other for other in libraries if name_of(library) in linked_by(other, libraries)]
    return any(each.is_module or lookups.may_open(each.path.name) for each in (library, *users))
