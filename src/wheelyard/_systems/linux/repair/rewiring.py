"""Works out the needs and the RPATH that lead each binary to the same libraries as before.

The order of an RPATH decides between libraries, so each entry is handled in its place:

    raw entry      what it found           becomes
    /build/lib     libz3.so.4, bundled     $ORIGIN/../mycc.libs
    $ORIGIN        anything, or nothing    $ORIGIN, since dlopen may rely on it
    /unused        nothing                 (dropped)
    (none)         mycc/lib/libown.so      $ORIGIN/lib, at the end

    mycc/_m.so     raw                           repaired
    needs          libz3.so.4, libown.so         libz3-1a2b3c4d.so.4, libown.so
    RPATH          /build/lib:$ORIGIN:/unused    $ORIGIN/../mycc.libs:$ORIGIN:$ORIGIN/lib

A name is *ambiguous* if it means two libraries, depending on who loads its user. No folder is added
for it. Only the entries that found the two are replaced, in whichever binary has them.

A library whose name another wheel may have too is needed by its path, as ``$ORIGIN/libmycc.so``.
auditwheel expands no $ORIGIN in a need, and would take that for an outside library. It joins each
RPATH entry to the need as text, so both are spelled to make the ``..`` steps cancel:

    need                 $ORIGIN/../mycc/libmycc.so
    extra entry          $ORIGIN/for-auditwheel/../..
    auditwheel's path    mycc/for-auditwheel/../../$ORIGIN/../mycc/libmycc.so = mycc/libmycc.so

The loader finds nothing by the extra entry, since the folder ``for-auditwheel`` does not exist.
"""

import collections
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._facts.closure import Link, normalized
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.layout import ElfPlacement
from wheelyard._systems.linux.repair.other_entries import OtherEntries
from wheelyard._wheel.unpacked import SITE, UnpackedWheel

_PARENT_FOR_AUDITWHEEL = "$ORIGIN/for-auditwheel/../.."


class Rewiring:
    """The new needs and RPATH of each binary, once all have their ``placements``."""

    def __init__(
        self, tree: UnpackedWheel, graph: DependencyGraph, placements: Mapping[Elf, ElfPlacement]
    ) -> None:
        self._tree = tree
        self._graph = graph
        self._placements = placements
        self._links: dict[Binary, list[Link]] = collections.defaultdict(list)
        folders = collections.defaultdict(set)
        for link in graph.links:
            self._links[link.binary].append(link)
            folders[link.name].add(self._target(link).folder)
        self._ambiguous = {name for name, found in folders.items() if len(found) > 1}

    def needed(self, binary: Elf) -> dict[str, str]:
        """Map each ``DT_NEEDED`` entry that has to change to its new text."""
        changed = {}
        for name in dict.fromkeys(binary.needed):
            links = [link for link in self._links[binary] if link.name == name]
            if not links or all(map(self._name_still_works, links)):
                continue
            names = {self._target(link).file.name for link in links}
            if len(names) > 1:
                meanings = bullets(sorted({str(link.library.path) for link in links}))
                raise WheelyardError(
                    f"For {binary.path.name}, {name} is one of several libraries, depending on"
                    f" what loads it:{meanings}",
                    "link one of them throughout.",
                )
            changed[name] = names.pop()
        return {old: new for old, new in changed.items() if old != new}

    def paths(self, binary: Elf) -> dict[str, str]:
        """Map each need that another wheel's library could meet to the path of the wheel's own."""
        if binary.is_program:  # It has a process to itself.
            return {}
        is_in_site = self._tree.is_in_site(self._placements[binary].file)
        paths = {}
        for link in self._links[binary]:
            target = self._target(link)
            is_plain_need = link.name in binary.needed and "/" not in link.name
            has_fixed_path = self._tree.is_in_site(target.file) == is_in_site
            if target.by_path and is_plain_need and has_fixed_path:
                paths[link.name] = self._path_by_parent(target.file, binary)
        return {name: path for name, path in paths.items() if path not in binary.needed}

    def search_path(self, binary: Elf, others: OtherEntries, *, gets_paths: bool) -> list[str]:
        """Return a binary's new RPATH."""
        entries = []
        for text in binary.search_path:
            for link in self._graph.links:
                if self._replaces(link, binary, text):
                    entries.append(self._path_to(self._target(link).folder, binary))
            for plugin in others.plugins.get(text, ()):
                entries.append(self._path_to(self._placements[plugin].folder, binary))
            entries += [text] if text in others.kept else self._kept(text, binary)
        lacking = [self._target(link).folder for link in self._links[binary] if self._lacks(link)]
        for folder in [*lacking, *others.siblings]:
            if self._installed(folder) not in self._folders(entries, binary):
                entries.append(self._path_to(folder, binary))
        if gets_paths and self._has_own_folder(binary):
            entries.append(_PARENT_FOR_AUDITWHEEL)
        if entries == list(binary.search_path):
            return entries  # A repeated entry alone is no reason to edit the file.
        return list(dict.fromkeys(entries))

    def uses_runpath(self, binary: Elf) -> bool:
        """Say whether a binary keeps a RUNPATH.

        A bundled library gets an RPATH in its place, which LD_LIBRARY_PATH cannot override. That
        would change how an ambiguous name is found, so a wheel with one keeps every RUNPATH.
        """
        return bool(binary.runpath) and (binary in self._graph.own or bool(self._ambiguous))

    def _target(self, link: Link) -> ElfPlacement:
        return self._placements[cast(Elf, link.library)]

    def _is_unmoved(self, binary: Binary) -> bool:
        return binary in self._graph.own and self._placements[cast(Elf, binary)].file == binary.path

    def _name_still_works(self, link: Link) -> bool:
        """Say whether a need surely finds its library as it is spelled."""
        if not self._is_unmoved(link.library):
            return False
        if loader.is_relative(link.name):
            return self._is_unmoved(link.binary)
        return link.was_loaded and link.name == self._target(link).soname

    def _entry_still_works(self, link: Link) -> bool:
        """Say whether the entry that found a library stays, and still leads to its folder."""
        if link.entry is None:
            return False
        owner = cast(Elf, link.entry.owner)
        folders = self._folders(self._kept(link.entry.text, owner), owner)
        return self._installed(self._target(link).folder) in folders

    def _replaces(self, link: Link, binary: Elf, text: str) -> bool:
        """Say whether the link's folder takes the place of this entry of ``binary``."""
        if not (link.entry and link.entry.owner is binary and link.entry.text == text):
            return False
        # Any other user that inherited this entry gets a folder on its own RPATH.
        must_go_here = link.binary is binary or link.name in self._ambiguous
        return must_go_here and not self._entry_still_works(link)

    def _lacks(self, link: Link) -> bool:
        """Say whether the binary that has this need must get a folder for it."""
        if link.name in self._ambiguous:
            return not (link.entry or link.was_loaded)
        if loader.is_relative(link.name) and self._name_still_works(link):
            return False
        user = cast(Elf, link.binary)
        # With an absolute entry, the user may load without help from others. That entry goes.
        has_absolute = not all(map(loader.is_relative, user.search_path))
        if has_absolute or not (self._is_unmoved(user) and link.library in self._graph.own):
            return True
        return not (link.was_loaded or self._entry_still_works(link))

    def _kept(self, text: str, binary: Elf) -> list[str]:
        """Return what stays of an entry. A relative one of the project's does, for ``dlopen``."""
        if binary not in self._graph.own or not loader.is_relative(text):
            return []
        if self._placements[binary].file.parent == binary.path.parent:
            return [text]
        # The binary moves behind a launcher, so the entry has to start from its new folder.
        (folder,) = _expanded([text], self._installed(binary.path.parent))
        if not folder.startswith(SITE):
            return []
        return [self._path_to(self._tree.folder / folder.removeprefix(SITE).lstrip("/"), binary)]

    def _folders(self, entries: Sequence[str], binary: Elf) -> list[str]:
        return _expanded(entries, self._installed(self._placements[binary].file.parent))

    def _installed(self, path: Path) -> str:
        return normalized(self._tree.install_path(path))

    def _has_own_folder(self, binary: Elf) -> bool:
        """Say whether a binary lies below ``site-packages``, in a folder whose name is known."""
        file = self._placements[binary].file
        return self._tree.is_in_site(file) and self._installed(file.parent) != SITE

    def _path_by_parent(self, file: Path, binary: Elf) -> str:
        """Spell the path to a file so that it starts with ``$ORIGIN/..``, for auditwheel."""
        path = f"{self._path_to(file.parent, binary)}/{file.name}"
        if path.startswith("$ORIGIN/../") or not self._has_own_folder(binary):
            return path
        own_folder = posixpath.basename(self._installed(self._placements[binary].file.parent))
        return path.replace("$ORIGIN", f"$ORIGIN/../{own_folder}", 1)

    def _path_to(self, folder: Path, binary: Elf) -> str:
        file = self._placements[binary].file
        if self._tree.is_in_site(folder) != self._tree.is_in_site(file):
            raise WheelyardError(
                f"{self._tree.member(file)} needs a library in {self._tree.member(folder)}. Only"
                " one of them is installed in site-packages, so no fixed path leads between them.",
                "install both into the package's own folder.",
            )
        origin = posixpath.dirname(self._tree.install_path(file))
        steps = posixpath.relpath(self._tree.install_path(folder), origin)
        return "$ORIGIN" if steps == "." else f"$ORIGIN/{steps}"


def _expanded(entries: Sequence[str], origin: str) -> list[str]:
    return [normalized(folder.as_posix()) for folder in loader.folders(entries, Path(origin))]
