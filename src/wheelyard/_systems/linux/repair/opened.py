"""Finds the libraries of the build machine that a wheel opens with ``dlopen``, to bundle them.

No binary lists these as needs. So each folder that ``dlopen`` would search is listed, and a
library counts if the code spells its name. What bundling cannot keep working is refused.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Link, normalized
from wheelyard._facts.lookups import HEADERS
from wheelyard._repair import opened_files
from wheelyard._repair.request import Request
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import spelling, system_copies
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import (
    Mentions,
    is_llvms,
    library_names,
    library_paths,
)
from wheelyard._wheel.unpacked import PREFIX

_FROM_ORIGIN = re.compile(rb"\$\{?ORIGIN\}?/([\w./+-]+)\0")
_FILE_STRING = re.compile(rb"\0((?:%s)?/?)([\w./+-]*\w\.\w+)(?=\0)")
# Software that users install themselves, such as a GPU vendor's, has the same path for them.
_USERS_MAY_HAVE = ("/lib", "/usr/", "/opt/")


@dataclass(frozen=True)
class OpenedLibraries:
    """Looks at one wheel, as ``resolver`` sees it."""

    resolver: ElfMachineResolver
    mentions: Mentions
    request: Request

    def find(self) -> list[Link]:
        """Return a link from each binary to each outside library that it offers to ``dlopen``."""
        resolver = self.resolver
        found: dict[Link, None] = {}
        while True:  # A library that is opened may open others.
            graph = resolver.opening(list(found)).graph()
            new = [link for link in self._links(graph) if link not in found]
            if not new:
                return list(found)
            found |= dict.fromkeys(new)

    def check(self, graph: DependencyGraph) -> None:
        """Refuse what finds a file of this machine in a way that bundling breaks."""
        for link in self.resolver.opened:
            self._check_not_relinked(link)
        for binary in graph.binaries:
            if "dlopen" in binary.imports:
                self._check_absolute_paths(binary)
            # What the relink made is LLVM's too, and has no folder of its own.
            is_relinked = binary in self.resolver.replacements.values()
            if binary in graph.outside and not (is_relinked or is_llvms(binary.path.name)):
                self._check_neighbours(binary, graph)

    def _links(self, graph: DependencyGraph) -> Iterator[Link]:
        own_names = {binary.path.name for binary in graph.own}
        linked = {link.name: link.library for link in graph.links if link not in graph.opened}
        for binary in graph.serving_dlopen():
            if is_llvms(binary.path.name):
                continue
            for name, library in self._in_reach(binary, graph).items():
                # The wheel's own file of that name, or the one that is loaded, is what it gets.
                if name in own_names or linked.get(name, library) is not library:
                    continue
                if library is not binary and self._is_to_be_bundled(name, library, binary):
                    yield Link(binary, name, library)

    def _in_reach(self, binary: Elf, graph: DependencyGraph) -> dict[str, Elf]:
        """Return the first library of each name that a binary may ask for."""
        found: dict[str, Elf] = {}
        for folder in self._folders(binary, graph):
            listed = opened_files.listing(folder)
            names = [name for name in listed if ".so" in name and name not in found]
            for name in self.mentions.opened_among(names, binary):
                if library := self.resolver.at(normalized(f"{folder}/{name}"), binary):
                    found[name] = cast(Elf, library)
        # A pattern, or the pieces of a name, also fit the symbolic links around the soname.
        spelled = self.mentions.opened_libraries | library_names(binary)
        return {
            name: library
            for name, library in found.items()
            if name in spelled or name == library.soname or library.soname not in found
        }

    def _folders(self, binary: Elf, graph: DependencyGraph) -> list[Path]:
        origin = Path(self.resolver.paths[binary]).parent
        folders = loader.folders(binary.search_path, origin)
        if binary in graph.outside and "dladdr" in binary.imports:
            folders.append(origin)  # It may look beside itself, as TBB does for its allocator.
        if not self.request.is_from_pipeline:  # The pipeline's folders only serve the link.
            folders += [*self.request.options.library_path, *self.request.search]
        # What every program finds is the system's to provide, as a driver is.
        return [
            folder
            for folder in dict.fromkeys(folders)
            if not (
                folder.is_relative_to(PREFIX) or system_copies.is_system_folder(folder, binary.arch)
            )
        ]

    def _is_to_be_bundled(self, name: str, library: Elf, user: Elf) -> bool:
        resolver = self.resolver
        if resolver.external.has(name) or self._is_excluded(Path(resolver.paths[library])):
            return False
        soname = library.soname or name
        if resolver.external.has(soname) or resolver.leaves_to_system(soname, library, user):
            return False
        # One that cannot be loaded here did not work in the raw wheel either.
        return not resolver.unmet(resolver.load(library))

    def _is_excluded(self, path: Path) -> bool:
        return self.resolver.external.has(path.name) or self.resolver.external.has_path(path)

    def _check_not_relinked(self, link: Link) -> None:
        library = cast(Elf, link.library)
        user = link.binary.path.name
        if self.resolver.replacement(library).soname != library.soname:
            raise WheelyardError(
                f"{user} may open {link.name}, which the relink replaces.",
                "keep LLVM's libraries whole with repair.sdk = true (--sdk).",
            )

    def _check_absolute_paths(self, binary: Elf) -> None:
        for text in library_paths(binary):
            path = Path(text)
            is_this_machines = path.is_absolute() and not text.startswith(_USERS_MAY_HAVE)
            if is_this_machines and os.path.isfile(path) and not self._is_excluded(path):  # noqa: PTH113
                raise opened_files.only_on_this_machine(binary, path)

    def _check_neighbours(self, library: Elf, graph: DependencyGraph) -> None:
        """A path from a library's own folder leads elsewhere once the library is bundled."""
        origin = Path(self.resolver.paths[library]).parent
        if system_copies.is_system_folder(origin, library.arch):
            return
        data = spelling.data_of(library)
        names = set(_FROM_ORIGIN.findall(data))
        if "dladdr" in library.imports:
            for start, name in _FILE_STRING.findall(data):
                # A library right beside it is bundled too, and so is still beside it.
                is_library_beside = b"/" not in name and b".so" in name
                if not (is_library_beside or (not start and _is_own_source(name, library))):
                    names.add(name)
        for path in opened_files.files_among(origin, (name.decode() for name in sorted(names))):
            is_bundled_beside = any(
                (link.binary, origin / link.name) == (library, path) for link in graph.opened
            )
            if not (is_bundled_beside or self._is_excluded(path)):
                raise opened_files.no_longer_beside(library, path)


def _is_own_source(path: bytes, library: Elf) -> bool:
    """Say whether a relative path is a ``__FILE__``, as in the message of an assertion."""
    name = path.decode()
    asserts = "__assert_fail" in library.imports
    return name.endswith(opened_files.SOURCES) or (asserts and name.endswith(HEADERS))
