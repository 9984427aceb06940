"""Cuts a Python module into its functions, each with the statements and calls that it has."""

import ast
import warnings
from collections.abc import Iterator, Mapping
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
    constructors: dict[ast.AST, str] = {}
    for top, outer in pending:  # The list grows as it is read.
        nodes = list(ast.iter_child_nodes(top))
        for node in nodes:
            if isinstance(node, ast.alias) and node.asname:
                imported_as[node.asname] = node.name
            elif not isinstance(node, _FUNCTIONS):
                nodes += ast.iter_child_nodes(node)
            if isinstance(node, ast.ClassDef):
                methods = (member for member in node.body if isinstance(member, _FUNCTIONS))
                constructors |= {init: node.name for init in methods if init.name == "__init__"}
        function = top if isinstance(top, _FUNCTIONS) else None
        kept: list[ast.AST] = [node for node in nodes if isinstance(node, _OF_INTEREST)]
        name = constructors.get(top, function.name if function else "")
        scope = Scope(module, function, outer, kept, makes_archives, imported_as, name)
        pending += [(node, scope) for node in nodes if isinstance(node, _FUNCTIONS)]
        yield scope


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
