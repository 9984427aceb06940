"""Loads binaries on paper, as each system's loader would once the wheel is installed.

This is the one resolver. The audit sees only the wheel; repair extends it with this machine.
"""

import functools
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wheelyard._binary.formats import Binary
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.macos.macho import MachO
from wheelyard._wheel.unpacked import SITE as SITE

_ORIGIN = re.compile(r"^(\$ORIGIN\b|\$\{ORIGIN\}|@loader_path\b)")
_ANY_SITE = re.compile(r"^/prefix/lib(64)?/python3[\d.]*t?/site-packages\b")


@dataclass(frozen=True)
class SearchEntry:
    """One folder of ``owner``'s RPATH or RUNPATH, as written and as expanded."""

    owner: Binary
    text: str
    folder: str


@dataclass(frozen=True)
class Need:
    """A library that ``binary`` asks for, and the paths at which the loader looked."""

    binary: Binary
    name: str
    tried: tuple[str, ...] = field(compare=False)
    search: tuple[SearchEntry, ...] = field(default=(), compare=False)

    @property
    def file(self) -> str:
        return posixpath.basename(self.name)


@dataclass(frozen=True)
class Link:
    """A need that was met. ``entry`` is the search path's entry that led to the library."""

    binary: Binary
    name: str
    library: Binary
    entry: SearchEntry | None = None
    was_loaded: bool = False  # A library of that name was in the process already.


@dataclass
class Closure:
    """All that loading ``start`` brings in, in the order in which symbols are looked up.

    ``outside`` holds the needs that were not met. ``hwcaps`` are the ``glibc-hwcaps`` folders
    that the imagined CPU can use, the best first.
    """

    start: Binary
    loaded: list[Binary] = field(default_factory=list)
    outside: list[Need] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    hwcaps: tuple[str, ...] = ()


class Resolver:
    """Finds libraries among ``paths``, which maps each binary to where it is installed.

    ``preloaded`` says whether Python code brings a library within reach before it is needed.
    """

    def __init__(
        self, paths: Mapping[Binary, str], preloaded: Callable[[str], bool] = lambda _: False
    ) -> None:
        self.paths = {binary: normalized(path) for binary, path in paths.items()}
        self._preloaded = preloaded
        self._by_path = {_key(binary, path): binary for binary, path in self.paths.items()}
        # Few wheels have variants for newer CPUs, and looking for them takes several passes.
        self.may_have_hwcaps = any(loader.HWCAPS_FOLDER in path for path in paths.values())
        self._by_name: dict[str, Binary] = {}
        for binary in paths:
            self._by_name[_key(binary, binary.soname)] = binary
            self._by_name[_key(binary, binary.path.name)] = binary

    def closures(self, binaries: Sequence[Binary]) -> list[Closure]:
        """Start from each module and program, then from each library that none of those reaches."""
        linked = {posixpath.basename(name) for binary in binaries for name in needs_of(binary)}
        entry_points = [binary for binary in binaries if binary.is_program or binary.is_module]
        plugins = [binary for binary in binaries if _key(binary, binary.path.name) not in linked]
        result: list[Closure] = []
        for start in dict.fromkeys([*entry_points, *plugins]):
            result += self._on_each_cpu(start)
        reached = {binary for closure in result for binary in closure.loaded}
        for start in binaries:
            if start not in reached:
                result += self._on_each_cpu(start)
        return result

    def load(self, start: Binary, hwcaps: tuple[str, ...] = ()) -> Closure:
        """Load one binary, and what it needs, breadth first."""
        closure = Closure(start, [start], hwcaps=hwcaps)
        by_name = {start.soname: start}
        queue: list[tuple[Binary, list[SearchEntry]]] = [(start, [])]
        for binary, inherited in queue:  # The list grows as it is read.
            search, passed_on = self._search(binary, start, inherited)
            for name in needs_of(binary):
                if name in by_name:
                    closure.links.append(Link(binary, name, by_name[name], was_loaded=True))
                    continue
                candidates = self._candidates(binary, name, search, closure)
                need = Need(binary, name, tuple(path for path, _ in candidates), tuple(search))
                link = self.settle(need, self._first(need, candidates), closure)
                if link is None:
                    if not (isinstance(binary, Elf) and name in binary.auxiliaries):
                        closure.outside.append(need)
                    continue
                closure.links.append(link)
                by_name[name] = library = link.library
                by_name.setdefault(library.soname, library)
                if library not in closure.loaded:
                    # A filtee's definitions win over its filter's, so it goes in before that.
                    is_filtee = isinstance(binary, Elf) and name in binary.filtees
                    position = closure.loaded.index(binary) if is_filtee else len(closure.loaded)
                    closure.loaded.insert(position, library)
                    queue.append((library, passed_on))
        return closure

    def at(self, path: str, user: Binary) -> Binary | None:
        """Return the library at a path, if ``user`` could load it."""
        library = self._by_path.get(_key(user, path))
        if isinstance(library, Elf) and library.arches != user.arches:
            return None  # The loader passes over it.
        return library

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Have the last word on a need, given what its search path leads to."""
        if found or closure.start.is_program:
            return found
        if need.name in self._by_name and self._preloaded(need.name):
            return Link(need.binary, need.name, self._by_name[need.name], was_loaded=True)
        return None

    def _on_each_cpu(self, start: Binary) -> Iterator[Closure]:
        """Load it on the oldest CPU, and on each newer one where that brings other files."""
        previous = self.load(start)
        yield previous
        if not (self.may_have_hwcaps and isinstance(start, Elf)):
            return
        for hwcaps in loader.hwcaps(start.arch):
            closure = self.load(start, hwcaps)
            if closure.loaded != previous.loaded:
                yield closure
                previous = closure

    def _first(
        self, need: Need, candidates: Iterable[tuple[str, SearchEntry | None]]
    ) -> Link | None:
        for path, entry in candidates:
            if library := self.at(path, need.binary):
                return Link(need.binary, need.name, library, entry)
        return None

    def _search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry]
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        """Return the entries that are searched for a binary's needs, and those they inherit."""
        if not isinstance(binary, Elf | MachO):  # Windows looks beside the file that it started.
            return [SearchEntry(start, "", posixpath.dirname(self.paths[start]))], []
        texts = binary.search_path if isinstance(binary, Elf) else binary.rpath
        own = [SearchEntry(binary, text, self._expanded(text, binary, start)) for text in texts]
        # To glibc, a RUNPATH serves its own binary alone. musl takes it for an RPATH.
        if isinstance(binary, Elf) and binary.runpath and binary.libc != "musl":
            return own, inherited
        return [*own, *inherited], [*own, *inherited]

    def _candidates(
        self, binary: Binary, name: str, search: Sequence[SearchEntry], closure: Closure
    ) -> list[tuple[str, SearchEntry | None]]:
        is_path = "/" in name or binary.system == "macos"
        if is_path and not name.startswith("@rpath/"):
            return [(self._expanded(name, binary, closure.start), None)]
        file = name.removeprefix("@rpath/")
        candidates: list[tuple[str, SearchEntry | None]] = []
        for entry in search:
            for path in loader.candidates(entry.folder, file, closure.hwcaps):
                candidates.append((normalized(path), entry))
        return candidates

    def _expanded(self, text: str, binary: Binary, start: Binary) -> str:
        text = _ORIGIN.sub(lambda _: posixpath.dirname(self.paths[binary]), text)
        if start.is_program:  # For a module, the program is Python, which is nowhere near.
            text = text.replace("@executable_path", posixpath.dirname(self.paths[start]))
        return normalized(loader.without_dots(text))


def closures(paths: Mapping[Binary, str], preloaded: Callable[[str], bool]) -> list[Closure]:
    """Return the closures of a wheel's binaries, given where each is installed."""
    return Resolver(paths, preloaded).closures(list(paths))


def needs_of(binary: Binary) -> tuple[str, ...]:
    """Return the names of all libraries that are loaded for a binary."""
    return (*binary.needed, *binary.filtees) if isinstance(binary, Elf) else tuple(binary.needed)


@functools.cache
def normalized(path: str) -> str:
    """Spell a path in one way, whichever Python's ``site-packages`` it names."""
    return _ANY_SITE.sub(SITE, posixpath.normpath(path))


def _key(binary: Binary, path: str) -> str:
    return path.lower() if binary.system == "windows" else path
