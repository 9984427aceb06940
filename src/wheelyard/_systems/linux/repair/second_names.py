"""Gives a bundled library each further name that ``dlopen`` may ask for.

A wheel holds no symbolic links, and a copy would be a second instance with a state of its own. So
``libopt.so`` becomes an empty library that needs ``libopt.so.1``, which ``dlsym`` then searches.
"""

import collections
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Link, needs_of
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.toolchain.stubs import NO_EXECUTABLE_STACK


def add(
    resolver: ElfMachineResolver, tools: RepairTools
) -> tuple[ElfMachineResolver, dict[Elf, str]]:
    """Return a resolver that opens such libraries, and the name that each of them leads to."""
    made: dict[tuple[object, str], Elf] = {}
    leads_to = {}
    for library, first, name in _further_names(resolver):
        forwarder = resolver.adopt(_build(tools, library, first, name, len(made)))
        assert forwarder is not None
        made[library, name] = forwarder
        leads_to[forwarder] = first
        resolver = resolver.redirecting({(forwarder, first): library})

    def opened(link: Link) -> Link:
        if link.name in needs_of(link.binary):
            return link
        return replace(link, library=made.get((link.library, link.name), link.library))

    return resolver.opening(list(map(opened, resolver.opened))), leads_to


def _further_names(resolver: ElfMachineResolver) -> Iterator[tuple[Elf, str, str]]:
    """Yield a library, the name that its file gets, and another."""
    names = collections.defaultdict(set)
    for link in resolver.opened:
        # A library that is linked is loaded already, and answers to its soname.
        if link.name not in needs_of(link.binary):
            names[cast(Elf, link.library)].add(link.name)
    for library, asked in names.items():
        first = library.soname if library.soname in asked else min(asked)
        for name in sorted(asked - {first}):
            yield library, first, name


def _build(tools: RepairTools, library: Elf, first: str, name: str, number: int) -> Path:
    if not tools.has_compiler:
        raise WheelyardError(
            f"The wheel may open {library.path} as {first} and as {name}, and on this platform it"
            " can have only one name.",
            "open it by one name, such as its soname.",
        )
    folder = tools.scratch / f"second-name-{number}"
    folder.mkdir()
    (folder / "empty.s").write_text(f"{NO_EXECUTABLE_STACK}\n")
    arguments = ["-shared", "-nostdlib", "-s", "-Xlinker", f"-soname={name}"]
    tools.compile(f"making {name}", "gcc", *arguments, folder / "empty.s", "-o", folder / name)
    tools.patchelf(folder / name, "--add-needed", first)
    return folder / name
