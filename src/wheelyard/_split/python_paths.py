"""Says what a wheel's Python code does with the paths of the wheel's files.

``python_flow.py`` works out which paths each expression may stand for.

A path that is given to a function of which nothing is known counts as a use, since that function
may copy the file. Only loading, running, testing and printing a path are known to be harmless.
"""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from wheelyard._split import manifests
from wheelyard._split import python_calls as known
from wheelyard._split.path_values import (
    COPYING_COMMANDS,
    LIBRARY_ENDING,
    LISTED,
    PRELOADING,
    Value,
    is_preload,
)
from wheelyard._split.python_calls import arguments_of, has_default_flags, last_name, name_of
from wheelyard._split.python_flow import PathFlow
from wheelyard._split.python_reach import Reach
from wheelyard._split.python_scopes import Scope

LOADS = "loads"  # With ctypes, and its own flags for the loader.
OPENS = "opens"  # With other flags, or through other code.
SEARCHES = "searches for"  # With a pattern.


@dataclass(frozen=True)
class Use:
    """One thing that a module does with a path: copies, reads, preloads, hands on and so on."""

    module: str
    verb: str
    path: Value

    @property
    def is_unknown(self) -> bool:
        """Say whether the path only goes to a function of which nothing is known."""
        return self.verb.startswith("gives ")

    @property
    def is_load(self) -> bool:
        """Say whether the path only goes to the loader, as ``LOADS`` or ``OPENS``."""
        return self.verb in (LOADS, OPENS)


def uses(
    modules: Mapping[str, bytes], files: Collection[str], data: Iterable[tuple[str, bytes]] = ()
) -> set[Use]:
    """Return what modules do with paths that may be those of ``files``.

    ``data`` are the wheel's other files, with their contents. All paths are as installed.
    """
    listed_in = dict(manifests.names_in(data, files))
    reach = Reach(modules, files)
    names = {file.rpartition("/")[2] for file in files}
    reach.take_users_of(names | {LIBRARY_ENDING.sub("", name) for name in names})
    while True:
        flow = PathFlow(reach, files, listed_in)
        flow.settle()
        if not reach.take_users_of(flow.names_leading_to(files)):
            break
    found = (use for scope in reach.scopes for use in _uses_in(flow, scope))
    return {use for use in found if use.path.texts or use.path.starts}


def _uses_in(flow: PathFlow, scope: Scope) -> Iterator[Use]:
    calls = [node for node in scope.nodes if isinstance(node, ast.Call)]
    # A stand-in changes whenever its binary does, so it serves as the key of a cache.
    reads = (
        "hashes" if any(known.HASHING.search(name_of(call, scope)) for call in calls) else "reads"
    )
    for node in scope.nodes:
        for verb, path in _uses(flow, node, scope, reads):
            yield Use(scope.module, verb, path)


def _uses(flow: PathFlow, node: ast.AST, scope: Scope, reads: str) -> Iterator[tuple[str, Value]]:
    """Yield each verb with its path. ``reads`` is the verb for reading a file here."""
    match node:
        case ast.Call():
            yield from _uses_in_call(flow, node, scope, reads)
        case ast.Assign([ast.Subscript(owner, key)], value) | ast.AugAssign(
            ast.Subscript(owner, key), _, value
        ):
            if is_preload(flow.value_of(key, scope)):
                yield "preloads", flow.value_of(value, scope)
            elif last_name(owner) == "environ" and getattr(key, "value", None) != "PATH":
                yield OPENS, flow.value_of(value, scope)  # Native code may read it, to load it.
        case ast.Dict(keys, values):
            for dict_key, value in zip(keys, values, strict=True):
                if dict_key and is_preload(flow.value_of(dict_key, scope)):
                    yield "preloads", flow.value_of(value, scope)
        case ast.Return(ast.expr() as value):
            if (path := flow.value_of(value, scope)).is_resolved:
                yield "resolves", path


def _uses_in_call(
    flow: PathFlow, call: ast.Call, scope: Scope, reads: str
) -> Iterator[tuple[str, Value]]:
    name = name_of(call, scope)
    arguments = flow.union(arguments_of(call), scope)
    first = flow.union(arguments_of(call)[:1], scope)
    receiver = flow.receiver_of(call, scope)
    is_command = arguments.starts and arguments.texts & COPYING_COMMANDS
    is_archive = scope.makes_archives or receiver.is_archive
    if name in known.COPYING_FOLDERS:
        yield "copies", (arguments if name == "make_archive" else first) | LISTED
    elif name in known.COPYING or (name in known.ARCHIVING and is_archive):
        yield "copies", first
    elif name in known.READING:
        yield reads, receiver | (first if name == "open" else arguments)
    elif is_command and not known.takes_a_message(name):
        yield "copies", arguments
    elif name in known.OF_CTYPES:
        yield LOADS if has_default_flags(call, name) else OPENS, arguments
    elif name in known.RUNNING or (name in known.OTHER_LOADERS and not flow.callees(call, scope)):
        yield OPENS, arguments  # A program may load a library that its command line names.
    elif flow.is_unknown(call, scope) and not known.parses(call, name):
        yield f"gives {name or 'a function'}() a path to", arguments | receiver
    if name in known.MATCHING:
        yield SEARCHES, receiver | arguments
    if is_preload(arguments) or any(PRELOADING.match(word.arg or "") for word in call.keywords):
        yield "preloads", arguments
    if arguments.is_resolved and name not in known.KEEPING:
        yield "resolves", arguments
