"""Deals with those of MLIR's runtime libraries that are too new for a wheel's tag.

A project links one for the code that it generates, or gets them all with ``MLIR_ALL_LIBS``. They
have no static archives to be relinked from. So a runtime is made to fit the tag if it can be.
Otherwise it is left out if nothing can reach it, and the repair stops if something may.
"""

import re
import shutil
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.lookups import Lookups
from wheelyard._systems.linux.binary import elf_versions
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions

_RUNTIME = re.compile(r"libmlir_\w+\.so[.\w]*")
# The functions that start a JIT, and the messages of ORC and MCJIT, which a static LLVM has.
_JIT = re.compile(
    r"LLVMOrc|LLVMCreate\w*(JIT|ExecutionEngine)|ExecutionEngine|EngineBuilder|4llvm3orc"
)
_JIT_MESSAGES = (b"JIT session error", b"Program used external function")
# libstdc++ has an older version of each, which is called in the same way. The newer
# `condition_variable::wait` differs only in that a thread may be cancelled while it waits.
_OLDER_VERSIONS = {
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE@GLIBCXX_3.4.30": "GLIBCXX_3.4.11"
}


def fitted(graph: DependencyGraph, policy: Policy, scratch: Path) -> dict[Elf, Path]:
    """Return a copy of each runtime that fits the tag once it asks for older symbol versions."""
    copies = {}
    for library in graph.outside:
        if _RUNTIME.fullmatch(library.soname) and _can_be_fitted(library, policy):
            copies[library] = copy = Path(shutil.copyfile(library.path, scratch / library.soname))
            for symbol in policy.violations(library):
                version = symbol.partition("@")[2]
                older = _OLDER_VERSIONS[symbol]
                elf_versions.replace(copy, version, older)
                console.detail(f"{library.soname} asks for {older} in place of {version}")
    return copies


def _can_be_fitted(library: Elf, policy: Policy) -> bool:
    older = {_OLDER_VERSIONS.get(symbol) for symbol in policy.violations(library)}
    return bool(older) and older <= library.version_needs.get("libstdc++.so.6", set())


def unused(
    graph: DependencyGraph, policy: Policy, mentions: Mentions, lookups: Lookups
) -> list[tuple[Elf, str]]:
    """Return each binary, with the runtime that it need not link. Refuse if one may be in use."""
    found = []
    for library in graph.outside:
        if not _RUNTIME.fullmatch(library.soname) or policy.admits(library):
            continue
        if _can_be_fitted(library, policy):
            continue
        users = graph.users_of(library)
        is_linked_for_use = mentions.may_name(library.soname) or _is_referred_to(library, graph)
        if is_linked_for_use or any(user not in graph.own for user in users):
            continue  # The check of the tag has the last word.
        if reason := _how_it_may_be_reached(library, graph, lookups):
            raise WheelyardError(
                f"{users[0].path.name} links {library.soname}, which needs"
                f" {policy.violations(library)[0]} and so is too new for {policy.tag}. It cannot be"
                f" left out, since {reason}.",
                "if no generated code calls it, take it out of the link: `list(FILTER libs EXCLUDE"
                ' REGEX "^mlir_")` does that for MLIR_ALL_LIBS. Otherwise build LLVM from source,'
                " or choose a newer tag.",
            )
        for user in users:
            console.detail(
                f"{user.path.name} no longer links {library.soname}: nothing can call it"
            )
            found.append((user, library.soname))
    return found


def _offered(library: Elf) -> set[str]:
    # A standard template that it happens to hold is in each of its users too.
    return library.exports - library.weak_exports


def _is_referred_to(library: Elf, graph: DependencyGraph) -> bool:
    offered = _offered(library)
    others = [binary for binary in graph.binaries if binary is not library]
    return any(symbol.name in offered for binary in others for symbol in binary.undefined)


def _how_it_may_be_reached(library: Elf, graph: DependencyGraph, lookups: Lookups) -> str:
    if named := lookups.among({name for name in _offered(library) if not name.startswith("_")}):
        return f"the wheel names its {min(named)}"
    for binary in graph.own:
        if any(map(_JIT.search, binary.imports)) or formats.contains(binary, *_JIT_MESSAGES):
            return f"{binary.path.name} has a JIT, whose code may call it"
    return "code that is loaded later may call it" if lookups.loads_globally else ""
