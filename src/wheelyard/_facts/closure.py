"""Loads binaries on paper, as each system's loader would once the wheel is installed.

A binary's *closure* is all that loading it brings in. Take ``pkg/_m.so`` with the RPATH
``$ORIGIN/lib``. It needs liba.so and libm.so.6, and liba.so needs libb.so:

    asks       for          looks in                       result
    _m.so      liba.so      pkg/lib                        a ``Link``
    _m.so      libm.so.6    pkg/lib                        a ``Need``, in ``outside``
    liba.so    libb.so      pkg/lib, which it inherits     a ``Link``

Then ``loaded`` is _m.so, liba.so, libb.so. With a RUNPATH, liba.so would inherit nothing, and
libb.so would be in ``outside`` too. Each system's ``Loader`` has such rules.

This is the one resolver. The audit sees only the wheel; repair extends it with this machine.
"""

import collections
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wheelyard._binary.formats import Binary
from wheelyard._facts.code import Code
from wheelyard._facts.loader_rules import SearchEntry as SearchEntry
from wheelyard._facts.loader_rules import loader_of
from wheelyard._facts.loader_rules import normalized as normalized
from wheelyard._wheel.unpacked import SITE as SITE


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

    ``outside`` holds the needs that were not met. ``cpu_folders`` are the subfolders of
    libraries that the imagined CPU can use, the best first. ``arch`` is that CPU's, if it is known.
    """

    start: Binary
    loaded: list[Binary] = field(default_factory=list)
    outside: list[Need] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    cpu_folders: tuple[str, ...] = ()
    arch: str = ""


class Resolver:
    """Finds libraries among ``paths``, which maps each binary to where it is installed.

    ``code`` is the Python code, which may bring a library within reach before it is needed.
    ``arch`` says which code counts, in a file that has several architectures.
    """

    def __init__(
        self, paths: Mapping[Binary, str], code: Code | None = None, arch: str = ""
    ) -> None:
        self.arch = arch
        self.paths = {binary: normalized(path) for binary, path in paths.items()}
        self._code = code
        self._preloaded: dict[str, bool] = {}
        self._by_path = {_key(binary, path): binary for binary, path in self.paths.items()}
        # Few wheels have variants for newer CPUs, and looking for them takes several passes.
        self.may_have_cpu_variants = any(
            loader_of(binary).is_cpu_variant(path) for binary, path in paths.items()
        )
        self._by_name: dict[str, Binary] = {}
        for binary in paths:
            self._by_name[_key(binary, binary.soname)] = binary
            self._by_name[_key(binary, binary.path.name)] = binary

    def closures(self, binaries: Sequence[Binary]) -> list[Closure]:
        """Start from each module and program, then from each library that none of those reaches."""
        linked = {posixpath.basename(name) for binary in binaries for name in self.needs(binary)}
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

    def load(self, start: Binary, cpu_folders: tuple[str, ...] = ()) -> Closure:
        """Load one binary, and what it needs, in the loader's order."""
        loader = loader_of(start, self.arch)
        closure = Closure(start, [start], cpu_folders=cpu_folders, arch=self.arch)
        by_name = dict.fromkeys(loader.answers_to(start, start.soname), start)
        pending = collections.deque[tuple[Binary, list[SearchEntry]]]([(start, [])])
        done = set()
        while pending:
            binary, inherited = pending.popleft()
            if binary in done:
                continue
            done.add(binary)
            search, passed_on = loader.search(binary, start, inherited, self.paths)
            links = list(self._load_needs(binary, search, by_name, closure))
            closure.links += links
            following = [(link.library, passed_on) for link in links]
            if loader.is_depth_first:
                pending.extendleft(reversed(following))
            else:
                pending.extend(following)
        return closure

    def _load_needs(
        self,
        binary: Binary,
        search: Sequence[SearchEntry],
        by_name: dict[str, Binary],
        closure: Closure,
    ) -> Iterator[Link]:
        """Add one binary's own libraries to the closure, and to those that are loaded by name."""
        loader = loader_of(binary, self.arch)
        for name in self.needs(binary):
            if name in by_name:
                yield Link(binary, name, by_name[name], was_loaded=True)
                continue
            candidates = self._candidates(binary, name, search, closure)
            need = Need(binary, name, tuple(path for path, _ in candidates), tuple(search))
            link = self.settle(need, self._first(need, candidates), closure)
            if link is None:
                if not loader.may_be_absent(binary, name):
                    closure.outside.append(need)
                continue
            for known_as in loader.answers_to(link.library, name):
                by_name.setdefault(known_as, link.library)
            if link.library not in closure.loaded:
                wins = loader.goes_before(binary, name)
                position = closure.loaded.index(binary) if wins else len(closure.loaded)
                closure.loaded.insert(position, link.library)
            yield link

    def needs(self, binary: Binary) -> tuple[str, ...]:
        """Return the names of the libraries that count as loaded for a binary."""
        return loader_of(binary, self.arch).needs(binary)

    def at(self, path: str, user: Binary) -> Binary | None:
        """Return the library at a path, if ``user`` could load it."""
        library = self._by_path.get(_key(user, path))
        if library and loader_of(library).passes_over(library, user):
            return None
        return library

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        """Choose a need's library, given what its search path leads to. Each repair overrides it.

        Here, a library out of reach still counts if the wheel's Python code brings it in first.
        """
        start = closure.start
        if found or start.is_program or self._code is None or need.name not in self._by_name:
            return found
        loader = loader_of(start)
        if library := loader.found_later(need.name, need.binary, start, self.paths, self._code):
            return Link(need.binary, need.name, library)
        if need.name not in self._preloaded:
            self._preloaded[need.name] = loader.is_preloaded(need.name, self._code)
        if self._preloaded[need.name]:
            return Link(need.binary, need.name, self._by_name[need.name], was_loaded=True)
        return None

    def _on_each_cpu(self, start: Binary) -> Iterator[Closure]:
        """Load it on the oldest CPU, and on each newer one where that brings other files."""
        previous = self.load(start)
        yield previous
        if not self.may_have_cpu_variants:
            return
        for cpu_folders in loader_of(start).cpu_levels(start):
            closure = self.load(start, cpu_folders)
            if closure.loaded != previous.loaded:
                yield closure
                previous = closure

    def _candidates(
        self, binary: Binary, name: str, search: Sequence[SearchEntry], closure: Closure
    ) -> list[tuple[str, SearchEntry | None]]:
        loader = loader_of(binary)
        if fixed := loader.fixed_path(name, binary, closure.start, self.paths):
            return [(fixed, None)]
        candidates: list[tuple[str, SearchEntry | None]] = []
        for entry in search:
            for path in loader.in_folder(entry.folder, name, closure.cpu_folders):
                candidates.append((normalized(path), entry))
        return candidates

    def _first(
        self, need: Need, candidates: Iterable[tuple[str, SearchEntry | None]]
    ) -> Link | None:
        for path, entry in candidates:
            if loader_of(need.binary).is_systems(path):
                break
            if library := self.at(path, need.binary):
                return Link(need.binary, need.name, library, entry)
        return None


def closures(paths: Mapping[Binary, str], code: Code, arches: Iterable[str]) -> list[Closure]:
    """Return the closures of a wheel's binaries on each architecture, given where they are."""
    result = []
    for arch in arches:
        loadable = {binary: path for binary, path in paths.items() if arch in binary.arches}
        result += Resolver(loadable, code, arch).closures(list(loadable))
    return result


def needs_of(binary: Binary) -> tuple[str, ...]:
    """Return the names of all libraries that are loaded for a binary."""
    return loader_of(binary).needs(binary)


def _key(binary: Binary, path: str) -> str:
    return loader_of(binary).key(path)
