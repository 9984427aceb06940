"""Unlinks those of MLIR's runtime libraries that a wheel never calls, and could not ship.

A project that links all of ``MLIR_ALL_LIBS`` gets them too. A prebuilt's may be too new for the
tag, and has no static archive to be linked anew from.
"""

import re

from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._repair.dependencies import DependencyGraph
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.tools import Tools
from wheelyard._util import console

_RUNTIME = re.compile(r"libmlir_\w+\.so[.\w]*")


def unlink_unused(
    graph: DependencyGraph, policy: Policy, mentions: Mentions, tools: Tools
) -> list[tuple[Elf, str]]:
    """Edit the wheel's binaries in place. Return each, with the name that it no longer needs."""
    unlinked = []
    for library in graph.outside:
        if not _RUNTIME.fullmatch(library.soname) or policy.admits(library):
            continue
        users = graph.users_of(library)
        if any(user not in graph.own for user in users) or _may_be_used(library, graph, mentions):
            continue
        unlinked += [(user, library.soname) for user in users]
    for user, name in unlinked:
        tools.patchelf(user.path, "--remove-needed", name)
        console.warn(
            f"{user.path.name} no longer links {name}: it calls nothing there, and that library is"
            f" too new for {policy.tag}. Code that the wheel compiles at run time cannot call it."
        )
    return unlinked


def _may_be_used(library: Elf, graph: DependencyGraph, mentions: Mentions) -> bool:
    if mentions.may_name(library.soname):
        return True
    # A standard template that it happens to hold is in each of its users too.
    offered = {symbol.name for symbol in library.symbols if symbol.defined and not symbol.weak}
    others = [binary for binary in graph.binaries if binary is not library]
    return any(symbol.name in offered for binary in others for symbol in binary.undefined)
