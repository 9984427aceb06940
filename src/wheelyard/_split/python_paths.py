"""Follows paths through a wheel's Python code, to see what it does with the wheel's files.

Nothing is run. Each expression is reduced to the texts that went into it, and each variable,
attribute and function stands for all that is ever given to its name. So in

    HERE = Path(__file__).resolve().parent      # in paths.py
    def runtime(): return HERE / "librt.so"
    shutil.copy(paths.runtime(), output)        # in another module

the first argument of ``copy`` has the text "librt.so", starts in the package, and is resolved.

A name may also come from elsewhere. What is read from a data file has the binaries' names in that
file. A name of which nothing is known, such as a user's argument, may be any in its folder.

A path that is given to a function of which nothing is known counts as a use, since that function
may copy the file. Only loading, running, testing and printing a path are known to be harmless.
"""

import ast
import collections
import functools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from wheelyard._split import manifests
from wheelyard._split import python_calls as known
from wheelyard._split.path_values import (
    ARCHIVE,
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
from wheelyard._split.python_reach import Reach
from wheelyard._split.python_scopes import Scope, families

LOADS = "loads"  # With ctypes, and its own flags for the loader.
OPENS = "opens"  # With other flags, or through other code.
SEARCHES = "searches for"  # With a pattern.
_MOST_NAMESAKES = 4
_MOST_STARTS = 2  # A value from more folders is a mixture of many paths that share a name.
_RESULT = "return"  # No variable can have this name.
_ANY_OBJECT = "any object"  # Owns what any method gives to an attribute of its ``self``.

_Key = tuple[object, str]  # A name, after the function or the classes that own it, if any do.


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
        flow = _Flow(reach, files, listed_in)
        flow.settle()
        if not reach.take_users_of(flow.names_leading_to(files)):
            break
    found = (use for scope in reach.scopes for use in flow.uses_in(scope))
    return {use for use in found if use.path.texts or use.path.starts}


class _Flow:
    """The value of each name.

    A function's variables are its own, and ``self`` is of a method's own class or a related one.
    All else is shared.
    """

    def __init__(
        self, reach: Reach, files: Collection[str], listed_in: Mapping[str, Value]
    ) -> None:
        self._scopes = scopes = reach.scopes
        self._listed_in = listed_in
        self._knows_all_names = False
        steps = {step for file in (*files, *listed_in) for step in file.lower().split("/")}
        steps |= {LIBRARY_ENDING.sub("", step) for step in steps}
        self._text = functools.cache(functools.partial(of_text, steps=steps))
        self._values: dict[_Key, Value] = {}
        self._families = families(reach.parsed)
        # The scopes that have to be gone through again, and those that have read each name.
        self._pending: dict[Scope, None] = {}
        self._readers: dict[_Key, dict[Scope, None]] = collections.defaultdict(dict)
        self._reader: Scope | None = None
        self._functions = collections.defaultdict(list)
        self._fields: dict[str, list[str]] = collections.defaultdict(list)  # Of each class.
        for scope in scopes:
            if scope.function:
                self._functions[scope.name].append(scope)
            for node in scope.nodes:
                if isinstance(node, ast.ClassDef):
                    self._fields[node.name] += _fields(node)

    def settle(self) -> None:
        """Give each name its value."""
        self._assign_until_still()
        # Only now does a name with no value show that nothing is known of it.
        self._knows_all_names = True
        self._assign_until_still()

    def names_leading_to(self, files: Collection[str]) -> set[str]:
        """Return the names by which other modules may get a file's path, or that of its folder."""

        @functools.cache
        def leads(value: Value) -> bool:
            is_mixed = len(value.starts) > _MOST_STARTS
            return not is_mixed and any(map((value | LISTED).may_be, files))

        found = set()
        for (owner, name), value in self._values.items():
            if isinstance(owner, Scope) and name == _RESULT and leads(value):
                found.add(owner.name)
            elif owner in (None, _ANY_OBJECT) and leads(value):
                found.add(name)
            elif isinstance(owner, frozenset) and leads(value):
                found |= owner  # Classes, whose heirs get the path too.
        return found - known.KEEPING  # Nearly every call of get() is a dictionary's.

    def _assign_until_still(self) -> None:
        self._pending = dict.fromkeys(self._scopes)
        while self._pending:  # Values only grow, and there are only so many texts.
            scopes, self._pending = self._pending, {}
            for scope in scopes:
                self._reader = scope
                self._assign_all(scope)
        self._reader = None

    def _assign_all(self, scope: Scope) -> None:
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
                            self._add((owner, name), self._get((scope, name)))
                case ast.Call(ast.Attribute(target, method)) if method in known.COLLECTING:
                    for value in arguments_of(node):
                        self._assign(target, value, scope)
                    self._pass_arguments(node, scope)
                case ast.Call(ast.Attribute(target, method), [_, *_]) if (
                    method in known.READING_TEXT and isinstance(target, ast.Name)
                ):  # As in parser.read(path).
                    self._add((scope, target.id), self._contents(node, scope))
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
        elif name in known.RUNNING or (
            name in known.OTHER_LOADERS and not self._callees(call, scope)
        ):
            yield OPENS, arguments  # A program may load a library that its command line names.
        elif self._is_unknown(call, scope) and not known.parses(call, name):
            yield f"gives {name or 'a function'}() a path to", arguments | receiver
        if name in known.MATCHING:
            yield SEARCHES, receiver | arguments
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
            case ast.Attribute(ast.Name("self"), name) if scope.class_name:
                value = self._value(source, scope)
                self._add((self._families[scope.class_name], name), value)
                self._add((_ANY_OBJECT, name), value)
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

    def _add(self, key: _Key, value: Value) -> None:
        old = self._values.get(key, NOTHING)
        if (new := old | value) != old:
            self._values[key] = new
            self._pending |= self._readers[key]

    def _get(self, key: _Key) -> Value:
        if self._reader:
            self._readers[key][self._reader] = None
        return self._values.get(key, NOTHING)

    def _attribute(self, owner: ast.expr, name: str, scope: Scope) -> Value:
        is_own = scope.class_name and isinstance(owner, ast.Name) and owner.id == "self"
        holder = self._families[scope.class_name] if is_own else _ANY_OBJECT
        return self._get((holder, name)) | self._get((None, name))

    def _union(self, nodes: Iterable[ast.AST], scope: Scope) -> Value:
        result = NOTHING
        for node in nodes:
            result |= self._value(node, scope)
        return result

    def _value(self, node: ast.AST, scope: Scope) -> Value:
        value = self._ingredients(node, scope)
        if value.starts and self._knows_all_names:
            step = known.last_step(node)
            if step and self._is_any_name(step, scope):
                return value | LISTED
        return value

    def _is_any_name(self, step: ast.expr, scope: Scope) -> bool:
        """Say whether nothing is known of a step in a path. A literal such as ".." has no value."""
        return not isinstance(step, ast.Constant) and not self._value(step, scope).texts

    def _ingredients(self, node: ast.AST, scope: Scope) -> Value:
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
                return self._value(owner, scope) | self._attribute(owner, "path", scope)
            case ast.Attribute(owner, name):
                return self._attribute(owner, name, scope)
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
            if (value := self._get((outer, name))) is not NOTHING:
                return value
            outer = outer.outer
        return self._get((None, scope.imported_as.get(name, name)))

    def _result(self, call: ast.Call, scope: Scope) -> Value:
        """Return what a call gives back."""
        name = name_of(call, scope)
        value = NOTHING
        for callee in self._callees(call, scope):
            value |= self._get((callee, _RESULT))
        if known.opens_archive(call, name):
            value |= ARCHIVE
        if name in known.READING_TEXT:
            value |= self._contents(call, scope)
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

    def _contents(self, call: ast.Call, scope: Scope) -> Value:
        """Return the binaries' names in the data files that a call may read."""
        names = NOTHING
        if self._listed_in:
            path = self._receiver(call, scope) | self._union(arguments_of(call), scope)
            for file, listed in self._listed_in.items():
                if path.may_be(file):
                    names |= listed
        return names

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
