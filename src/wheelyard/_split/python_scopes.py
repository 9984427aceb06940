"""Cuts a Python module into its functions, each with the statements and calls that it has."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OF_INTEREST = (
    *(ast.stmt, ast.Call, ast.withitem, ast.comprehension),
    *(ast.NamedExpr, ast.Dict, ast.Yield, ast.YieldFrom),
)


@dataclass(frozen=True, eq=False)
class Scope:
    """A function or a module's top level, with the nodes that are in no function below it."""

    module: str
    function: ast.FunctionDef | ast.AsyncFunctionDef | None
    outer: "Scope | None"
    nodes: list[ast.AST]
    makes_archives: bool
    imported_as: Mapping[str, str]  # The first name of what has another in this module.
    name: str  # What a call of it says. For a constructor, that is its class.
    class_name: str  # Of a method, or of a function in one. Else it is empty.
    words: frozenset[str]  # The names, attributes and strings that it reads.


def scopes_of(module: str, source: bytes) -> Iterator[Scope]:
    """Yield a module's top level, and then each function."""
    try:
        with warnings.catch_warnings(action="ignore"):  # They are for the module's author.
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        # It is a template, or for a newer Python. Each line that parses alone still counts.
        tree = ast.Module(list(_statements_by_line(source)), [])
    makes_archives = b"zipfile" in source or b"tarfile" in source
    imported_as = dict(_other_names(tree))
    pending: list[tuple[ast.AST, Scope | None]] = [(tree, None)]
    classes: dict[ast.AST, str] = {}  # Of each method.
    for top, outer in pending:  # The list grows as it is read.
        nodes = list(ast.iter_child_nodes(top))
        for node in nodes:
            if isinstance(node, ast.alias) and node.asname:
                imported_as[node.asname] = node.name
            elif not isinstance(node, _FUNCTIONS):
                nodes += ast.iter_child_nodes(node)
            if isinstance(node, ast.ClassDef):
                methods = (member for member in node.body if isinstance(member, _FUNCTIONS))
                classes |= dict.fromkeys(methods, node.name)
        function = top if isinstance(top, _FUNCTIONS) else None
        kept: list[ast.AST] = [node for node in nodes if isinstance(node, _OF_INTEREST)]
        class_name = classes.get(top, outer.class_name if outer else "")
        name = function.name if function else ""
        if name == "__init__":
            name = class_name
        words = frozenset(imported_as.get(word, word) for word in _words(nodes))
        scope = Scope(
            module, function, outer, kept, makes_archives, imported_as, name, class_name, words
        )
        pending += [(node, scope) for node in nodes if isinstance(node, _FUNCTIONS)]
        yield scope


def _words(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(word, ast.Load()) | ast.Attribute(_, word, ast.Load()):
                yield word
            case ast.Constant(str() as text):
                yield text.rpartition("/")[2]


def families(scopes: Iterable[Scope]) -> dict[str, frozenset[str]]:
    """Return each class with all that inheritance joins it to, since they may share a ``self``."""
    classes = [
        (node, scope) for scope in scopes for node in scope.nodes if isinstance(node, ast.ClassDef)
    ]
    found = {node.name: frozenset([node.name]) for node, _ in classes}
    for node, scope in classes:
        # A base may be spelled as in module.Base[T].
        for part in (part for base in node.bases for part in ast.walk(base)):
            name = getattr(part, "attr", getattr(part, "id", ""))
            if base := found.get(scope.imported_as.get(name, name)):
                joined = found[node.name] | base
                found |= dict.fromkeys(joined, joined)
    return found


def _other_names(module: ast.Module) -> Iterator[tuple[str, str]]:
    """Yield ``load`` and ``CDLL`` for ``load = ctypes.CDLL``, with or without a fallback."""
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.IfExp(body=value) | value):
                if first := getattr(value, "attr", None) or getattr(value, "id", None):
                    yield name, first


def _statements_by_line(source: bytes) -> Iterator[ast.stmt]:
    for line in map(bytes.strip, source.splitlines()):
        try:
            with warnings.catch_warnings(action="ignore"):
                yield from ast.parse(line + b" pass" if line.endswith(b":") else line).body
        except (SyntaxError, ValueError):
            continue
