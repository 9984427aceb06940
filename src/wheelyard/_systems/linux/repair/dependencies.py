"""Works out which library each need of a wheel means, on the machine that built the wheel.

A *need* is one ``DT_NEEDED`` entry of one binary. Take a module with the RPATH
``$ORIGIN:/build/lib``, in a wheel that also holds ``extra/libtwin.so``:

    its need        the RPATH leads to       outcome
    libown.so       $ORIGIN/libown.so        the wheel's own file
    libm.so.6       anything, or nothing     the system's, since the tag promises it
    libcuda.so.1    anything, or nothing     left out, as a driver or by the config
    libz3.so.4      /build/lib/libz3.so.4    an outside library, to be bundled
    libLLVM.so.21   nothing                  the same, found in a folder of --llvm or --libs
    libtwin.so      /build/lib/libtwin.so    extra/libtwin.so, if the two are one library
    libgone.so      nothing                  unmet, so the repair is refused

``Resolver.load`` follows the RPATH, as the loader does. ``settle`` then chooses the outcome.
"""

import copy
import functools
import os
import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._facts import known_libraries
from wheelyard._facts.closure import Closure, Link, Need, Resolver
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.request import Request
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair import system_copies
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.twins import are_twins
from wheelyard._wheel.unpacked import PREFIX, UnpackedWheel


class ElfMachineResolver(Resolver):
    """The audit's resolver, extended to the libraries outside the wheel.

    A step that substitutes a library does not change a resolver. It derives a new one, with
    ``opening``, ``replacing``, ``redirecting`` or ``unlinking``. The derived resolvers share the
    files that have been read, and ``left_out``.
    """

    def __init__(
        self,
        tree: UnpackedWheel,
        own: Sequence[Elf],
        policy: Policy,
        request: Request,
        mentions: Mentions,
        relinked: Collection[str] = (),
    ) -> None:
        """``relinked`` has the sonames of the wheel's own libraries that a relink has replaced."""
        super().__init__({binary: tree.install_path(binary.path) for binary in own})
        self.own = own
        self.external = ExternalLibs(tree, request)
        # What a repair puts in the place of a library, or of one binary's need.
        self.replacements: Mapping[Binary, Elf] = {}
        self._overrides: Mapping[tuple[Binary, str], Elf] = {}
        self.unlinked: Collection[tuple[Binary, str]] = ()  # Needs that the repair removes.
        self.opened: Sequence[Link] = ()  # To the outside libraries that dlopen is asked for.
        self.left_out: dict[Need, Link | None] = {}  # Each with where it was found, if it was.
        self._relinked = relinked
        self._policy = policy
        self._request = request
        self._mentions = mentions
        self._outside: dict[Path, Elf | None] = {}
        self._looked_at: dict[str, Elf | None] = {}
        self._hwcaps_folders: set[Path] = set()
        self._seen: dict[str, Binary] = {}  # The first library that each name has meant.
        self._warned: set[str] = set()
        self._follows_left_out = False

    def graph(self) -> DependencyGraph:
        """Resolve the wheel's binaries, with the replacements so far."""
        own = [binary for binary in self.own if binary not in self.replacements]
        closures = self.closures(own)
        for library in dict.fromkeys(self.replacement(link.library) for link in self.opened):
            closures += self._on_each_cpu(library)
        opened = [replace(link, library=self.replacement(link.library)) for link in self.opened]
        return DependencyGraph(self.own, closures, opened)

    def opening(self, links: Sequence[Link]) -> "ElfMachineResolver":
        """Return a resolver whose graph also has the libraries that these links lead to."""
        other = copy.copy(self)
        other.opened = links
        return other

    def replacing(self, libraries: Mapping[Elf, Elf]) -> "ElfMachineResolver":
        """Return a resolver that finds each of these libraries' successors in its place."""
        other = copy.copy(self)  # The two share the files that have been read.
        other.replacements = dict([*self.replacements.items(), *libraries.items()])
        return other

    def redirecting(self, needs: Mapping[tuple[Elf, str], Elf]) -> "ElfMachineResolver":
        """Return a resolver that meets a binary's need for a name with the library given."""
        other = copy.copy(self)
        other._overrides = dict([*self._overrides.items(), *needs.items()])
        return other

    def unlinking(self, needs: Collection[tuple[Elf, str]]) -> "ElfMachineResolver":
        """Return a resolver in which each of these binaries no longer needs that name."""
        other = copy.copy(self)
        other.unlinked = needs
        return other

    def adopt(self, path: Path) -> Elf | None:
        """Read a file outside the wheel. All paths to one file give the same object."""
        real = path.resolve()
        if real not in self._outside:
            self._outside[real] = library = elf.read(real)
            if library:  # Its $ORIGIN is the folder that it was found in, links unresolved.
                self.paths[library] = path.as_posix()
        return self._outside[real]

    def at(self, path: str, user: Binary) -> Binary | None:
        """Return the library at a path in the wheel or on this machine, if ``user`` can load it."""
        if path.startswith(f"{PREFIX}/"):
            return super().at(path, user)
        # In the pipeline, the current folder is no input of the build.
        if not (posixpath.isabs(path) or not self._request.is_from_pipeline):
            return None
        if path not in self._looked_at:
            self._looked_at[path] = self._read(Path(path).absolute())
        self.may_have_cpu_variants |= bool(self._hwcaps_folders)
        library = self._looked_at[path]
        fits = library and library.arches == user.arches and library.libc in ("", self._policy.libc)
        return library if fits else None

    def _read(self, path: Path) -> Elf | None:
        # Unlike pathlib's tests, these do not raise where a folder is closed to us.
        if os.path.isdir(folder := path.parent / loader.HWCAPS_FOLDER):  # noqa: PTH112
            self._hwcaps_folders.add(folder)
        return self.adopt(path) if os.path.isfile(path) else None  # noqa: PTH113

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Return the library that a need means, or ``None`` if none will ship for it."""
        if (need.binary, need.name) in self.unlinked:
            return None
        if override := self._overrides.get((need.binary, need.name)):
            return Link(need.binary, need.name, override)
        if not (found and found.library in self.own):
            found = self._beyond_the_wheel(need, found, closure)
        if found is None:
            return None
        self._seen.setdefault(need.name, found.library)
        if found.library in self.replacements:
            return Link(need.binary, need.name, self.replacement(found.library))
        return found

    def _beyond_the_wheel(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Settle a need for which the RPATH leads to no file of the wheel."""
        if self._policy.provides(need.file) and not self._has_own_twin(need, found):
            found = self._private_copy(need, found, closure)
            if found is None:
                return None  # The user's system has it.
        found = self._on_machine(need, found, closure)
        if self._stays_out(need, found):
            self.left_out[need] = found
            return None
        return self._prefer_own(need, found, closure)

    def leaves_to_system(self, name: str, library: Elf, user: Elf) -> bool:
        """Say whether every system of the tag has a library that can take this one's place."""
        if not self._policy.provides(name):
            return False
        return not system_copies.must_be_bundled(name, library, user, self._policy)

    def replacement(self, binary: Binary) -> Elf:
        """Return what stands for a binary in the repaired wheel."""
        while binary in self.replacements:
            binary = self.replacements[binary]
        return cast(Elf, binary)

    def locate(self, user: Elf, name: str) -> Elf | None:
        """Find a library on this machine, even one that is never bundled."""
        origin = Path(self.paths[user]).parent
        folders = [*loader.folders(user.search_path, origin), *self._request.folders]
        found = self._in_folders(Need(user, name, ()), folders, ())
        return cast(Elf, found.library) if found else None

    def external_libraries(self) -> list[Elf]:
        """Return the left-out libraries that this machine has, and all that those load."""
        starts = []
        for need, found in self.left_out.items():
            if sibling := self.external.sibling(need.name):
                starts.append(self.adopt(sibling))
            elif found and not known_libraries.is_libpython(need.file):
                starts.append(cast(Elf, found.library))
        # What these need is no need of the wheel's, so nothing is recorded while they load.
        self._follows_left_out = True
        seen = dict(self._seen)
        closures = [self.load(start) for start in dict.fromkeys(filter(None, starts))]
        self._follows_left_out = False
        self._seen = seen
        return DependencyGraph(self.own, closures).binaries

    def unread(self) -> list[Need]:
        """Return the left-out needs that this machine lacks, apart from a GPU's and Python's."""
        unread = []
        for need, found in self.left_out.items():
            is_here = found or self.external.sibling(need.name)
            if not (is_here or known_libraries.is_never_bundled(need.file)):
                unread.append(need)
        return unread

    def unmet(self, closure: Closure) -> list[Need]:
        """Return the needs that neither a file, nor the system, nor the config meets."""
        unmet = []
        for need in closure.outside:
            is_for_users = self._policy.provides(need.file) or need in self.left_out
            is_removed = (need.binary, need.name) in self.unlinked
            if not (is_for_users or is_removed or self._is_chosen_by_code(need, closure)):
                unmet.append(need)
        return unmet

    def _private_copy(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Return the build's own version of a system library, if the system's would not do."""
        if not system_copies.ONLY_THE_SYSTEMS.fullmatch(need.file):
            found = self._on_machine(need, found, closure)
        if found is None or self._follows_left_out:
            return None
        library, user = cast(Elf, found.library), cast(Elf, need.binary)
        return None if self.leaves_to_system(need.file, library, user) else found

    def _stays_out(self, need: Need, found: Link | None) -> bool:
        if self._follows_left_out:
            return False
        if self.external.has(need.name):
            return True
        return bool(found and self.external.has_path(Path(self.paths[found.library])))

    def _on_machine(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Look for a need beyond the binary's own search path.

        The order is the loader's: an RPATH, LD_LIBRARY_PATH, a RUNPATH. Then come what a plugin's
        host offers, the folders of ``--llvm`` and ``--libs``, and what another module has loaded.
        """
        is_by_runpath = found and found.entry and cast(Elf, found.entry.owner).runpath
        if found and not is_by_runpath:
            return found
        library_path = self._request.options.library_path
        if found := self._in_folders(need, library_path, closure.cpu_folders) or found:
            return found
        start = closure.start
        if not (start.is_program or start.is_module):
            # A plugin finds what its host has loaded, and inherits its host's RPATH.
            if need.name in self._seen:
                return Link(need.binary, need.name, self._seen[need.name])
            if found := self._in_folders(need, self._host_rpaths, closure.cpu_folders):
                return found
        if found := self._in_folders(need, self._request.folders, closure.cpu_folders):
            return found
        seen = None if start.is_program else self._seen.get(need.name)
        return Link(need.binary, need.name, seen) if seen else None

    @functools.cached_property
    def _host_rpaths(self) -> list[Path]:
        """The absolute RPATH entries of the binaries that call ``dlopen``."""
        hosts = (binary for binary in self.own if not binary.runpath and "dlopen" in binary.imports)
        return [Path(entry) for host in hosts for entry in host.rpath if entry.startswith("/")]

    def _in_folders(
        self, need: Need, folders: Iterable[Path], hwcaps: Sequence[str]
    ) -> Link | None:
        for folder in folders:
            for path in loader.candidates(folder.as_posix(), need.file, hwcaps):
                if library := self.at(path, need.binary):
                    return Link(need.binary, need.name, library)
        return None

    def _prefer_own(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Take the wheel's own library of that name, where the RPATH merely misses it."""
        own = self._own_named(need)
        if not own or (found and found.library in self.own):
            return found
        if found and (twins := [twin for twin in own if are_twins(twin, found.library)]):
            own = twins
        elif found and not (need.file in self._relinked or self._is_preloaded(need, closure)):
            # The raw wheel ran with the outside library, so the repaired one must too.
            self._warn(
                f"{need.binary.path.name} loads {found.library.path}, and not the wheel's own"
                f" {need.file}, which differs and is not on its RPATH"
            )
            return found
        elif not all(are_twins(own[0], other) for other in own[1:]):
            # Among different libraries of one name, only a neighbour is a safe choice.
            own = [near for near in own if near.path.parent == need.binary.path.parent]
            if not own or self._is_preloaded(need, closure):
                return None
        return Link(need.binary, need.name, self._for_cpu(own[0], closure.cpu_folders))

    def _has_own_twin(self, need: Need, found: Link | None) -> bool:
        return bool(found and any(are_twins(own, found.library) for own in self._own_named(need)))

    def _own_named(self, need: Need) -> list[Elf]:
        """Return the wheel's libraries of a name: by file name before soname, then the nearest."""
        named = [
            binary
            for binary in self.own
            if need.file in (binary.path.name, binary.soname)
            and binary.path.parent.parent.name != loader.HWCAPS_FOLDER
        ]

        def distance(binary: Elf) -> tuple[bool, int]:
            shared = posixpath.commonpath([self.paths[binary], self.paths[need.binary]])
            return binary.path.name != need.file, -len(shared)

        return sorted(named, key=distance)

    def _for_cpu(self, library: Elf, hwcaps: Sequence[str]) -> Binary:
        """Return the variant of a library that a CPU with these ``glibc-hwcaps`` folders gets."""
        folder, name = posixpath.split(self.paths[library])
        variants = (self.at(path, library) for path in loader.candidates(folder, name, hwcaps))
        return next(filter(None, variants))

    def _is_preloaded(self, need: Need, closure: Closure) -> bool:
        return not closure.start.is_program and self._mentions.code.preloads(need.file)

    def _is_chosen_by_code(self, need: Need, closure: Closure) -> bool:
        """Say whether Python code loads one of the wheel's libraries of that name beforehand."""
        return bool(self._own_named(need)) and self._is_preloaded(need, closure)

    def _warn(self, text: str) -> None:
        if text not in self._warned and not self._follows_left_out:
            self._warned.add(text)
            console.warn(text)
