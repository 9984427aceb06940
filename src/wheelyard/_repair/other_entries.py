"""The RPATH entries that serve no library of the wheel's links: ``dlopen``, and what stays out."""

import collections
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary import loader
from wheelyard._binary.elf import Elf
from wheelyard._repair.dependencies import DependencyGraph, MachineResolver, are_twins
from wheelyard._repair.external_libs import is_never_bundled
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.request import Request, matcher
from wheelyard._util import console
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass
class OtherEntries:
    """What one binary's RPATH has to go on offering."""

    siblings: list[Path] = field(default_factory=list)  # Folders of other wheels.
    kept: set[str] = field(default_factory=set)  # Absolute entries that users' machines have too.
    # For each absolute entry, the wheel's libraries that `dlopen` found there as they were built.
    plugins: dict[str, list[Elf]] = field(default_factory=dict)


def find(
    tree: UnpackedWheel,
    request: Request,
    resolver: MachineResolver,
    graph: DependencyGraph,
    mentions: Mentions,
) -> dict[object, OtherEntries]:
    """Return them for each binary."""
    found: dict[object, OtherEntries] = collections.defaultdict(OtherEntries)
    for binary in graph.binaries:
        found[binary].siblings += resolver.external.folders(binary.needed)
    _for_what_stays_out(tree, request, resolver, graph, found)
    any_opens = any("dlopen" in binary.imports for binary in graph.binaries)
    for binary in graph.binaries:
        # An RPATH also serves the `dlopen` of whatever its binary loads.
        if "dlopen" in binary.imports or (any_opens and not binary.runpath):
            for entry in (entry for entry in binary.search_path if entry.startswith("/")):
                found[binary].plugins[entry] = _plugins(binary, entry, resolver, graph, mentions)
    return found


def _for_what_stays_out(
    tree: UnpackedWheel,
    request: Request,
    resolver: MachineResolver,
    graph: DependencyGraph,
    found: dict[object, OtherEntries],
) -> None:
    programs = (closure for closure in graph.closures if closure.start.is_program)
    under_programs = {need for closure in programs for need in closure.outside}
    is_lazy = matcher(request.settings.lazy)
    for need, link in resolver.left_out.items():
        if link is None or is_lazy(need.name):
            continue
        _, is_installed, member = resolver.paths[link.library].rpartition("/site-packages/")
        if loader.LIBPYTHON.fullmatch(need.file):
            is_users = need in under_programs
        elif is_installed:
            found[need.binary].siblings.append((tree.folder / member).parent)
            continue
        else:
            is_users = not (is_never_bundled(need.file) or resolver.external.provider(need.file))
        # The pipeline's folders are in its cache, which no user has.
        if is_users and request.tag is None and link.entry and link.entry.text.startswith("/"):
            found[link.entry.owner].kept.add(link.entry.text)
            console.warn(
                f"{link.entry.owner.path.name} keeps {link.entry.text} on its RPATH, to find"
                f" {need.file}"
            )


def _plugins(
    binary: Elf, entry: str, resolver: MachineResolver, graph: DependencyGraph, mentions: Mentions
) -> list[Elf]:
    plugins = []
    for own in (own for own in graph.binaries if own in graph.own and not own.is_program):
        built = resolver.at(f"{entry}/{own.path.name}", binary)
        if built and are_twins(own, built) and mentions.may_name(own.path.name):
            plugins.append(own)
    known = {link.name for link in graph.links} | {own.path.name for own in graph.own}
    for name in sorted(mentions.opened_libraries - known) if binary in graph.own else ():
        if not resolver.external.has(name) and resolver.at(f"{entry}/{name}", binary):
            console.warn(
                f"{binary.path.name} may open {entry}/{name} with dlopen, which no repair can"
                " bundle; put it into the wheel if users lack it"
            )
    return plugins
