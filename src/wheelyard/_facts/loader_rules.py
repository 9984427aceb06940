"""The slot for the rules by which a system's loader finds libraries. ``closure`` applies them."""

from __future__ import annotations

import abc
import functools
import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wheelyard._systems import protocol
from wheelyard._wheel.unpacked import SITE

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.code import Code

    # Where each binary is installed.
    Paths = Mapping[Binary, str]

_ANY_SITE = re.compile(r"^/prefix/lib(64)?/python3[\d.]*t?/site-packages\b")


@dataclass(frozen=True)
class SearchEntry:
    """One folder of ``owner``'s RPATH or RUNPATH, as written and as expanded."""

    owner: Binary
    text: str
    folder: str


class Loader(abc.ABC):
    """What one system's loader does. The defaults are those that most have in common."""

    libpython: re.Pattern[str]  # The names of a shared Python.
    program_libraries = "lib"  # The folder of a prefix in which its programs find libraries.
    how_to_reach = "give this file a relative RPATH to it"  # For a library out of reach.
    needs_run_bit = True  # Whether a program starts only if its mode says that it may.
    # Whether all below a binary's first library is loaded before what its second one needs.
    is_depth_first = False

    def on(self, arch: str) -> Loader:
        """Return the loader for one architecture, if a file may have code for several."""
        return self

    @abc.abstractmethod
    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        """Return the entries that are searched for a binary's needs, and those they inherit."""

    def fixed_path(self, name: str, binary: Binary, start: Binary, paths: Paths) -> str | None:
        """Return the path that a needed name stands for, or ``None`` if it is searched for."""
        return normalized(name) if "/" in name else None

    def in_folder(self, folder: str, name: str, cpu_folders: Sequence[str]) -> list[str]:
        """Return the paths that are tried for a library in one folder of a search path."""
        return [f"{folder}/{name}"]

    def key(self, path: str) -> str:
        """Return what two spellings of one file's path have in common."""
        return path

    def needs(self, binary: Binary) -> tuple[str, ...]:
        """Return the names of all libraries that are loaded for a binary."""
        return binary.needed

    def may_be_absent(self, binary: Binary, name: str) -> bool:
        """Say whether a binary loads without one of those."""
        return False

    def answers_to(self, library: Binary, asked: str) -> list[str]:
        """Return the needs that a loaded library meets with no search, once ``asked`` found it."""
        return [asked, library.soname]

    def is_systems(self, path: str) -> bool:
        """Say whether a search ends at this path, since every system has a library there."""
        return False

    def goes_before(self, binary: Binary, name: str) -> bool:
        """Say whether that library's definitions win over the binary's own."""
        return False

    def passes_over(self, library: Binary, user: Binary) -> bool:
        """Say whether the search goes on past a file of the right name."""
        return False

    def is_cpu_variant(self, path: str) -> bool:
        """Say whether only newer CPUs get the library at this path."""
        return False

    def cpu_levels(self, start: Binary) -> list[tuple[str, ...]]:
        """For each CPU past the oldest, return the subfolders that it searches, best first."""
        return []

    def is_portable(self, entry: str) -> bool:
        """Say whether an entry of a search path means the same on every user's machine."""
        return False

    def asked_of_system(self, name: str, tried: Sequence[str]) -> list[str]:
        """Return the names under which the system itself may meet a need."""
        return [name]

    def found_later(
        self, name: str, binary: Binary, start: Binary, paths: Paths, code: Code
    ) -> Binary | None:
        """Return the library that is in reach by then, although no search path leads to it."""
        return None

    def is_preloaded(self, library: str, code: Code) -> bool:
        """Say whether Python code may make a library loadable before anything needs it."""
        return code.has("ctypes", library.partition(".")[0] + ".")

    def pythons_own(self, abis: Collection[str]) -> set[str]:
        """Return the shared Pythons that every Python of these ABI tags comes with."""
        return set()

    def is_compiler_runtime(self, library: str) -> bool:
        """Say whether it is a runtime that most machines have, and that a wheel still bundles."""
        return False

    def is_whole_llvm(self, library: str) -> bool:
        """Say whether it is a shared LLVM or MLIR that repair can cut down."""
        return False


def loader_of(binary: Binary, arch: str = "") -> Loader:
    return _loader(binary.system, arch)


@functools.cache
def _loader(system: str, arch: str) -> Loader:
    return protocol.named(system).loader.on(arch)


@functools.cache
def normalized(path: str) -> str:
    """Spell a path in one way, whichever Python's ``site-packages`` it names."""
    return _ANY_SITE.sub(SITE, posixpath.normpath(path))


def without_dots(path: str) -> str:
    """Normalise a path. After a symbolic link, ``..`` leads to the parent of the link's target."""
    plain = posixpath.normpath(path)
    if ".." not in path or not posixpath.isabs(path):
        return plain
    real = os.path.realpath(path)
    return plain if real == os.path.realpath(plain) else real
