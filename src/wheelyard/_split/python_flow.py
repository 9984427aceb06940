"""Follows paths through a wheel's Python code.

Nothing is run. Each expression is reduced to the texts that went into it, and each variable,
attribute and function stands for all that is ever given to its name. So in

    HERE = Path(__file__).resolve().parent      # in paths.py
    def runtime(): return HERE / "librt.so"
    shutil.copy(paths.runtime(), output)        # in another module

the first argument of ``copy`` has the text "librt.so", starts in the package, and is resolved.

A name may also come from elsewhere. What is read from a data file has the binaries' names in that
file. A name of which nothing is known, such as a user's argument, may be any in its folder.
"""

import ast
import collections
import functools
from collections.abc import Collection, Iterable, Mapping
from typing import cast

from wheelyard._split import python_calls as known
from wheelyard._split.path_values import (
    ARCHIVE,
    COPYING_COMMANDS,
    LIBRARY_ENDING,
    LISTED,
    NOTHING,
    RESOLVED,
    Value,
    folder_of,
    of_text,
)
from wheelyard._split.python_calls import arguments_of, bound, name_of
from wheelyard._split.python_reach import Reach
from wheelyard._split.python_scopes import Scope, families

_MOST_NAMESAKES = 4
_MOST_STARTS = 2  # A value from more folders is a mixture of many paths that share a name.
_RESULT = "return"  # No variable can have this name.
_ANY_OBJECT = "any object"  # Owns what any method gives to an attribute of its ``self``.

_Key = tuple[object, str]  # A name, after the function or the classes that own it, if any do.


class PathFlow:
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
                    result = self.value_of(value, scope)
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

    def _assign(self, target: ast.expr, source: ast.expr, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                value = self.value_of(source, scope)
                self._add((scope, name), value)
                if not scope.function:  # Other modules may import it.
                    self._add((None, name), value)
            case ast.Attribute(ast.Name("self"), name) if scope.class_name:
                value = self.value_of(source, scope)
                self._add((self._families[scope.class_name], name), value)
                self._add((_ANY_OBJECT, name), value)
            case ast.Attribute(attr=name):
                self._add((None, name), self.value_of(source, scope))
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
                self._add((scope, parameter.arg), self.value_of(default, scope))

    def _pass_arguments(self, call: ast.Call, scope: Scope) -> None:
        for field in self._fields.get(name_of(call, scope), ()):
            self._add((None, field), self.union(arguments_of(call), scope))
        for callee in self.callees(call, scope):
            assert callee.function is not None
            for name, argument in bound(call, callee.function.args):
                self._add((callee, name), self.value_of(argument, scope))

    def is_unknown(self, call: ast.Call, scope: Scope) -> bool:
        name = name_of(call, scope)
        is_known = name in known.KEEPING or name in known.HARMLESS or known.EXCEPTION.search(name)
        return not (is_known or self._fields.get(name) or self.callees(call, scope))

    def receiver_of(self, call: ast.Call, scope: Scope) -> Value:
        is_method = isinstance(call.func, ast.Attribute)
        return self.value_of(cast(ast.Attribute, call.func).value, scope) if is_method else NOTHING

    def callees(self, call: ast.Call, scope: Scope) -> list[Scope]:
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

    def union(self, nodes: Iterable[ast.AST], scope: Scope) -> Value:
        result = NOTHING
        for node in nodes:
            result |= self.value_of(node, scope)
        return result

    def value_of(self, node: ast.AST, scope: Scope) -> Value:
        value = self._ingredients(node, scope)
        if value.starts and self._knows_all_names:
            step = known.last_step(node)
            if step and self._is_any_name(step, scope):
                return value | LISTED
        return value

    def _is_any_name(self, step: ast.expr, scope: Scope) -> bool:
        """Say whether nothing is known of a step in a path. A literal such as ".." has no value."""
        return not isinstance(step, ast.Constant) and not self.value_of(step, scope).texts

    def _ingredients(self, node: ast.AST, scope: Scope) -> Value:
        match node:
            case ast.Name("__file__" | "__path__") | ast.Attribute(attr="__file__" | "__path__"):
                return folder_of(scope.module)
            case ast.Constant(str() as text):
                return self._text(text)
            case ast.Name(name):
                return self._variable(name, scope)
            case ast.Attribute(owner, "parent" | "parents" | "name"):
                return self.value_of(owner, scope)
            case ast.Attribute(ast.Name("os"), "path"):
                return NOTHING
            case ast.Attribute(owner, "path"):
                return self.value_of(owner, scope) | self._attribute(owner, "path", scope)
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
        return self.union(ast.iter_child_nodes(node), scope)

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
        for callee in self.callees(call, scope):
            value |= self._get((callee, _RESULT))
        if known.opens_archive(call, name):
            value |= ARCHIVE
        if name in known.READING_TEXT:
            value |= self._contents(call, scope)
        if name in known.HARMLESS or name in known.READING:
            return value
        # An object stands for what it was made from.
        if not (name in known.KEEPING or name in self._fields or self.is_unknown(call, scope)):
            return value
        if isinstance(call.func, ast.Name) and name not in known.KEEPING:
            value |= self._variable(call.func.id, scope)  # It may be a lambda.
        value |= self.receiver_of(call, scope) | self.union(arguments_of(call), scope)
        if name in known.IN_THE_PACKAGE:
            value |= folder_of(scope.module)
        if name in known.RESOLVING:
            value |= RESOLVED
        return value | LISTED if name in known.LISTING else value

    def _contents(self, call: ast.Call, scope: Scope) -> Value:
        """Return the binaries' names in the data files that a call may read."""
        names = NOTHING
        if self._listed_in:
            path = self.receiver_of(call, scope) | self.union(arguments_of(call), scope)
            for file, listed in self._listed_in.items():
                if path.may_be(file):
                    names |= listed
        return names

    def _joined(self, parts: list[ast.expr], scope: Scope) -> Value:
        """``f"lib{name}.so"`` gives the pattern ``lib*.so``, and all that went into ``name``."""
        value = self.union([part for part in parts if not isinstance(part, ast.Constant)], scope)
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
