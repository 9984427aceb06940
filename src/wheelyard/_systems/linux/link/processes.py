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
        return _loaded_by(binary, libraries, lookups)
    every_library = [binary, *libraries]
    names = set(map(name_of, every_library))
    hosts = []
    for program in (other for other in others if other.is_program):
        links_one = names.intersection(program.needed)
        if links_one or binary in _loaded_by(program, every_library, lookups):
            hosts.append(program)
    return libraries + hosts


def _loaded_by(program: Elf, libraries: Sequence[Elf], lookups: Lookups) -> list[Elf]:
    """Return the libraries that a program links, its plugins, and what those link."""
    plugins = [each for each in libraries if _is_plugin(each, program, libraries, lookups)]
    linked = {name for user in (program, *plugins) for name in linked_by(user, libraries)}
    return [each for each in libraries if each in plugins or name_of(each) in linked]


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
    if not any("dlopen" in part.imports for part in _with_libraries(program, libraries)):
        return False
    if all(
        program.exports.isdisjoint(part.exports) for part in _with_libraries(library, libraries)
    ):
        return False
    if library.path.name.partition(".")[0].encode() in program.constants:
        return True
    return not _is_for_python(library, program, libraries, lookups)


def _with_libraries(binary: Elf, libraries: Sequence[Elf]) -> list[Elf]:
    linked = linked_by(binary, libraries)
    return [binary, *(library for library in libraries if name_of(library) in linked)]


def _needs_a_host(library: Elf, program: Elf, libraries: Sequence[Elf]) -> bool:
    """Say whether a library needs something of the program's that nothing it links has."""
    wanted = library.imports & program.exports
    linked = linked_by(library, libraries)
    for other in libraries:
        if wanted and name_of(other) in linked:  # A large library's exports are slow to read.
            wanted -= other.exports
    return bool(wanted)


def _is_for_python(library: Elf, program: Elf, libraries: Sequence[Elf], lookups: Lookups) -> bool:
    """Say whether Python loads a library, by itself or through another."""
    users = [other for other in libraries if name_of(library) in linked_by(other, libraries)]
    if any(each.is_module for each in (library, *users)):
        return True
    # Code that names the program too may hand it the library's path.
    is_opened = any(lookups.may_open(each.path.name) for each in (library, *users))
    return is_opened and not lookups.is_in_python(program.path.name)
