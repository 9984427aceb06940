"""Works out which library each need of a wheel means, on the machine that built it.

dyld's own search comes first, once for each architecture. Take a module with the run paths
``@loader_path`` and ``/build/lib``:

    its need                        found at                    outcome
    @rpath/libown.dylib             @loader_path/libown.dylib   the wheel's own file
    @rpath/libz3.dylib              /build/lib/libz3.dylib      an outside library, to be bundled
    /usr/lib/libSystem.B.dylib                                  the system's
    @rpath/libomp.dylib, excluded   anywhere, or nowhere        left out, as Python is
    @rpath/libextra.dylib, weak     nowhere                     left out

If the wheel has a twin of an outside library, or a library of a name that is found nowhere, that
one is taken. Any other need is unmet, and the repair is refused.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._facts.closure import Closure, Link, Need, Resolver, SearchEntry
from wheelyard._facts.code import Code
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.request import Request
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.loader import LOADER, RPATH, is_relative, is_searched
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.repair import opened
from wheelyard._systems.macos.repair.twins import are_twins
from wheelyard._systems.macos.tags import PART_OF_MACOS
from wheelyard._wheel.unpacked import PREFIX, UnpackedWheel

_IN_FRAMEWORK = re.compile(r"[^/]+\.framework/(Versions/[^/]+/)?[^/]+$")
_FALLBACK = Path("/usr/local/lib")  # What every program finds there is the user's to provide.


@dataclass(frozen=True)
class Graph:
    """What the wheel loads on one architecture, apart from the system's libraries."""

    arch: str
    closures: Sequence[Closure]
    links: dict[tuple[Binary, str], Link]  # What each name of each binary means.
    redirected: set[tuple[Binary, str]]  # The links that dyld would not make by itself.
    variable: set[tuple[Binary, str]]  # The links that mean another library in another process.
    opened: Sequence[Link]  # To the libraries for `dlopen` that no relative run path finds.
    left_out: dict[Need, Link | None]  # Each with where it was found, if it was.
    unmet: Sequence[Need]
    of_other_arch: dict[Need, MachO]  # What an unmet need found, and could not load.

    @property
    def binaries(self) -> list[MachO]:
        loaded = (binary for closure in self.closures for binary in closure.loaded)
        return cast(list[MachO], list(dict.fromkeys(loaded)))


class OutsideFiles:
    """Reads each file outside the wheel once, for all architectures."""

    def __init__(self) -> None:
        self._read: dict[Path, MachO | None] = {}

    def at(self, path: str) -> MachO | None:
        # Unlike pathlib's test, this does not raise where a folder is closed to us.
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        real = Path(path).resolve()  # To dyld, too, @loader_path is where the links lead.
        if real not in self._read:
            library = macho.read(real)
            self._read[real] = library and (self._earlier_copy(library) or library)
        return self._read[real]

    def _earlier_copy(self, library: MachO) -> MachO | None:
        """Return a twin that was read before. dyld loads one library of each install name."""
        for other in filter(None, self._read.values()):
            is_alike = (other.soname, other.arches) == (library.soname, library.arches)
            if is_alike and all(are_twins(other, library, arch) for arch in library.arches):
                return other
        return None


class MachOMachineResolver(Resolver):
    """The audit's resolver, which here also sees the libraries outside the wheel."""

    def __init__(
        self,
        tree: UnpackedWheel,
        own: Sequence[MachO],
        arch: str,
        request: Request,
        outside: OutsideFiles,
    ) -> None:
        self._own = [binary for binary in own if arch in binary.arches]
        self._of_other_arches = [binary for binary in own if arch not in binary.arches]
        super().__init__({each: tree.install_path(each.path) for each in self._own}, arch=arch)
        self._python = Code.of(tree, tree.files())
        self._external = ExternalLibs(tree, request)
        self._request = request
        self._outside = outside
        self._loader = LOADER.on(arch)
        self._seen: dict[str, Binary] = {}  # The first library that each name has meant.
        self._redirected: set[tuple[Binary, str]] = set()
        self._left_out: dict[Need, Link | None] = {}
        self._unmet: dict[Need, None] = {}
        self._warned: set[str] = set()

    def graph(self) -> Graph:
        closures = self.closures(self._own)
        by_dlopen = self._follow_dlopen(closures)
        links_by_name = _meanings(closures)
        unmet = [need for need in self._unmet if (need.binary, need.name) not in links_by_name]
        unfit = {need: library for need in unmet if (library := self._unfit_for(need))}
        return Graph(
            self.arch,
            closures,
            links_by_name,
            self._redirected,
            set(self._variable(closures, links_by_name)),
            by_dlopen,
            self._left_out,
            unmet,
            unfit,
        )

    def at(self, path: str, user: Binary) -> Binary | None:
        if path.startswith(f"{PREFIX}/"):
            return super().at(path, user)
        library = self._outside_at(path)
        if not library or self.arch not in library.arches:
            return None
        self.paths[library] = library.path.as_posix()
        return library if library.slice_for(self.arch).for_macos else None

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        if not (found and found.library in self._own):
            if not (found or self._external.has(need.name)) and _is_systems(need):
                return None
            found = self._on_machine(need, found, closure)
            if self._stays_out(need, found):
                self._left_out[need] = found
                return None
            if self._is_chosen_by_code(need, closure):
                return None
            found = self._prefer_own(need, found, closure)
            self._redirected.add((need.binary, need.name))
        if found:
            self._seen.setdefault(need.name, found.library)
        elif self._loader.may_be_absent(need.binary, need.name):
            self._left_out[need] = None
        else:
            self._unmet[need] = None
        return found

    def _follow_dlopen(self, closures: list[Closure]) -> list[Link]:
        """Return the links that ``dlopen`` makes, and add a closure for each one's library."""
        links: dict[tuple[Binary, str], Link] = {}
        examined: set[tuple[Binary, Binary | None]] = set()
        for closure in closures:  # The list grows as it is read.
            program = closure.start if closure.start.is_program else None
            for binary in closure.loaded:
                if (binary, program) in examined or "dlopen" not in binary.imports:
                    continue
                examined.add((binary, program))
                for link in self._opened_by(cast(MachO, binary), closure):
                    if (binary, link.name) not in links:
                        links[binary, link.name] = link
                        closures.append(self.load(link.library))
        return list(links.values())

    def _variable(
        self, closures: Sequence[Closure], chosen: Mapping[tuple[Binary, str], Link]
    ) -> Iterator[tuple[Binary, str]]:
        """Yield the needs whose library depends on who loads them, or on what code loads first."""
        for closure in closures:
            for link in closure.links:
                first = cast(MachO, chosen[link.binary, link.name].library)
                library = cast(MachO, link.library)
                is_same = library is first or are_twins(library, first, self.arch)
                need = Need(link.binary, link.name, ())
                if not (is_same or link.was_loaded) or self._is_chosen_by_code(need, closure):
                    yield link.binary, link.name

    def _outside_at(self, path: str) -> MachO | None:
        # In the pipeline, the current folder is no input of the build.
        is_allowed = Path(path).is_absolute() or self._request.tag is None
        is_on_disk = is_allowed and not path.startswith(("@", *PART_OF_MACOS))
        return self._outside.at(path) if is_on_disk else None

    def _on_machine(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Search this machine: ``DYLD_LIBRARY_PATH``, dyld's own find, then the given folders."""
        if found := self._in_folders(need, self._request.options.library_path) or found:
            return found
        # The audit does not count on this for a bare name, since an older dyld would not look.
        for entry in need.search if is_searched(need.name) else ():
            if library := self.at(f"{entry.folder}/{need.name.removeprefix(RPATH)}", need.binary):
                return Link(need.binary, need.name, library, entry)
        # Python may have loaded a library of this name, for another module.
        earlier = None if closure.start.is_program else self._seen.get(need.name)
        if earlier and not is_relative(need.name):
            return Link(need.binary, need.name, earlier, was_loaded=True)
        return self._in_folders(need, self._request.folders)

    def _in_folders(self, need: Need, folders: Iterable[Path]) -> Link | None:
        for path in _paths_in(folders, need):
            if library := self.at(path, need.binary):
                return Link(need.binary, need.name, library)
        return None

    def _stays_out(self, need: Need, found: Link | None) -> bool:
        if self._external.has(need.name):
            return True
        paths = [found.library.path] if found else list(map(Path, need.tried))
        if found and found.entry:  # As the run path spells it, which may be through a link.
            paths.append(Path(found.entry.folder, need.name.removeprefix(RPATH)))
        return any(map(self._external.has_path, paths))

    def _prefer_own(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Take the wheel's own copy of a library, where it only lies out of reach."""
        own = self._own_named(need)
        if not own or (found and found.library in self._own):
            return found
        if found:
            library = cast(MachO, found.library)
            if twins := [twin for twin in own if are_twins(twin, library, self.arch)]:
                return Link(need.binary, need.name, twins[0])
            if not (self._is_preloaded(need, closure) and own[0].soname == need.name):
                self._warn(
                    f"{need.binary.path.name} loads {library.path}, and not the wheel's own"
                    f" {need.file}, which differs and is not on its run paths"
                )
                return found
        elif self._are_several(own):
            own = [near for near in own if near.path.parent == need.binary.path.parent]
        return Link(need.binary, need.name, own[0]) if own else None

    def _own_named(self, need: Need) -> list[MachO]:
        """Return the wheel's libraries that answer to a name, the best first."""
        named = [
            binary
            for binary in self._own
            if need.file in (binary.path.name, posixpath.basename(binary.soname))
            and binary is not need.binary
        ]
        return sorted(
            named, key=lambda each: (each.soname != need.name, each.path.name != need.file)
        )

    def _are_several(self, libraries: Sequence[MachO]) -> bool:
        return not all(are_twins(libraries[0], other, self.arch) for other in libraries[1:])

    def _is_preloaded(self, need: Need, closure: Closure) -> bool:
        return not closure.start.is_program and self._python.preloads(need.file)

    def _is_chosen_by_code(self, need: Need, closure: Closure) -> bool:
        """Say whether Python code chooses among the wheel's libraries of one install name."""
        named = [binary for binary in self._own if binary.soname == need.name]
        return self._are_several(named) and self._is_preloaded(need, closure)

    def _opened_by(self, binary: MachO, closure: Closure) -> Iterator[Link]:
        """Find the libraries that ``dlopen`` gets from this machine. The wheel may have them."""
        linked = {link.library for link in closure.links}
        first: dict[str, Link] = {}
        for link, is_spelled in self._offered_to_dlopen(binary, closure):
            # A pattern fits each symbolic link to a library, and the wheel can hold one name.
            known = (other.library for other in first.values())
            is_loaded = link.library in linked and not self._python.quotes(link.name)
            if is_spelled or not (is_loaded or link.library in known):
                first.setdefault(link.name, link)
        for name, link in first.items():
            if link.library is binary or link.library in self._own or link.library.is_module:
                continue
            need = Need(binary, f"{RPATH}{name}", ())
            if self._stays_out(need, link):
                if link.entry:
                    self._left_out.setdefault(need, link)
            elif own := [each for each in self._own if self.paths[each].endswith(f"/{name}")]:
                if link.entry and not self._are_several(own):
                    yield Link(binary, name, own[0])
            elif not self._own_named(need):
                yield link

    def _offered_to_dlopen(self, binary: MachO, closure: Closure) -> Iterator[tuple[Link, bool]]:
        """Yield each library that a binary may open, and whether it spells the whole name."""
        names = opened.searched_names(binary)
        # `dlopen` tries the run paths of its caller, and then those of the program.
        owners = [binary, closure.start] if closure.start.is_program else [binary]
        places: list[tuple[str, SearchEntry | None, list[str]]] = []
        for owner in owners:
            search, _ = self._loader.search(owner, closure.start, [], self.paths)
            places += [(entry.folder, entry, names) for entry in search]
        if binary not in self._own:
            nearby = [*names, *opened.names_below(binary)]
            places.append((binary.path.parent.as_posix(), None, nearby))
        if self._request.tag is None:  # The pipeline's folders only serve the link.
            given = (folder for folder in self._request.search if folder != _FALLBACK)
            places += [(folder.as_posix(), None, names) for folder in given]
        for folder, entry, spelled in places:
            fitting = opened.fitting_names(binary, Path(folder), self._python) if entry else []
            for name in (*spelled, *fitting):
                if library := self.at(f"{folder}/{name}", binary):
                    yield Link(binary, name, library, entry), name in spelled

    def _unfit_for(self, need: Need) -> MachO | None:
        """Return a library that would meet a need, if it had this architecture."""
        paths = [*need.tried, *_paths_in(self._request.folders, need)]
        own = [binary for binary in self._of_other_arches if binary.path.name == need.file]
        found = [*own, *filter(None, map(self._outside_at, paths))]
        return next((library for library in found if self.arch not in library.arches), None)

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            console.warn(text)


def _is_systems(need: Need) -> bool:
    paths = LOADER.asked_of_system(need.name, need.tried)
    return any(path.startswith(PART_OF_MACOS) for path in paths)


def _paths_in(folders: Iterable[Path], need: Need) -> list[str]:
    """List the paths to try: all that follows ``@rpath``, the framework, and the bare file."""
    tails = [need.name.removeprefix(RPATH)] if need.name.startswith(RPATH) else []
    if in_framework := _IN_FRAMEWORK.search(need.name):
        tails.append(in_framework[0])
    return [(folder / tail).as_posix() for folder in folders for tail in (*tails, need.file)]


def _meanings(closures: Sequence[Closure]) -> dict[tuple[Binary, str], Link]:
    """Choose one library for each name of each binary, since a load command names only one."""
    links = [link for closure in closures for link in closure.links]
    chosen: dict[tuple[Binary, str], Link] = {}
    # What a search found counts before what merely was loaded already.
    for link in sorted(links, key=lambda link: link.was_loaded):
        chosen.setdefault((link.binary, link.name), link)
    return chosen
