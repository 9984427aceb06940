"""What a wheel's Python code says about when its binaries are loaded. None of it is run."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

_NOT_AT_ONCE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.If)
_LONGEST = 2 * 10**6  # A larger file is data, and parsing it would take gigabytes.


class Code:
    """The Python files of a wheel, by their paths below ``site-packages``."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = {name: path for name, path in files.items() if name.endswith(".py")}

    def has(self, *words: str) -> bool:
        """Say whether one file holds all of these words."""
        wanted = [word.encode(errors="replace") for word in words]
        return any(all(word in text for word in wanted) for text in self._texts.values())

    def names(self, stem: str) -> bool:
        """Say whether any code spells out a binary's name."""
        return bool(self._naming(stem))

    def loads_at_import(self, stem: str) -> bool:
        """Say whether importing a top-level package reaches that name, with no way round it."""
        word = _word(stem)
        naming = (name for name in self._naming(stem) if word.search(_spelled(self._eager(name))))
        return any(name in self._imported for name in naming)

    def does_without(self, stem: str) -> bool:
        """Say whether a module is imported, and only ever where its failure is caught."""
        guarded = set()
        for name in (one for one in self._naming(stem) if not re.search(r"\btests?[/_]", one)):
            nodes = list(ast.walk(self._parsed(name)))
            inside = {one for node in filter(_swallows, nodes) for one in ast.walk(node)}
            imports = (
                n for n in nodes if any(m.rpartition("/")[2] == stem for m in _modules([n], ()))
            )
            guarded |= {node in inside for node in imports}
        return guarded == {True}

    def _naming(self, stem: str) -> list[str]:
        word, plain = _word(stem), stem.removeprefix("lib").encode(errors="replace")
        texts = self._texts.items()
        return [n for n, text in texts if plain in text and word.search(text.decode("latin-1"))]

    @functools.cached_property
    def _texts(self) -> dict[str, bytes]:
        files = self._files.items()
        return {name: path.read_bytes() for name, path in files if path.stat().st_size < _LONGEST}

    @functools.cached_property
    def _imported(self) -> set[str]:
        def is_top(path: PurePosixPath) -> bool:
            above = (f"{folder}/__init__.py" for folder in path.parents[1:])
            is_package = path.name == "__init__.py" and not any(n in self._texts for n in above)
            return is_package or len(path.parts) == 1

        pending = [name for name in self._texts if is_top(PurePosixPath(name))]
        found = set(pending)
        while pending:
            name = pending.pop()
            for module in _modules(self._eager(name), PurePosixPath(name).parent.parts):
                for file in {f"{module}.py", f"{module}/__init__.py"} & self._texts.keys() - found:
                    found.add(file)
                    pending.append(file)
        return found

    def _parsed(self, name: str) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._texts[name])
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])

    def _eager(self, name: str) -> list[ast.AST]:
        """Return what a file always runs, with the functions of its own that this calls."""
        module = self._parsed(name)
        functions = {one.name: one.body for one in module.body if isinstance(one, ast.FunctionDef)}
        nodes: list[ast.AST] = [module]
        for node in nodes:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                nodes += functions.pop(node.func.id, [])
            if not (is_docstring or isinstance(node, _NOT_AT_ONCE) or _swallows(node)):
                nodes += ast.iter_child_nodes(node)
        return nodes


def _swallows(node: ast.AST) -> bool:
    """Say whether a statement lets its body fail. A handler that raises again does not."""
    if isinstance(node, ast.With):
        return any("suppress" in ast.unparse(item.context_expr) for item in node.items)
    return isinstance(node, ast.Try) and any(
        not isinstance(handler.body[-1], ast.Raise) for handler in node.handlers
    )


def _word(stem: str) -> re.Pattern[str]:
    """A library's name may be put together from its stem, which then stands in quotes."""
    short = re.escape(stem.removeprefix("lib"))
    return re.compile(rf"\b{re.escape(stem)}\b|[\"']{short}[\"'.]")


def _spelled(nodes: list[ast.AST]) -> str:
    texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return " ".join([*(f'"{text}"' for text in texts), *_modules(nodes, ())])


def _modules(nodes: list[ast.AST], package: tuple[str, ...]) -> Iterator[str]:
    """Yield each module that the imports may load, as a path without its ending."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            base: list[str] = []
            if isinstance(node, ast.ImportFrom):
                base += package[: len(package) - node.level + 1] if node.level else ()
                base += node.module.split(".") if node.module else ()
            for alias in node.names:
                parts = [*base, *alias.name.split(".")]
                yield from ("/".join(parts[: n + 1]) for n in range(len(parts)))
