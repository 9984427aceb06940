"""What a wheel's Python code says about which binaries are loaded, and when. None of it is run."""

import ast
import functools
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from wheelyard._wheel.unpacked import SITE, UnpackedWheel

_PYTHON_OR_IR = (".py", ".mlir", ".ll")
_MAY_NOT_RUN = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.If)
_LARGEST_SOURCE = 2 * 10**6  # A larger file is data, and parsing it would take gigabytes.
_TEST_FILE = re.compile(r"\btests?[/_]")


class Code:
    """The Python files of a wheel, by their paths below ``site-packages``."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = {name: path for name, path in files.items() if name.endswith(".py")}
        self._with_ir = [path for name, path in files.items() if name.endswith(_PYTHON_OR_IR)]

    @classmethod
    def of(cls, tree: UnpackedWheel, files: Iterable[Path]) -> "Code":
        """Take the code among an unpacked wheel's ``files``."""
        return cls({tree.install_path(path).removeprefix(f"{SITE}/"): path for path in files})

    @functools.cached_property
    def text(self) -> bytes:
        """All of the Python code, and the IR that it may compile, for a search across files."""
        return b"\n".join(path.read_bytes() for path in self._with_ir)

    def quotes(self, file_name: str) -> bool:
        """Say whether a string ends with a file's whole name."""
        name = file_name.encode(errors="surrogateescape")
        return name + b'"' in self.text or name + b"'" in self.text

    def preloads(self, file_name: str) -> bool:
        """Say whether ctypes may be given this very file, before anything needs it."""
        return b"ctypes" in self.text and self.quotes(file_name)

    def has(self, *words: str) -> bool:
        """Say whether one file holds all of these words."""
        wanted = [word.encode(errors="replace") for word in words]
        return any(all(map(source.__contains__, wanted)) for source in self._sources.values())

    def holding(self, word: str) -> dict[str, bytes]:
        """Return the source of each file that has a word."""
        return {file: text for file, text in self._sources.items() if word.encode() in text}

    def names(self, stem: str) -> bool:
        """Say whether any code spells out a binary's name."""
        return bool(self._files_naming(stem))

    def imports(self, module: str) -> bool:
        """Say whether an import statement names a module, given as a path without its ending."""
        for file in self._files_naming(module.rpartition("/")[2]):
            if module in _modules(ast.walk(self._parsed(file)), PurePosixPath(file).parent.parts):
                return True
        return False

    def loads_at_import(self, stem: str) -> bool:
        """Say whether importing a top-level package surely runs code that names a binary."""
        pattern = _name_pattern(stem)
        for file in self._files_naming(stem):
            nodes = self._always_run(file)
            words = [*(f'"{text}"' for text in _strings(nodes)), *_modules(nodes)]
            if pattern.search(" ".join(words)) and file in self._imported:
                return True
        return False

    def names_file_at_import(self, file_name: str) -> bool:
        """Say whether importing a top-level package surely builds a path to a file of this name."""
        for file in self._files_naming(file_name):
            names = (text.rpartition("/")[2] for text in _strings(self._always_run(file)))
            if file_name in names and file in self._imported:
                return True
        return False

    def does_without(self, stem: str) -> bool:
        """Say whether a module is imported, and only ever where its failure is caught."""
        is_imported = False
        for file in self._files_naming(stem):
            if _TEST_FILE.search(file):
                continue
            nodes = list(ast.walk(self._parsed(file)))
            guarded: set[ast.AST] = set()
            for guard in filter(_swallows_errors, nodes):
                guarded.update(ast.walk(guard))
            for node in nodes:
                if any(module.rpartition("/")[2] == stem for module in _modules([node])):
                    if node not in guarded:
                        return False
                    is_imported = True
        return is_imported

    def _files_naming(self, stem: str) -> list[str]:
        pattern = _name_pattern(stem)
        # The plain search is much faster, and rules out nearly every file.
        plain = stem.removeprefix("lib").encode(errors="replace")
        return [
            file
            for file, source in self._sources.items()
            if plain in source and pattern.search(source.decode("latin-1"))
        ]

    @functools.cached_property
    def _sources(self) -> dict[str, bytes]:
        return {
            file: path.read_bytes()
            for file, path in self._files.items()
            if path.stat().st_size < _LARGEST_SOURCE
        }

    @functools.cached_property
    def _imported(self) -> set[str]:
        """The files that surely run when the top-level packages are imported."""
        pending = list(filter(self._is_top_level, self._sources))
        found = set(pending)
        while pending:
            file = pending.pop()
            package = PurePosixPath(file).parent.parts
            for module in _modules(self._always_run(file), package):
                for candidate in (f"{module}.py", f"{module}/__init__.py"):
                    if candidate in self._sources and candidate not in found:
                        found.add(candidate)
                        pending.append(candidate)
        return found

    def _is_top_level(self, file: str) -> bool:
        path = PurePosixPath(file)
        if path.name != "__init__.py":
            return len(path.parts) == 1
        return not any(f"{folder}/__init__.py" in self._sources for folder in path.parents[1:])

    def _parsed(self, file: str) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._sources[file])
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])

    def _always_run(self, file: str) -> list[ast.AST]:
        """Return the nodes that run whenever a file is imported.

        A branch, a function's body and a guarded block may not run. The body of a function that
        the file defines and then calls by its name does.
        """
        module = self._parsed(file)
        bodies = {node.name: node.body for node in module.body if isinstance(node, ast.FunctionDef)}
        nodes: list[ast.AST] = [module]
        for node in nodes:  # The list grows as it is read.
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                nodes += bodies.pop(node.func.id, [])
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not (is_docstring or isinstance(node, _MAY_NOT_RUN) or _swallows_errors(node)):
                nodes += ast.iter_child_nodes(node)
        return nodes


def _swallows_errors(node: ast.AST) -> bool:
    """Say whether a statement lets its body fail. A handler that raises again does not."""
    if isinstance(node, ast.With):
        return any("suppress" in ast.unparse(item.context_expr) for item in node.items)
    if isinstance(node, ast.Try):
        return any(not isinstance(handler.body[-1], ast.Raise) for handler in node.handlers)
    return False


def _name_pattern(stem: str) -> re.Pattern[str]:
    """Match a binary's stem. For ``libcore``, a quoted ``"core"`` counts too."""
    short = re.escape(stem.removeprefix("lib"))
    return re.compile(rf"\b{re.escape(stem)}\b|[\"']{short}[\"'.]")


def _strings(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def _modules(nodes: Iterable[ast.AST], package: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield each module that the imports may load, as a path without its ending."""
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        base: list[str] = []
        if isinstance(node, ast.ImportFrom) and node.level:
            base += package[: len(package) - node.level + 1]
        if isinstance(node, ast.ImportFrom) and node.module:
            base += node.module.split(".")
        for alias in node.names:
            parts = [*base, *alias.name.split(".")]
            for depth in range(1, len(parts) + 1):
                yield "/".join(parts[:depth])
