"""Which binary loads which, over a whole wheel and the libraries that it will bundle."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from wheelyard._facts.closure import Closure, Link
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.mentions import library_paths


class DependencyGraph:
    """The closures of a wheel's binaries, without the system's libraries.

    ``own`` are the raw wheel's binaries, and ``outside`` those to bundle. ``binaries`` are all that
    ship, so they lack a copy that the repair drops.
    """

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
        callers = list(filter(self._calls_dlopen, self.binaries))
        through_llvm = list(filter(self._opens_through_llvm, self.binaries))
        # An RPATH, unlike a RUNPATH, also serves whatever its binary loads.
        users = self._with_all_users([*callers, *through_llvm])
        return [user for user in users if user in callers or not user.runpath]

    def _calls_dlopen(self, binary: Elf) -> bool:
        """An outside library counts only if it also holds some library's name."""
        return "dlopen" in binary.imports and (binary in self.own or bool(library_paths(binary)))

    def _opens_through_llvm(self, binary: Elf) -> bool:
        """A shared LLVM makes the call for whoever uses its ``DynamicLibrary``."""
        if binary not in self.own or binary.runpath:
            return False
        return any("DynamicLibrary" in name for name in binary.imports)

    def _with_all_users(self, libraries: Iterable[Elf]) -> list[Elf]:
        """Return these libraries, and every binary that loads one of them."""
        found = list(dict.fromkeys(libraries))
        for library in found:  # The list grows as it is read.
            found += [user for user in self.users_of(library) if user not in found]
        return found


def elf_files(closures: Iterable[Closure]) -> list[Elf]:
    """Return what these closures load."""
    return [cast(Elf, binary) for closure in closures for binary in closure.loaded]
