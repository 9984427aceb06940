"""Follows paths through a wheel's Python code, to see what it does with the wheel's files.

Nothing is run. Each expression is reduced to the texts that went into it, and each variable,
attribute and function stands for all that is ever given to its name. So in

    HERE = Path(__file__).resolve().parent      # in paths.py
    def runtime(): return HERE / "librt.so"
    shutil.copy(paths.runtime(), output)        # in another module

the first argument of ``copy`` has the text "librt.so", starts in the package, and is resolved.

A path that is given to a function of which nothing is known counts as a use, since that function
may copy the file. Only loading, running, testing and printing a path are known to be harmless.
"""

import ast
import collections
import functools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import cast

from wheelyard._split import python_calls as known
from wheelyard._split.path_values import (
    COPYING_COMMANDS,
    LIBRARY_ENDING,
    LISTED,
    NOTHING,
    PRELOADING,
    RESOLVED,
    Value,
    folder_of,
    is_preload,
    of_text,
)
from wheelyard._split.python_calls import arguments_of, bound, has_default_flags, last_name, name_of
from wheelyard._split.python_scopes import Scope, scopes_of

LOADS = "loads"  # With ctypes, and its own flags for the loader.
OPENS = "opens"  # With other flags, or through other code.
_MOST_NAMESAKES = 4
_RESULT = "return"  # No variable can have this name.
# Other modules are not parsed. MLIR's generated ones are huge, and only exclude their __file__
# from tracebacks.
_HANDLES_PATHS = re.compile(
    rb"(?<!_exclusion\()__file__|__path__|importlib|_resources|\.so\b|shutil|zipfile|tarfile"
    rb"|\bopen\(|read_bytes|PRELOAD|DYLD_INSERT|subprocess|link(_to)?\(|os\.system"
)
# What counts too, in a wheel that has a file with that ending.
_NAMES_FILES = {
    ".dylib": re.compile(rb"\.dylib\b"),
    ".dll": re.compile(rb"\.(dll|DLL|pyd)\b|DLL\(|dlopen\("),
}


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


def uses(modules: Mapping[str, bytes], files: Collection[str]) -> set[Use]:
    """Return what modules do with paths that may be those of ``files``. Both are as installed."""
    scopes: list[Scope] = []
    endings = {PurePosixPath(file).suffix.lower() for file in files}
    signs = [_HANDLES_PATHS, *(sign for ending, sign in _NAMES_FILES.items() if ending in endings)]
    for module, source in modules.items():
        if any(sign.search(source) for sign in signs):
            scopes += scopes_of(module, source)
    flow = _Flow(scopes, files)
    while True:  # Values only grow, and there are only so many texts.
        before = dict(flow.values)
        for scope in scopes:
            flow.assign_all(scope)
        if flow.values == before:
            break
    return {
        use for scope in scopes for use in flow.uses_in(scope) if use.path.texts or use.path.starts
    }


class _Flow:
    """The value of each name. A function's variables are its own, and all else is shared."""

    def __init__(self, scopes: Iterable[Scope], files: Collection[str]) -> None:
        steps = {step for file in files for step in file.lower().split("/")}
        steps |= {LIBRARY_ENDING.sub("", step) for step in steps}
        self._text = functools.cache(functools.partial(of_text, steps=steps))
        self.values: dict[tuple[object, str], Value] = {}
        self._functions = collections.defaultdict(list)
        self._fields: dict[str, list[str]] = collections.defaultdict(list)  # Of each class.
        for scope in scopes:
            if scope.function:
                self._functions[scope.name].append(scope)
            for node in scope.nodes:
                if isinstance(node, ast.ClassDef):
                    self._fields[node.name] += _fields(node)

    def assign_all(self, scope: Scope) -> None:
        """Pass values on once, through each assignment, return and call of a scope."""
        if scope.function:
            self._assign_defaults(scope.function.args, scope)
        for node in scope.nodes:
            match node:
                case ast.Assign(targets=targets, value=value):
                    for target in targets:
                        self._assign(target, value, scope)
                case (
                    ast.AnnAssign(target=target, value=ast.expr() as value)
                    | ast.AugAssign(target=target, value=value)
                    | ast.NamedExpr(target=target, value=value)
                    | ast.For(target=target, iter=value)
                    | ast.comprehension(target=target, iter=value)
                    | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
                ):
                    self._assign(target, value, scope)
                case (
                    ast.Return(ast.expr() as value)
                    | ast.Yield(ast.expr() as value)
                    | ast.YieldFrom(value)
                ) if scope.function:
                    result = self._value(value, scope)
                    self._add((scope, _RESULT), result)
                    if scope.function.decorator_list:  # It may be a property.
                        self._add((None, scope.function.name), result)
                case ast.Global(names) | ast.Nonlocal(names):
                    for name in names:
                        for owner in (scope.outer, None):
                            self._add((owner, name), self.values.get((scope, name), NOTHING))
                case ast.Call(ast.Attribute(target, method)) if method in known.COLLECTING:
                    for value in arguments_of(node):
                        self._assign(target, value, scope)
                    self._pass_arguments(node, scope)
                case ast.Call():
                    self._pass_arguments(node, scope)

    def uses_in(self, scope: Scope) -> Iterator[Use]:
        calls = [node for node in scope.nodes if isinstance(node, ast.Call)]
        # A stand-in changes whenever its binary does, so it serves as the key of a cache.
        reads = (
            "hashes"
            if any(known.HASHING.search(name_of(call, scope)) for call in calls)
            else "reads"
        )
        for node in scope.nodes:
            for verb, path in self._uses(node, scope, reads):
                yield Use(scope.module, verb, path)

    def _uses(self, node: ast.AST, scope: Scope, reads: str) -> Iterator[tuple[str, Value]]:
        """Yield each verb with its path. ``reads`` is the verb for reading a file here."""
        match node:
            case ast.Call():
                yield from self._uses_in_call(node, scope, reads)
            case ast.Assign([ast.Subscript(owner, key)], value) | ast.AugAssign(
                ast.Subscript(owner, key), _, value
            ):
                if is_preload(self._value(key, scope)):
                    yield "preloads", self._value(value, scope)
                elif last_name(owner) == "environ" and getattr(key, "value", None) != "PATH":
                    yield OPENS, self._value(value, scope)  # Native code may read it, to load it.
            case ast.Dict(keys, values):
                for dict_key, value in zip(keys, values, strict=True):
                    if dict_key and is_preload(self._value(dict_key, scope)):
                        yield "preloads", self._value(value, scope)
            case ast.Return(ast.expr() as value):
                if (path := self._value(value, scope)).is_resolved:
                    yield "resolves", path

    def _uses_in_call(
        self, call: ast.Call, scope: Scope, reads: str
    ) -> Iterator[tuple[str, Value]]:
        name = name_of(call, scope)
        arguments = self._union(arguments_of(call), scope)
        first = self._union(arguments_of(call)[:1], scope)
        receiver = self._receiver(call, scope)
        if name in known.COPYING_FOLDERS:
            yield "copies", (arguments if name == "make_archive" else first) | LISTED
        elif name in known.COPYING or (name in known.ARCHIVING and scope.makes_archives):
            yield "copies", first
        elif name in known.READING:
            yield reads, receiver | (first if name == "open" else arguments)
        elif arguments.starts and arguments.texts & COPYING_COMMANDS:
            yield "copies", arguments
        elif name in known.OF_CTYPES:
            yield LOADS if has_default_flags(call, name) else OPENS, arguments
        elif name in known.RUNNING or (
            name in known.OTHER_LOADERS and not self._callees(call, scope)
        ):
            yield OPENS, arguments  # A program may load a library that its command line names.
        elif self._is_unknown(call, scope):
            yield f"gives {name or 'a function'}() a path to", arguments | receiver
        if is_preload(arguments) or any(PRELOADING.match(word.arg or "") for word in call.keywords):
            yield "preloads", arguments
        if arguments.is_resolved and name not in known.KEEPING:
            yield "resolves", arguments

    def _assign(self, target: ast.expr, source: ast.expr, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                value = self._value(source, scope)
                self._add((scope, name), value)
                if not scope.function:  # Other modules may import it.
                    self._add((None, name), value)
            case ast.Attribute(attr=name):
                self._add((None, name), self._value(source, scope))
            case ast.Subscript(container) | ast.Starred(container):
                self._assign(container, source, scope)
            case ast.Tuple(elements) | ast.List(elements):
                for element in elements:
                    self._assign(element, source, scope)

    def _assign_defaults(self, parameters: ast.arguments, scope: Scope) -> None:
        positional = [*parameters.posonlyargs, *parameters.args]
        for parameter, default in [
            *zip(reversed(positional), reversed(parameters.defaults), strict=False),
            *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
        ]:
            if default:
                self._add((scope, parameter.arg), self._value(default, scope))

    def _pass_arguments(self, call: ast.Call, scope: Scope) -> None:
        for field in self._fields.get(name_of(call, scope), ()):
            self._add((None, field), self._union(arguments_of(call), scope))
        for callee in self._callees(call, scope):
            assert callee.function is not None
            for name, argument in bound(call, callee.function.args):
                self._add((callee, name), self._value(argument, scope))

    def _is_unknown(self, call: ast.Call, scope: Scope) -> bool:
        name = name_of(call, scope)
        is_known = name in known.KEEPING or name in known.HARMLESS or known.EXCEPTION.search(name)
        return not (is_known or self._fields.get(name) or self._callees(call, scope))

    def _receiver(self, call: ast.Call, scope: Scope) -> Value:
        is_method = isinstance(call.func, ast.Attribute)
        return self._value(cast(ast.Attribute, call.func).value, scope) if is_method else NOTHING

    def _callees(self, call: ast.Call, scope: Scope) -> list[Scope]:
        """Return the functions that a call may mean. Of a common name, only the module's count."""
        named = self._functions.get(name_of(call, scope), [])
        if len(named) > _MOST_NAMESAKES:
            named = [callee for callee in named if callee.module == scope.module]
        return named if len(named) <= _MOST_NAMESAKES else []

    def _add(self, key: tuple[object, str], value: Value) -> None:
        if value is not NOTHING:
            self.values[key] = self.values.get(key, NOTHING) | value

    def _union(self, nodes: Iterable[ast.AST], scope: Scope) -> Value:
        result = NOTHING
        for node in nodes:
            result |= self._value(node, scope)
        return result

    def _value(self, node: ast.AST, scope: Scope) -> Value:
        match node:
            case ast.Name("__file__" | "__path__") | ast.Attribute(attr="__file__" | "__path__"):
                return folder_of(scope.module)
            case ast.Constant(str() as text):
                return self._text(text)
            case ast.Name(name):
                return self._variable(name, scope)
            case ast.Attribute(owner, "parent" | "parents" | "name"):
                return self._value(owner, scope)
            case ast.Attribute(ast.Name("os"), "path"):
                return NOTHING
            case ast.Attribute(owner, "path"):
                return self._value(owner, scope) | self.values.get((None, "path"), NOTHING)
            case ast.Attribute(attr=name):
                return self.values.get((None, name), NOTHING)
            case ast.Call():
                return self._result(node, scope)
            case ast.JoinedStr(parts):
                return self._joined(parts, scope)
            case ast.BinOp(op=ast.Add()):
                return self._joined(_terms(node), scope)
            case ast.Compare():
                return NOTHING
        return self._union(ast.iter_child_nodes(node), scope)

    def _variable(self, name: str, scope: Scope) -> Value:
        outer: Scope | None = scope
        while outer:
            if value := self.values.get((outer, name)):
                return value
            outer = outer.outer
        return self.values.get((None, scope.imported_as.get(name, name)), NOTHING)

    def _result(self, call: ast.Call, scope: Scope) -> Value:
        """Return what a call gives back."""
        name = name_of(call, scope)
        value = NOTHING
        for callee in self._callees(call, scope):
            value |= self.values.get((callee, _RESULT), NOTHING)
        if name in known.HARMLESS or name in known.READING:
            return value
        # An object stands for what it was made from.
        if not (name in known.KEEPING or name in self._fields or self._is_unknown(call, scope)):
            return value
        if isinstance(call.func, ast.Name) and name not in known.KEEPING:
            value |= self._variable(call.func.id, scope)  # It may be a lambda.
        value |= self._receiver(call, scope) | self._union(arguments_of(call), scope)
        if name in known.IN_THE_PACKAGE:
            value |= folder_of(scope.module)
        if name in known.RESOLVING:
            value |= RESOLVED
        return value | LISTED if name in known.LISTING else value

    def _joined(self, parts: list[ast.expr], scope: Scope) -> Value:
        """``f"lib{name}.so"`` gives the pattern ``lib*.so``, and all that went into ``name``."""
        value = self._union([part for part in parts if not isinstance(part, ast.Constant)], scope)
        pieces = [str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts]
        pattern = "".join(pieces)
        words = pattern.split()
        is_message = len(words) > 1 and COPYING_COMMANDS.isdisjoint(words)
        for word in words:
            if not (is_message and word.startswith("*.")):  # As in f"cannot load {name}.so".
                value |= self._text(word)
        return value


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return [*_terms(node.left), *_terms(node.right)]
    return [node]


def _fields(definition: ast.ClassDef) -> list[str]:
    """Return the names that a dataclass or a named tuple would take its arguments as."""
    targets = (node.target for node in definition.body if isinstance(node, ast.AnnAssign))
    return [target.id for target in targets if isinstance(target, ast.Name)]
