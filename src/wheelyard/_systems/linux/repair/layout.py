"""Chooses each binary's file and soname in the repaired wheel.

The loader takes any library of the right name that is in the process already, even another wheel's.
So a bundled library gets a unique name, with the wheel's *mark*, here 1a2b3c4d. The project's own
files keep their names. A name or a place that anything may depend on always stays:

    raw                                       repaired
    /build/libz3.so.4, linked                 mycc.libs/libz3-1a2b3c4d.so.4
    /build/libgpu.so, named for dlopen        mycc.libs/libgpu.so
    /a/libback.so and /b/libback.so           mycc.libs/1/ and mycc.libs/2/, under one name
    mycc/libplain.so                          unchanged
    mycc/libmycc.so, with LLVM's symbols      unchanged, and needed by its path
    mycc/libMLIRPythonSupport.so              mycc/libMLIRPythonSupport-1a2b3c4d.so, unless named
    bin/tool, which needs libz3               mycc.scripts/tool, behind a launcher
    the same, if it looks for ../share        unchanged, with libz3 in lib/mycc.libs/

An own library with renamed symbols must not be confused with another wheel's of the same name. A
need by path sees to that. A *stock* name, which many MLIR wheels have, gets the mark as well.
"""

import collections
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._repair import isolate, launchers
from wheelyard._repair.request import Matcher
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import own_path
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.scripts import looks_beside_itself
from wheelyard._systems.linux.repair.twins import are_twins
from wheelyard._wheel.unpacked import UnpackedWheel

# Names that many wheels with LLVM have in common.
_STOCK = re.compile(r"lib(LLVM|MLIR|nanobind)[\w-]*\.so[.\w]*")


@dataclass(frozen=True)
class ElfPlacement:
    """Where a binary lies in the repaired wheel, and what it calls itself."""

    file: Path
    soname: str
    by_path: bool = False  # Its users ask for it by its path, since its name is not unique.

    @property
    def folder(self) -> Path:
        """The folder that an RPATH has to name."""
        parent = self.file.parent
        return parent.parents[1] if parent.parent.name == loader.HWCAPS_FOLDER else parent


@dataclass(frozen=True)
class Placements:
    """Chooses the placement of every binary that ships."""

    tree: UnpackedWheel
    graph: DependencyGraph
    found_at: Mapping[Elf, str]  # Where the resolver found each binary.
    mentions: Mentions
    keeps_name: Matcher  # True of the names that the config or a left-out library relies on.
    isolated: Collection[Elf]  # Those that have renamed symbols.
    links_siblings: Collection[Elf]  # Those that need a path to another wheel.
    lib_sdir: str  # What follows the wheel's name in the folder of bundled libraries.

    def placements(self) -> dict[Elf, ElfPlacement]:
        own = {binary: self._own(binary) for binary in self.graph.binaries if self._is_own(binary)}
        return own | self._bundled()

    def _is_own(self, binary: object) -> bool:
        return binary in self.graph.own

    def _own(self, binary: Elf) -> ElfPlacement:
        """Place one of the raw wheel's binaries."""
        unchanged = ElfPlacement(binary.path, binary.soname)
        if self._moves_behind_launcher(binary):
            return ElfPlacement(launchers.destination(self.tree, binary.path), binary.soname)
        name = binary.path.name
        is_stock = bool(self.isolated and _STOCK.fullmatch(name))
        if binary.is_program or binary.is_module or not (is_stock or binary in self.isolated):
            return unchanged
        # Plugins still find a library by its soname once it is loaded. A stock one must be hidden.
        soname = self._marked(binary.soname) if is_stock and binary.soname else binary.soname
        must_keep = self._must_keep(name) or self._has_variants(name)
        if not self.graph.users_of(binary):  # Only code can load it, and does so by its file.
            return unchanged if must_keep else ElfPlacement(binary.path, soname)
        by_path = self._can_go_by_path(binary)
        if (by_path and not is_stock) or must_keep or self._name_is_in_use(binary, is_stock):
            return ElfPlacement(binary.path, binary.soname, by_path)
        return ElfPlacement(binary.path.with_name(self._marked(name)), soname)

    def _can_go_by_path(self, library: Elf) -> bool:
        """Say whether a library's users can ask for it by its path.

        musl expands no $ORIGIN in a need, and a path would undo a choice among namesakes.
        """
        if any(user.libc == "musl" for user in (library, *self.graph.users_of(library))):
            return False
        names = {library.path.name, library.soname} - {""}
        for other in self.graph.binaries:
            if other is library or names.isdisjoint((other.path.name, other.soname)):
                continue
            is_copy = other.path.parent == library.path.parent and are_twins(other, library)
            if not is_copy or self.mentions.may_preload(other.path.name):
                return False
        return True

    def _name_is_in_use(self, library: Elf, is_stock: bool) -> bool:
        """Say whether anything but a link may depend on a library's name, and log the reason."""
        name = library.path.name
        if self.mentions.may_name(name):
            console.detail(f"{name} keeps its name, which the wheel's code mentions")
        elif neighbour := own_path.neighbour_by_name(library, self.tree.files()):
            console.detail(f"{name} keeps its name, from which it may find {neighbour.name}")
        elif self.mentions.is_linked_against and not is_stock:
            console.detail(f"{name} keeps its name, since the wheel has files to build against it")
        else:
            return False
        return True

    def _bundled(self) -> dict[Elf, ElfPlacement]:
        """Place the outside libraries.

        Libraries of one name keep one name, each in a numbered folder. The loader then takes
        whichever comes first, as it did in the raw wheel.
        """
        namesakes = collections.defaultdict(list)
        for library in self.graph.outside:
            namesakes[self._name_of(library)].append(library)
        own_names = {link.name for link in self.graph.links if self._is_own(link.library)}
        own_names |= {own.path.name for own in self.graph.binaries if self._is_own(own)}
        placements = {}
        for name, libraries in namesakes.items():
            origins = list(dict.fromkeys(self._origin(library)[0] for library in libraries))
            is_opened = self.mentions.may_open(name) or any(map(self._opened_names, libraries))
            stays = is_opened or name in own_names or self._must_keep(name)
            file = name if stays else self._marked(name)
            # Python code that asks for it by its old name must get the one that is loaded.
            is_asked_for = self.mentions.code.preloads(name)
            for library in libraries:
                origin, variant = self._origin(library)
                folder = self._libs_folder(library)
                if len(origins) > 1 or name in own_names:
                    folder /= str(origins.index(origin) + 1)
                soname = library.soname if stays else file
                if is_asked_for and not stays:
                    soname = name
                placements[library] = ElfPlacement(folder / variant / file, soname)
        self._refuse_clashes(placements)
        return placements

    def _refuse_clashes(self, placements: Mapping[Elf, ElfPlacement]) -> None:
        for library, placement in placements.items():
            if placement.file.exists():
                raise WheelyardError(
                    f"{library.path} would be bundled as {self.tree.member(placement.file)}, and"
                    " the wheel has such a file already.",
                    "repair the raw wheel, or choose another folder with --lib-sdir.",
                )

    def _name_of(self, library: Elf) -> str:
        """Return an outside library's name before any mark. A name that cannot be edited wins."""
        asked = [link.name for link in self.graph.links if link.library is library]
        filtees = [name for name in asked if self._is_filtee(name)]
        choices = [*filtees, *self._opened_names(library), library.soname or asked[0]]
        return posixpath.basename(choices[0])

    def _opened_names(self, library: Elf) -> list[str]:
        """Return the names for ``dlopen``. The soname is last: a loaded library answers to it."""
        names = [link.name for link in self.graph.opened if link.library is library]
        return sorted(names, key=lambda name: name == library.soname)

    def _origin(self, library: Elf) -> tuple[Path, Path]:
        """Cut a library's location into its plain path and its ``glibc-hwcaps`` part."""
        path = Path(self.found_at[library])
        if path.parent.parent.name != loader.HWCAPS_FOLDER:
            return path, Path()
        return path.parents[2] / path.name, path.parent.relative_to(path.parents[2])

    def _libs_folder(self, library: Elf) -> Path:
        """Bundle a library where its users are: in ``site-packages``, or below the prefix."""
        users = [library]
        for user in users:  # The list grows as it is read, up to the wheel's own binaries.
            if not self._is_own(user):
                users += [other for other in self.graph.users_of(user) if other not in users]
        own = [user for user in users if self._is_own(user)]
        below_prefix = [user for user in own if self._stays_below_prefix(user)]
        name = self.tree.name + self.lib_sdir
        if not below_prefix:
            return self.tree.folder / name
        if len(below_prefix) == len(own):
            return self.tree.data / "data/lib" / name
        raise WheelyardError(
            f"{library.path.name} is needed in site-packages, and by"
            f" {self.tree.member(below_prefix[0].path)}, from where no fixed path leads there.",
            "install that file into the package's own folder.",
        )

    def _stays_below_prefix(self, binary: Elf) -> bool:
        """Say whether a binary is installed outside ``site-packages``, and cannot move there."""
        if self.tree.is_in_site(binary.path):
            return False
        if not (binary.is_program and launchers.is_script(self.tree, binary.path)):
            return True
        libraries = list(self.graph.libraries_of(binary).values())
        if not all(self.tree.is_in_site(own.path) for own in filter(self._is_own, libraries)):
            return True
        users = [user for library in self.graph.outside for user in self.graph.users_of(library)]
        moving = {user.path for user in users if launchers.is_script(self.tree, user.path)}
        return looks_beside_itself(self.tree, binary, libraries, {binary.path, *moving})

    def _moves_behind_launcher(self, binary: Elf) -> bool:
        """Say whether a program in ``bin/`` needs a library that no fixed path leads to."""
        if self.tree.is_in_site(binary.path) or self._stays_below_prefix(binary):
            return False
        links = (link for link in self.graph.links if link.binary is binary)
        return binary in self.links_siblings or any(
            not (self._is_own(link.library) and (link.entry or link.was_loaded)) for link in links
        )

    def _must_keep(self, name: str) -> bool:
        """Say whether a name is fixed. A filtee's is, since patchelf cannot edit ``DT_FILTER``."""
        return self.keeps_name(name) or self._is_filtee(name)

    def _is_filtee(self, name: str) -> bool:
        return any(name in user.filtees for user in self.graph.binaries)

    def _has_variants(self, name: str) -> bool:
        variants = (binary.path for binary in self.graph.own if binary.path.name == name)
        return any(loader.HWCAPS_FOLDER in path.parts for path in variants)

    def _marked(self, name: str) -> str:
        return isolate.marked_library(name, isolate.mark_of(self.tree))
