"""Removes the links to libpython from what Python loads, and keeps them for programs.

Python has those symbols itself, and many Pythons have no libpython. A program does need one:

    raw                                   repaired
    _m.so -> libcore.so -> libpython      _m.so -> libcore.so
    tool  -> libcore.so -> libpython      tool  -> libcore.so, libpython
"""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from wheelyard._core import console
from wheelyard._facts import known_libraries
from wheelyard._facts.closure import Closure
from wheelyard._repair.request import Request
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import mentions
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.editing import ElfEdit
from wheelyard._systems.linux.repair.graph import DependencyGraph, elf_files


def is_libpython(name: str) -> bool:
    return known_libraries.is_libpython(Path(name).name)


def served_by_python(graph: DependencyGraph) -> list[Elf]:
    """Return the binaries that need no link to libpython, since Python has those symbols."""
    in_python = [closure for closure in graph.closures if not closure.start.is_program]
    plugins = elf_files(_plugins_of_programs(graph))
    return [binary for binary in dict.fromkeys(elf_files(in_python)) if binary not in plugins]


def unlink(
    graph: DependencyGraph,
    resolver: ElfMachineResolver,
    edits: Mapping[Elf, ElfEdit],
    request: Request,
) -> None:
    """Add the removals to the edits. A program takes over a link that its library loses."""
    for binary in served_by_python(graph):
        linked = graph.libraries_of(binary)
        names = [name for name in binary.needed if name not in linked and is_libpython(name)]
        edits[binary].removed_needs += names
        for name in names:
            edits[binary].replaced_needs.pop(name, None)
    for closure in (*_programs(graph), *_plugins_of_programs(graph)):
        start = edits[cast(Elf, closure.start)]
        for need in (need for need in closure.outside if is_libpython(need.name)):
            console.warn(f"{start.file.name} embeds Python, so users need {need.file}")
            is_removed = need.name in edits[cast(Elf, need.binary)].removed_needs
            if is_removed and need.file not in (*start.binary.needed, *start.added_needs):
                start.added_needs.append(need.file)
                found = resolver.left_out.get(need)
                folder = found.entry.folder if found and found.entry else None
                # The pipeline's folders are in its cache, which no user has.
                if folder and not request.is_from_pipeline and folder not in start.search_path:
                    start.search_path.append(folder)


def _programs(graph: DependencyGraph) -> list[Closure]:
    return [closure for closure in graph.closures if closure.start.is_program]


def _plugins_of_programs(graph: DependencyGraph) -> list[Closure]:
    """Return the libraries that bring libpython into a program which opens them by name."""
    embedding = [
        closure
        for closure in graph.closures
        if not (closure.start.is_program or closure.start.is_module) and _has_libpython(closure)
    ]
    if not embedding:
        return []
    hosts = elf_files(closure for closure in _programs(graph) if not _has_libpython(closure))
    opened: set[str] = set()
    if any("dlopen" in host.imports for host in hosts):
        opened.update(*map(mentions.library_names, hosts))
    return [closure for closure in embedding if closure.start.path.name in opened]


def _has_libpython(closure: Closure) -> bool:
    return any(is_libpython(need.name) for need in closure.outside)
