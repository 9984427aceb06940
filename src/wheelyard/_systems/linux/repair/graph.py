"""Which binary loads which, over a whole wheel and the libraries that it will bundle."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from wheelyard._facts.closure import Closure, Link
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.mentions import library_paths


class DependencyGraph:
    """The closures of a wheel's binaries, apart from the system's libraries."""

    def __init__(
        self, own: Sequence[Elf], closures: Sequence[Closure], opened: Sequence[Link] = ()
    ) -> None:
        """``opened`` are links that ``dlopen`` makes. Each one's library starts a closure."""
        self.own = own
        self.closures = closures
        self.binaries = list(dict.fromkeys(elf_files(closures)))
        self.outside = [binary for binary in self.binaries if binary not in own]
        self.opened = [link for link in opened if link.binary in self.binaries]
        needed = [link for closure in closures for link in closure.links]
        self.links = list(dict.fromkeys([*needed, *self.opened]))

    def libraries_of(self, binary: Elf) -> Mapping[str, Elf]:
        """Map each name that a binary needs to the library that it first meant."""
        links = (link for link in reversed(self.links) if link.binary is binary)
        return {link.name: cast(Elf, link.library) for link in links}

    def users_of(self, library: Elf) -> list[Elf]:
        users = (cast(Elf, link.binary) for link in self.links if link.library is library)
        return list(dict.fromkeys(users))

    def serving_dlopen(self) -> list[Elf]:
        """Return the binaries whose search path a call of ``dlopen`` goes by."""
        callers = [
            binary
            for binary in self.binaries
            if "dlopen" in binary.imports and (binary in self.own or library_paths(binary))
        ]
        # A shared LLVM makes the call for whoever uses its DynamicLibrary.
        through_llvm = [
            binary
            for binary in self.binaries
            if binary in self.own and not binary.runpath
            if any("DynamicLibrary" in name for name in binary.imports)
        ]
        # An RPATH, unlike a RUNPATH, also serves whatever its binary loads.
        return [
            user
            for user in self.with_all_users(dict.fromkeys([*callers, *through_llvm]))
            if user in callers or not user.runpath
        ]

    def with_all_users(self, libraries: Iterable[Elf]) -> list[Elf]:
        """Return these libraries, and every binary that loads one of them."""
        found = list(libraries)
        for library in found:
            found += [user for user in self.users_of(library) if user not in found]
        return found


def elf_files(closures: Iterable[Closure]) -> list[Elf]:
    """Return what these closures load."""
    return [cast(Elf, binary) for closure in closures for binary in closure.loaded]
