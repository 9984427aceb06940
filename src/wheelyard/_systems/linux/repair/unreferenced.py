"""Finds what a shared LLVM does by itself, and a link from its archives would leave out.

A linker takes only what something refers to. Nothing refers to these:

- A constructor in a component that is used, such as the one that registers ``-regalloc=pbqp``.
- A function that LLVM looks up by name, as ORC does ``llvm_orc_registerJITLoaderGDBAllocAction``.
- A component that plugs itself into another. LLVMExecutionEngine calls through an empty pointer,
  ``MCJITCtor``, and LLVMMCJIT has a constructor that fills it in. Such a pointer is a *hook*. If
  the linked library still has it, the components whose constructors name it come in too.
"""

import functools
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._binary.malformed import mapped
from wheelyard._facts import lookups
from wheelyard._llvm import backends
from wheelyard._systems.linux.binary import elf_objects
from wheelyard._systems.linux.binary.elf import Elf


class Unreferenced:
    """For the ``shared`` libraries, which were linked from some of ``archives``."""

    def __init__(self, shared: Sequence[Elf], archives: Sequence[Path]) -> None:
        # MLIR allows itself no constructors, and looks up only the names of its users' code.
        self._shared = [library for library in shared if library.soname.startswith("libLLVM")]
        self._archives = archives

    def read_lookups(self) -> None:
        """Do the slow part of ``looked_up_in`` now, as while the linker runs."""
        _ = self._looked_up

    def read_hooks(self) -> None:
        """Do the slow part of ``plugged_into`` now."""
        _ = self._hooks_by_archive

    def looked_up_in(self, used: Collection[Path]) -> set[str]:
        """Return the names that LLVM looks up, and that these archives define."""
        found: set[str] = set()
        for archive in self._self_registering:
            if archive in used:
                found |= static_archive.defined_among(archive, self._looked_up)
        return found

    def plugged_into(self, link_map: Path, used: Collection[Path]) -> list[Path]:
        """Return the unused archives that fill a hook which a link has kept."""
        unused = {key: hooks for key, hooks in self._hooks_by_archive.items() if key not in used}
        if not unused:
            return []
        with mapped(link_map) as listing:
            return [
                archive
                for archive, hooks in unused.items()
                if any(listing.find(f" {hook}\n".encode()) >= 0 for hook in hooks)
            ]

    @functools.cached_property
    def _looked_up(self) -> set[str]:
        return {name for each in self._shared for name in lookups.spelled_by(each, each.exports)}

    @functools.cached_property
    def _hooks_by_archive(self) -> dict[Path, set[str]]:
        pointers = {name for library in self._shared for name in library.empty_pointers()}
        # An AnalysisKey is there only to have an address.
        hooks = {name for name in pointers if "Key" not in name}
        named: dict[Path, set[str]] = {}
        for archive in self._self_registering if hooks else ():
            named[archive] = set()
            for member in elf_objects.constructors(archive):
                named[archive] |= hooks.intersection(elf_objects.symbol_names(member))
            # What a component's own constructors set is a plain variable, as OptimizationLevel::O2.
            hooks -= static_archive.defined_among(archive, named[archive])
        return {archive: names & hooks for archive, names in named.items() if names & hooks}

    @functools.cached_property
    def _self_registering(self) -> list[Path]:
        """LLVM's archives but the backends', which wait for an ``LLVMInitialize...`` call."""
        of_backends = tuple(
            f"libLLVM{backend}" for backend in backends.in_archives(self._archives[0].parent)
        )
        return [
            archive
            for archive in self._archives
            if archive.name.startswith("libLLVM") and not archive.name.startswith(of_backends)
        ]


def constructors(archives: Iterable[Path], scratch: Path) -> list[str]:
    """Extract the members that have constructors. Return their names in ``scratch``."""
    objects = []
    for archive in sorted(archives):
        for number, member in enumerate(elf_objects.constructors(archive)):
            objects.append(f"{archive.stem}-{number}.o")
            (scratch / objects[-1]).write_bytes(member)
    return objects
