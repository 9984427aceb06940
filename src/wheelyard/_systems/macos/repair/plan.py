"""Turns a resolved wheel into one edit for each of its binaries.

Each library in the wheel is named by a path from its user, since dyld would take any loaded library
of the same ``@rpath`` name, from whatever package. A binary whose header has no room for that, or
whose bytes someone vouches for, gets only the edits without which it would not load.

    demo/m.so             before                      after
    links                 @rpath/libown.dylib         @loader_path/libown.dylib
                          /opt/lib/libz3.dylib        @loader_path/../demo.libs/ and its new name
    run paths             @loader_path, /build/lib    @loader_path

With only the needed edits, the first link keeps its name.
"""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Link
from wheelyard._facts.file_names import checksum_of
from wheelyard._systems.macos.edit import seals, writing
from wheelyard._systems.macos.edit.commands import SliceEdit
from wheelyard._systems.macos.edit.writing import MachOEdit
from wheelyard._systems.macos.loader import LOADER, RPATH, is_relative
from wheelyard._systems.macos.macho import MachO, Slice
from wheelyard._systems.macos.repair.dependencies import Graph
from wheelyard._systems.macos.repair.layout import MachOLayout
from wheelyard._systems.macos.repair.left_out import LeftOut

_DELOCATES_NAME = "/DLC/"  # It is unique to a package already, and other wheels may link it.


@dataclass(frozen=True)
class MachOPlanner:
    """Plans the edits of one wheel. ``left_out`` has an entry for each graph's architecture."""

    graphs: Sequence[Graph]
    layout: MachOLayout
    left_out: Mapping[str, LeftOut]
    strips: bool

    def edit_of(self, binary: MachO) -> MachOEdit:
        graphs = [graph for graph in self.graphs if binary in graph.binaries]
        seal = self._seal_of(binary)
        is_sealed = bool(seal) or seals.is_developers(binary)
        slices = []
        for graph in graphs:
            change = self._slice_edit(binary, graph, only_needed=is_sealed)
            if change.lacking:
                change = self._slice_edit(binary, graph, only_needed=True)
            if change.lacking:
                raise WheelyardError(
                    f"{binary.path.name} has to be edited, and its header is {change.lacking} bytes"
                    " short of room for that.",
                    "link it with -Wl,-headerpad_max_install_names. If it is prebuilt, list its"
                    " libraries in repair.keep (--keep), so that their names grow less.",
                )
            slices.append(change)
        must_change = any(writing.needs_writing(binary, change) for change in slices)
        if seal and must_change:
            raise WheelyardError(
                f"{binary.path.name} has to be edited, and {seal}.",
                "link it statically, or with a relative run path to libraries in the wheel.",
            )
        may_strip = self.strips and (must_change or not is_sealed)
        keeps_slices = bool(seal) or self._may_serve_other_machines(binary, graphs)
        return MachOEdit(binary, self.layout.files[binary], slices, may_strip, keeps_slices)

    def _may_serve_other_machines(self, binary: MachO, graphs: Sequence[Graph]) -> bool:
        """Say whether a library keeps its slices for other CPUs.

        A library that nothing here links may be a compiler's runtime, for all its targets.
        """
        linked = (link.library for graph in graphs for link in graph.links.values())
        if binary.is_module or binary.is_program or binary in (*linked, *self.layout.bundled):
            return False
        repaired = {graph.arch for graph in graphs}
        others = (part for part in binary.slices if part.arch not in repaired)
        paths = (path for part in others for path in (*part.needed, *part.rpaths))
        return all(LOADER.is_portable(path) or path.startswith(RPATH) for path in paths)

    def _slice_edit(self, binary: MachO, graph: Graph, *, only_needed: bool) -> SliceEdit:
        layout, left_out = self.layout, self.left_out[graph.arch]
        part = binary.slice_for(graph.arch)
        names = dict(left_out.names[binary])
        for library in part.libraries:
            link = graph.links.get((binary, library.name))
            if link and self._is_renamed(link, graph, only_needed=only_needed):
                target = layout.files[layout.linked_copy(link.library)]
                names[library.name] = layout.path(binary, target)

        own_name = part.name if only_needed else self._install_name(binary, part)
        return SliceEdit(part, names, self._run_paths(binary, graph), own_name)

    def _run_paths(self, binary: MachO, graph: Graph) -> list[str]:
        """Keep the run paths that hold for users, and add those that ``dlopen`` now needs."""
        layout = self.layout
        added = list(self.left_out[graph.arch].rpaths[binary])
        for link in graph.opened:
            if link.binary is binary:
                file = layout.files.get(cast(MachO, link.library), link.library.path)
                added.append(layout.path(binary, file.parents[link.name.count("/")]))
        kept = []
        for entry in binary.slice_for(graph.arch).rpaths:
            holds = layout.is_in_place(binary) if is_relative(entry) else LOADER.is_portable(entry)
            if holds or entry in added:
                kept.append(entry)
        return list(dict.fromkeys([*kept, *added]))

    def _install_name(self, binary: MachO, part: Slice) -> str:
        """Return a library's new name for itself, which has no path of this machine."""
        if part.name and binary in self.layout.install_names:
            return self.layout.install_names[binary]
        if part.name.startswith("/") and not part.name.startswith(_DELOCATES_NAME):
            return f"{RPATH}{binary.path.name}"
        return part.name

    def _is_renamed(self, link: Link, graph: Graph, *, only_needed: bool) -> bool:
        """Say whether a link is to name its library by a path from the user."""
        layout, key = self.layout, (link.binary, link.name)
        user, library = layout.linked_copy(link.binary), layout.linked_copy(link.library)
        is_unmoved = layout.is_in_place(link.binary) and layout.is_in_place(link.library)
        is_found = key not in graph.redirected and not posixpath.isabs(link.name)
        if is_unmoved and is_found:
            is_pinned = is_relative(link.name) and library is link.library
            is_wanted = not (only_needed or is_pinned or key in graph.variable)
            return is_wanted and layout.has_path(user, layout.files[library])
        if key in graph.variable:
            raise WheelyardError(
                f"{link.binary.path.name} needs {link.name}, and which library that is depends on"
                " what loads it.",
                "give it a run path to the one that it should load.",
            )
        return True

    def _seal_of(self, binary: MachO) -> str:
        """Say what an edit would spoil."""
        if binary in self.layout.own and (checksum := checksum_of(binary)):
            return f"{checksum.name} would no longer match it"
        return seals.seal_of(binary)
