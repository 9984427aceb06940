"""Decides where each binary lies in the repaired wheel, and which copies go.

    the raw wheel's binary                            in the repaired wheel
    demo/libcore.1.dylib, which a module links        stays
    demo/libcore.dylib, a copy that nothing names     goes: it is a *spare*
    /opt/lib/libz3.dylib, outside                     demo.libs/, with the wheel's mark in its name
    /opt/lib/libplugin.dylib, which code spells out   demo.libs/libplugin.dylib
    /other/libplugin.dylib, a second of that name     demo.libs/2/libplugin.dylib
    a program for bin/ that needs one of those        moves into site-packages, behind a launcher

No fixed path leads from ``bin/`` into ``site-packages``. So the libraries of a program that has to
stay in ``bin/`` go to the environment's ``lib/``.
"""

import collections
import os
import posixpath
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.file_names import FileNames
from wheelyard._repair import copies, isolate, launchers, opened_files
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.request import Request, matcher
from wheelyard._systems.macos.loader import LOADER_PATH
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.repair import opened
from wheelyard._systems.macos.repair.dependencies import Graph
from wheelyard._systems.macos.repair.twins import are_twins, stem_of
from wheelyard._wheel.unpacked import UnpackedWheel


class MachOLayout:
    """The places of all binaries of one wheel.

    ``files`` maps each binary that ships to its file, and ``spares`` each dropped copy to its twin.
    """

    def __init__(
        self, tree: UnpackedWheel, own: Sequence[MachO], graphs: Sequence[Graph], request: Request
    ) -> None:
        self._tree = tree
        self._graphs = graphs
        self._request = request
        self._keep = matcher(request.settings.keep)
        loaded = list(dict.fromkeys(binary for graph in graphs for binary in graph.binaries))
        self._names = FileNames(tree, loaded, MachO.strings)
        not_python = {file for file in tree.files() if file.suffix != ".py"}
        self._names_in_code = FileNames(tree, loaded, MachO.strings, ignored=not_python)
        self.own = [binary for binary in own if binary in loaded]
        self.bundled = [binary for binary in loaded if binary not in own]
        self.spares: dict[MachO, MachO] = {}
        # The copy to which links lead. It is one for all, so that a process has one state.
        self._linked_copies: dict[Binary, MachO] = {}
        for twins in self._twins():
            self._drop_spares(twins)
        self.files = {binary: binary.path for binary in self.own if binary not in self.spares}
        self.install_names: dict[MachO, str] = {}
        self._stay_outside_site = set(filter(self._stays_outside_site, self.files))
        for library in self.bundled:
            self._place(library)
        for script in [binary for binary in self.files if self._needs_site(binary)]:
            self.files[script] = launchers.destination(tree, script.path)

    def linked_copy(self, library: Binary) -> MachO:
        """Return the copy of a library to which all links will lead."""
        return self._linked_copies.get(library, cast(MachO, library))

    def is_in_place(self, binary: Binary) -> bool:
        return self.files.get(cast(MachO, binary)) == binary.path

    def has_path(self, user: MachO, target: Path) -> bool:
        """Say whether a fixed path leads to a target: both are in ``site-packages``, or neither."""
        return self._tree.is_in_site(target) == self._tree.is_in_site(self.files[user])

    def path(self, user: MachO, target: Path) -> str:
        """Return how a binary names a file or folder, wherever the wheel is installed."""
        tree, file = self._tree, self.files[user]
        if not self.has_path(user, target):
            raise WheelyardError(
                f"{tree.member(file)} needs {tree.member(target)}. Only one of them is installed"
                " in site-packages, so no fixed path leads between them.",
                "install both into the package's own folder.",
            )
        origin = posixpath.dirname(tree.install_path(file))
        steps = posixpath.relpath(tree.install_path(target), origin)
        return LOADER_PATH if steps == "." else f"{LOADER_PATH}/{steps}"

    def check_opened_paths(self) -> None:
        """Refuse what finds a file of this machine in a way that bundling breaks."""
        external = ExternalLibs(self._tree, self._request)

        def is_needed(path: Path) -> bool:
            return not (external.has(path.name) or external.has_path(path))

        for binary in self.files:
            for path in filter(is_needed, opened.paths_of_this_machine(binary)):
                raise opened_files.only_on_this_machine(binary, path)
        for library in self.bundled:
            for path in filter(is_needed, opened.files_nearby(library)):
                if not self._is_still_nearby(library, path):
                    raise opened_files.no_longer_beside(library, path)

    def _is_still_nearby(self, library: MachO, path: Path) -> bool:
        """Say whether a bundled library still finds a file that lay near it on this machine."""
        if (resources := _resources_of(library)) and path.is_relative_to(resources):
            return True
        steps = os.path.relpath(path, library.path.parent)
        # It may give a library's name to `dlopen` as it is, and so find it on a run path.
        for link in (link for graph in self._graphs for link in graph.opened):
            if (link.binary, link.name) != (library, steps):
                continue
            if link.library in self.own or link.entry:
                return True
            if self.files[cast(MachO, link.library)] == self.files[library].parent / steps:
                return True
        return False

    def copy_resources(self) -> None:
        """Put a bundled framework's files where it looks for them, beside its library."""
        for library in self.bundled:
            if resources := _resources_of(library):
                target = self.files[library].with_name(resources.name)
                shutil.copytree(resources, target, ignore_dangling_symlinks=True)

    def _twins(self) -> Iterator[list[MachO]]:
        """Yield each set of own files that are one library."""
        groups = collections.defaultdict[str, list[list[MachO]]](list)
        for library in self.own:
            if library.soname and not library.is_module:
                alike = groups[stem_of(library)]
                twins = next((each for each in alike if self._is_copy(each[0], library)), None)
                if twins is None:
                    alike.append([library])
                else:
                    twins.append(library)
        return (twins for alike in groups.values() for twins in alike if len(twins) > 1)

    def _is_copy(self, first: MachO, second: MachO) -> bool:
        """Say whether one of two libraries can serve for both."""
        # Files with other install names were meant to be two, unless a repair named one.
        is_bundled = copies.is_bundled(first.path) or copies.is_bundled(second.path)
        if first.soname != second.soname and not is_bundled:
            return False
        # A library may find its data from its own folder, so only dyld's own merging is repeated.
        is_merged = first.path.parent == second.path.parent or first.soname.startswith("@rpath/")
        if not (is_bundled or is_merged):
            return False
        return all(
            are_twins(first, second, graph.arch) and _links_alike(graph, first, second)
            for graph in self._graphs
            if graph.arch in (*first.arches, *second.arches)
        )

    def _drop_spares(self, twins: Sequence[MachO]) -> None:
        """Choose which of a library's copies go, and to which one the links lead."""
        linked = {link.library for graph in self._graphs for link in graph.links.values()}

        def rank(copy: MachO) -> tuple[bool, bool, bool]:
            return copies.is_bundled(copy.path), copy not in linked, not _has_own_name(copy)

        ranked = sorted(twins, key=rank)
        if linked.isdisjoint(twins):
            # Something that repair cannot see opens it, most likely by its plainest name.
            ranked.sort(key=lambda copy: (copies.is_bundled(copy.path), len(copy.path.name)))
            if len({copy.path.parent for copy in twins if not copies.is_bundled(copy.path)}) > 1:
                return
        if not all(self._tree.is_in_site(copy.path) for copy in twins):
            ranked = [copy for copy in ranked if copy.path.parent == ranked[0].path.parent]
        spares = copies.spares(ranked, self._names, self._keep, _serves_other_builds)
        self.spares |= spares
        staying = [copy for copy in ranked if copy not in spares]
        # dyld loads each file once, so links must lead to the copy that code opens by its path.
        self._linked_copies.update(dict.fromkeys(ranked, min(staying, key=self._is_never_opened)))

    def _is_never_opened(self, copy: MachO) -> bool:
        name = copy.path.name
        return not (self._names_in_code.spells(name) or self._names_in_code.may_complete(name))

    def _place(self, library: MachO) -> None:
        """Find a bundled library its file. A second one of its name gets a folder of its own."""
        name = self._name_of(library)
        # A framework is known by its folder, and its Info.plist has its name.
        if _resources_of(library) and ".framework/" not in name:
            name = f"{name}.framework/{library.path.name}"
        folder = self._tree.folder / f"{self._tree.name}{self._request.options.lib_sdir}"
        if self._serves_prefix(library):
            folder = self._tree.data / "data/lib"
        taken = {str(file).lower() for file in self.files.values()}  # A Mac's disk ignores case.
        file = folder / name
        number = 1
        while file.exists() or str(file).lower() in taken:
            number += 1
            file = folder / str(number) / name
        self.files[library] = file
        new_name = f"@rpath/{file.relative_to(folder).as_posix()}"
        self.install_names[library] = library.soname if self._is_shared(library) else new_name

    def _is_shared(self, library: MachO) -> bool:
        """Say whether a left-out library needs this one, and so takes it by its install name."""
        found = (link for graph in self._graphs for link in graph.left_out.values() if link)
        return any(library.soname in link.library.needed for link in found)

    def _name_of(self, library: MachO) -> str:
        """Name a bundled library. A name that code may ask for stays, and any other gets a mark."""
        graphs = self._graphs
        asked = {link.name for graph in graphs for link in graph.opened if link.library is library}
        if len(asked) > 1:
            raise WheelyardError(
                f"The wheel may open {library.path} as {' and as '.join(sorted(asked))}, and it"
                " can have only one name.",
                "open it by one name.",
            )
        usual = posixpath.basename(library.soname) or library.path.name
        for name in (*asked, usual, library.path.name):
            # A framework's name is a plain word, which proves nothing.
            is_spelled = name.endswith((".dylib", ".so")) and self._names.spells(name)
            if name in asked or self._keep(name) or is_spelled:
                return name
        return isolate.marked_library(usual, isolate.mark_of(self._tree))

    def _serves_prefix(self, library: MachO) -> bool:
        """Say whether a file that is installed outside ``site-packages`` loads it, and stays."""
        return any(
            library in closure.loaded and closure.start in self._stay_outside_site
            for graph in self._graphs
            for closure in graph.closures
        )

    def _stays_outside_site(self, binary: MachO) -> bool:
        """Say whether a binary is installed outside ``site-packages``, and cannot move there.

        A program in ``bin/`` cannot if it may look for a file that stays behind.
        """
        tree = self._tree
        if not (binary.is_program and launchers.is_script(tree, binary.path)):
            return binary.path.is_relative_to(tree.data / "data")
        programs = {other.path for other in self.own if other.is_program}
        names = set()
        for file in tree.files():
            if not (tree.is_in_site(file) or file in programs):
                _scheme, *steps = file.relative_to(tree.data).parts
                names.update(steps)
        return opened.looks_for(binary, names - {"bin", "lib"})

    def _needs_site(self, binary: MachO) -> bool:
        """Say whether it is a program in ``bin/`` that needs a library in ``site-packages``."""
        if not (binary in self.own and launchers.is_script(self._tree, binary.path)):
            return False
        if binary in self._stay_outside_site:
            return False
        external = ExternalLibs(self._tree, self._request)
        for graph in self._graphs:
            links = (
                link for link in (*graph.links.values(), *graph.opened) if link.binary is binary
            )
            files = [self.files[self.linked_copy(link.library)] for link in links]
            names = [need.file for need in graph.left_out if need.binary is binary]
            is_provided = any(map(external.provider, names)) or external.folders(names)
            if is_provided or any(map(self._tree.is_in_site, files)):
                return True
        return False


def _links_alike(graph: Graph, first: MachO, second: MachO) -> bool:
    """Say whether two copies get the same libraries. Each may find its own beside itself."""
    pairs = (first.slice_for(graph.arch).libraries, second.slice_for(graph.arch).libraries)
    if len(pairs[0]) != len(pairs[1]):
        return False
    for mine, yours in zip(*pairs, strict=True):
        one, other = graph.links.get((first, mine.name)), graph.links.get((second, yours.name))
        if one and other:
            libraries = cast(MachO, one.library), cast(MachO, other.library)
            if libraries[0] is not libraries[1] and not are_twins(*libraries, graph.arch):
                return False
        elif mine.name != yours.name or one or other:
            return False
    return True


def _has_own_name(library: MachO) -> bool:
    return library.path.name == posixpath.basename(library.soname)


def _serves_other_builds(library: MachO) -> bool:
    """Say whether ``-lx`` finds a copy, or a file that was linked so asks for it at run time."""
    return _has_own_name(library) or library.path.name.count(".") == 1


def _resources_of(library: MachO) -> Path | None:
    """Return a framework's folder of resources, if that has more than its description."""
    folder = library.path.with_name("Resources")
    if f"{library.path.name}.framework" not in library.path.parts or not folder.is_dir():
        return None
    has_more = any(file.name not in ("Info.plist", "version.plist") for file in folder.iterdir())
    return folder if has_more else None
