"""Loads a wheel's binaries on paper, as each system's loader would once it is installed."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from wheelyard._binary.elf import Elf
from wheelyard._binary.formats import Binary
from wheelyard._binary.macho import MachO

SITE = "/prefix/lib/python3/site-packages"
_ORIGIN = re.compile(r"^(\$ORIGIN\b|\$\{ORIGIN\}|@loader_path\b)")


@dataclass
class Closure:
    """All that loading ``start`` brings in. ``outside`` holds the needs that leave the wheel."""

    start: Binary
    loaded: list[Binary] = field(default_factory=list)
    outside: list["Need"] = field(default_factory=list)


@dataclass(frozen=True)
class Need:
    """A library that ``binary`` asks for, and the paths at which the loader looked."""

    binary: Binary
    name: str
    tried: tuple[str, ...] = field(compare=False)

    @property
    def file(self) -> str:
        return posixpath.basename(self.name)


def closures(places: Mapping[Binary, str], preloaded: Callable[[str], bool]) -> list[Closure]:
    """Start from each module and program, then from each library that none of those reaches.

    ``preloaded`` says whether Python code brings a library within reach before it is needed.
    """
    at = {_key(binary, place): binary for binary, place in places.items()}
    by_name = {_key(one, name): one for one in places for name in (one.soname, one.path.name)}
    linked = {posixpath.basename(name) for binary in places for name in binary.needed}

    def load(start: Binary) -> Closure:
        closure, known = Closure(start, [start]), {start.soname}
        queue: list[tuple[Binary, list[str]]] = [(start, [])]
        for binary, inherited in queue:
            search, passed_on = _search(binary, places[binary], places[start], inherited)
            for name in (name for name in binary.needed if name not in known):
                tried = _candidates(binary, name, search, places[binary], places[start])
                found = next(filter(None, (at.get(_key(binary, path)) for path in tried)), None)
                if not (found or start.is_program) and name in by_name and preloaded(name):
                    found = by_name[name]
                if found is None:
                    closure.outside.append(Need(binary, name, tuple(tried)))
                elif found not in closure.loaded:
                    known |= {name, found.soname}
                    closure.loaded.append(found)
                    queue.append((found, passed_on))
        return closure

    def is_root(binary: Binary) -> bool:
        return binary.is_program or binary.is_module or _key(binary, binary.path.name) not in linked

    result = [load(binary) for binary in places if is_root(binary)]
    reached = {binary for closure in result for binary in closure.loaded}
    return [*result, *(load(binary) for binary in places if binary not in reached)]


def _key(binary: Binary, path: str) -> str:
    return path.lower() if binary.system == "windows" else path


def _search(
    binary: Binary, place: str, program: str, inherited: list[str]
) -> tuple[list[str], list[str]]:
    """Return the folders that are searched for a binary's needs, and those that they inherit."""
    if isinstance(binary, Elf) and binary.runpath:
        return [_expanded(entry, place, program) for entry in binary.runpath], inherited
    if isinstance(binary, Elf | MachO):
        folders = [*(_expanded(entry, place, program) for entry in binary.rpath), *inherited]
        return folders, folders
    return [posixpath.dirname(program)], []


def _candidates(
    binary: Binary, name: str, search: Sequence[str], place: str, program: str
) -> list[str]:
    if name.startswith("@rpath/") or not ("/" in name or binary.system == "macos"):
        paths = [f"{folder}/{name.removeprefix('@rpath/')}" for folder in search]
    else:
        paths = [_expanded(name, place, program)]
    return [posixpath.normpath(path) for path in paths]


def _expanded(entry: str, place: str, program: str) -> str:
    entry = _ORIGIN.sub(lambda _: posixpath.dirname(place), entry)
    # For a module, the program is Python, which is nowhere near.
    is_module = program.endswith((".so", ".dylib"))
    return entry if is_module else entry.replace("@executable_path", posixpath.dirname(program))
