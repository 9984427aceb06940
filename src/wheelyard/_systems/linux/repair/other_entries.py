"""Finds the RPATH entries that must survive although no bundled library is linked through them.

    the entry led to                              the repaired binary gets
    an excluded library, in /opt/vendor/lib       the same entry, with a warning (``kept``)
    a library of another wheel                    a relative path to that wheel (``siblings``)
    a library for dlopen, which now ships         a path to its new folder (``plugins``)

The pipeline keeps no absolute entry, since its folders are in a cache that no user has.
"""

import collections
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._config.exclusions import excludes
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._facts import known_libraries
from wheelyard._facts.closure import Need, normalized
from wheelyard._repair.opened_files import listing
from wheelyard._repair.request import Request, matcher
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import libpython
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.twins import are_twins
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass
class OtherEntries:
    """What one binary's RPATH has to go on offering."""

    siblings: list[Path] = field(default_factory=list)  # Folders of other wheels.
    kept: set[str] = field(default_factory=set)  # Absolute entries that users' machines have too.
    # For each entry that goes, the libraries in the repaired wheel that `dlopen` found by it.
    plugins: dict[str, list[Elf]] = field(default_factory=dict)


class EntryFinder:
    """Works out each binary's ``OtherEntries``."""

    def __init__(
        self,
        tree: UnpackedWheel,
        request: Request,
        resolver: ElfMachineResolver,
        graph: DependencyGraph,
        mentions: Mentions,
    ) -> None:
        self._tree = tree
        self._request = request
        self._resolver = resolver
        self._graph = graph
        self._mentions = mentions
        self._found: dict[Binary, OtherEntries] = collections.defaultdict(OtherEntries)

    def find(self) -> dict[Binary, OtherEntries]:
        for binary in self._graph.binaries:
            self._found[binary].siblings += self._resolver.external.folders(binary.needed)
        self._for_what_stays_out()
        for binary in self._graph.serving_dlopen():
            has_absolute = any(entry.startswith("/") for entry in binary.search_path)
            # A bundled library loses its relative entries too.
            if has_absolute or binary in self._mentions.by_bundled:
                self._for_dlopen(binary)
        return self._found

    def _for_what_stays_out(self) -> None:
        """Keep each left-out library within reach of the binary that links it."""
        served_by_python = libpython.served_by_python(self._graph)
        is_lazy = matcher(self._request.settings.lazy)
        for need, link in self._resolver.left_out.items():
            if is_lazy(need.name):
                continue
            if link is None:
                self._for_what_is_not_here(need)
                continue
            path = self._resolver.paths[link.library]
            _, is_installed, member = path.rpartition("/site-packages/")
            if known_libraries.is_libpython(need.file):
                users_have_it = need.binary not in served_by_python
            elif is_installed:
                self._found[need.binary].siblings.append((self._tree.folder / member).parent)
                continue
            else:
                is_provided = self._resolver.external.provider(need.file)
                users_have_it = not (is_provided or known_libraries.is_never_bundled(need.file))
            if users_have_it and link.entry:
                self._keep(link.entry.owner, link.entry.text, need.file)

    def _for_what_is_not_here(self, need: Need) -> None:
        """Keep every entry that finds no library here. Users may have the excluded one there."""
        is_excluded = excludes(self._request.settings.exclude, need.file)
        if known_libraries.is_never_bundled(need.file) or not is_excluded:
            return
        serving = {link.entry.text for link in self._graph.links if link.entry}
        for entry in need.search:
            if entry.text not in serving:
                self._keep(entry.owner, entry.text, need.file)

    def _keep(self, binary: Binary, entry: str, library: str) -> None:
        if entry.startswith("/") and not self._request.is_from_pipeline:
            self._found[binary].kept.add(entry)
            console.warn(f"{binary.path.name} keeps {entry} on its RPATH, to find {library}")

    def _for_dlopen(self, binary: Elf) -> None:
        """Follow each name that ``dlopen`` may get along a binary's raw entries."""
        own = [library for library in self._graph.binaries if library in self._graph.own]
        own_names = {library.path.name for library in own if not library.is_program}
        shipped = own_names | {link.name for link in self._graph.links}
        names = self._mentions.by_bundled.get(binary, self._mentions.opened_libraries | own_names)
        for folder in loader.folders(binary.search_path, Path(self._resolver.paths[binary]).parent):
            names = names.union(self._mentions.opened_among(listing(folder), binary))
        for name in sorted(names):
            entry, library = self._first(binary, name)
            if library is None or library in own or not self._mentions.may_name(name):
                continue
            twins = [copy for copy in own if copy.path.name == name and are_twins(copy, library)]
            is_bundled = library in self._graph.binaries
            if twins or is_bundled:
                self._found[binary].plugins.setdefault(entry, []).append([*twins, library][0])
            elif name in shipped and name in self._mentions.opened_libraries:
                raise WheelyardError(
                    f"{binary.path.name} offers dlopen {library.path}, and the wheel has a"
                    f" different {name}.",
                    f"take {entry} off its RPATH, or put that library into the wheel.",
                )
            elif name not in shipped:
                self._for_opened_outsider(binary, entry, name, library)

    def _for_opened_outsider(self, binary: Elf, entry: str, name: str, library: Elf) -> None:
        """Keep a library within reach of ``dlopen`` if the config leaves it out."""
        external = self._resolver.external
        path = self._resolver.paths[library]
        stays_out = external.has(name) or external.has_path(Path(path))
        if known_libraries.is_never_bundled(name) or not stays_out:
            return
        _, is_installed, member = path.rpartition("/site-packages/")
        if is_installed:
            self._found[binary].siblings.append((self._tree.folder / member).parent)
        elif external.provider(name):
            self._found[binary].siblings += external.folders([name])
        else:
            self._keep(binary, entry, name)

    def _first(self, binary: Elf, name: str) -> tuple[str, Elf | None]:
        """Return the first entry of a binary's own search path that has a library."""
        origin = Path(self._resolver.paths[binary]).parent
        for entry in binary.search_path:
            for folder in loader.folders([entry], origin):
                library = self._resolver.at(normalized(f"{folder.as_posix()}/{name}"), binary)
                if isinstance(library, Elf):
                    return entry, library
        return "", None
