"""Follows paths through a wheel's Python code, to see what it does with the wheel's files.

Nothing is run. Each expression is reduced to the texts that went into it, and each variable,
attribute and function stands for all that is ever given to its name. So in

    HERE = Path(__file__).resolve().parent      # in paths.py
    def runtime(): return HERE / "librt.so"
    shutil.copy(paths.runtime(), output)        # in another module

the first argument of ``copy`` has the text "librt.so", starts in the package, and is resolved.
"""

import ast
import collections
import fnmatch
import functools
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

_ROUNDS = 4  # How many names a path is followed through, against the order of the files.
_MOST_NAMESAKES = 4
_RESULT = "return"  # No variable can have this name.
# Other modules are not parsed. MLIR's generated ones are huge, and only exclude their __file__
# from tracebacks.
_HANDLES_PATHS = re.compile(
    rb"(?<!_exclusion\()__file__|__path__|importlib|_resources|\.so\b|shutil|zipfile|tarfile|\bopen\(|read_bytes|PRELOAD"
)
_PLACEHOLDER = re.compile(r"%\w|\{\w*\}")
_LETTER = re.compile("[A-Za-z]")
_FILE_TEXT = re.compile(r"[\w.+*?/%{}=:-]+")

_RESOLVING = {"resolve", "realpath", "readlink"}
_LISTING = {"listdir", "scandir", "iterdir", "walk", "glob", "iglob", "rglob"}
_IN_THE_PACKAGE = {"files", "resource_filename", "locate_file"}
_KEEPING = {
    *("Path", "PurePath", "str", "fspath", "fsencode", "as_posix", "encode", "format", "as_file"),
    *("join", "joinpath", "with_name", "with_suffix", "dirname", "abspath", "absolute", "normpath"),
    *("list", "tuple", "set", "sorted", "next", "iter", "min", "max", "get", "getenv", "path"),
    *_RESOLVING,
    *_LISTING,
    *_IN_THE_PACKAGE,
}
_COPYING = {"copy", "copy2", "copyfile", "copy_file", "link"}
_ARCHIVING = {"write", "add"}  # Of a ZipFile or a TarFile.
_COPYING_FOLDERS = {"copytree", "copy_tree", "make_archive"}
_READING = {"open", "read_bytes", "read_binary", "open_binary", "get_data", "fromfile"}
_COPYING_COMMANDS = {"cp", "install", "rsync", "scp", "tar", "push", "cat", "objcopy"}
_PRELOADING = re.compile(r"LD_PRELOAD|LD_AUDIT")
_HASHING = re.compile(r"hashlib|sha\d|md5|blake2|digest")


@dataclass(frozen=True)
class Value:
    """What went into an expression. ``starts`` are the folders of the wheel that it starts from."""

    texts: frozenset[str] = frozenset()
    starts: frozenset[PurePosixPath] = frozenset()
    is_resolved: bool = False  # Symbolic links in it were followed.
    is_listed: bool = False  # It may be any file in a folder.

    def __or__(self, other: "Value") -> "Value":
        if self is other or other is _NOTHING:
            return self
        if self is _NOTHING:
            return other
        return Value(
            self.texts | other.texts,
            self.starts | other.starts,
            self.is_resolved or other.is_resolved,
            self.is_listed or other.is_listed,
        )

    def may_be(self, member: str) -> bool:
        """Say whether this may be the path of a file in the wheel."""
        path = PurePosixPath(member)
        names = {_last_step(text) for text in self.texts} - {"", ".", ".."}
        if path.name in names or (self.starts and path.name.partition(".so")[0] in names):
            return True
        if not self.starts:
            return False
        patterns = [name for name in names if "*" in name and _LETTER.search(name)]
        if any(fnmatch.fnmatchcase(path.name, pattern) for pattern in patterns):
            return True
        if patterns or not self.is_listed:
            return False
        if names:
            return not names.isdisjoint(path.parent.parts)
        return any(path.is_relative_to(start) for start in self.starts)


_NOTHING = Value()
# These stand for all the texts that bear on none of the files.
_OTHER_NAME = Value(texts=frozenset(["other name"]))
_OTHER_PATTERN = Value(texts=frozenset(["other pattern *"]))
_RESOLVED = Value(is_resolved=True)
_LISTED = Value(is_listed=True)


@dataclass(frozen=True)
class Use:
    """One thing that a module does with a path: copies, reads, hashes, preloads or resolves."""

    module: str
    verb: str
    path: Value


@dataclass(frozen=True, eq=False)
class _Scope:
    """A function or a module's top level, with the nodes that are in no function below it."""

    module: str
    function: ast.FunctionDef | ast.AsyncFunctionDef | None
    nodes: list[ast.AST]
    makes_archives: bool


def uses(modules: Mapping[str, bytes], files: Collection[str]) -> set[Use]:
    """Return what modules do with paths that may be those of ``files``. Both are as installed."""
    scopes: list[_Scope] = []
    for module, source in modules.items():
        if _HANDLES_PATHS.search(source):
            scopes += _scopes(module, source)
    flow = _Flow(scopes, files)
    for _ in range(_ROUNDS):
        before = dict(flow.values)
        for scope in scopes:
            flow.assign_all(scope)
        if flow.values == before:
            break
    return {
        use for scope in scopes for use in flow.uses_in(scope) if use.path.texts or use.path.starts
    }


def _scopes(module: str, source: bytes) -> Iterator[_Scope]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are for the module's author.
            pending: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError, RecursionError):
        # It is a template, or for a newer Python. Each line that parses alone still counts.
        pending = [ast.Module(list(_statements_by_line(source)), [])]
    makes_archives = b"zipfile" in source or b"tarfile" in source
    for top in pending:  # The list grows as it is read.
        nodes = list(ast.iter_child_nodes(top))
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                pending.append(node)
            else:
                nodes += ast.iter_child_nodes(node)
        function = top if isinstance(top, ast.FunctionDef | ast.AsyncFunctionDef) else None
        kinds = (ast.stmt, ast.Call, ast.withitem, ast.comprehension, ast.NamedExpr, ast.Dict)
        nodes = [node for node in nodes if isinstance(node, kinds)]
        yield _Scope(module, function, nodes, makes_archives)


def _statements_by_line(source: bytes) -> Iterator[ast.stmt]:
    for line in map(bytes.strip, source.splitlines()):
        try:
            with warnings.catch_warnings(action="ignore"):
                yield from ast.parse(line + b" pass" if line.endswith(b":") else line).body
        except (SyntaxError, ValueError):
            continue


class _Flow:
    """The value of each name. A function's variables are its own, and all else is shared."""

    def __init__(self, scopes: Iterable[_Scope], files: Collection[str]) -> None:
        steps = {step for file in files for step in file.split("/")}
        steps |= {step.partition(".so")[0] for step in steps}
        self._text = functools.cache(functools.partial(_text, steps=steps))
        self.values: dict[tuple[object, str], Value] = {}
        self._functions = collections.defaultdict(list)
        for scope in scopes:
            if scope.function:
                self._functions[scope.function.name].append(scope)

    def assign_all(self, scope: _Scope) -> None:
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
                case ast.Return(value=ast.expr() as value) if scope.function:
                    result = self._value(value, scope)
                    self._add((scope, _RESULT), result)
                    if scope.function.decorator_list:  # It may be a property.
                        self._add((None, scope.function.name), result)
                case ast.Call(ast.Attribute(target, "append" | "extend"), [value]):
                    self._assign(target, value, scope)
                case ast.Call():
                    self._pass_arguments(node, scope)

    def uses_in(self, scope: _Scope) -> Iterator[Use]:
        calls = [node for node in scope.nodes if isinstance(node, ast.Call)]
        # A stand-in changes whenever its binary does, so it serves as the key of a cache.
        reads = "hashes" if any(_HASHING.search(_name(call.func)) for call in calls) else "reads"
        for node in scope.nodes:
            for verb, path in self._uses(node, scope, reads):
                yield Use(scope.module, verb, path)

    def _uses(self, node: ast.AST, scope: _Scope, reads: str) -> Iterator[tuple[str, Value]]:
        match node:
            case ast.Call():
                yield from self._uses_in_call(node, scope, reads)
            case ast.Assign([ast.Subscript(slice=key)], value) | ast.AugAssign(
                ast.Subscript(slice=key), _, value
            ):
                if _is_preload(self._value(key, scope)):
                    yield "preloads", self._value(value, scope)
            case ast.Dict(keys, values):
                for dict_key, value in zip(keys, values, strict=True):
                    if dict_key and _is_preload(self._value(dict_key, scope)):
                        yield "preloads", self._value(value, scope)
            case ast.Return(ast.expr() as value):
                if (path := self._value(value, scope)).is_resolved:
                    yield "resolves", path

    def _uses_in_call(
        self, call: ast.Call, scope: _Scope, reads: str
    ) -> Iterator[tuple[str, Value]]:
        name = _name(call.func)
        arguments = self._union([*call.args, *(word.value for word in call.keywords)], scope)
        first = self._union([*call.args, *(word.value for word in call.keywords)][:1], scope)
        receiver = (
            self._value(call.func, scope) if isinstance(call.func, ast.Attribute) else _NOTHING
        )
        if name in _COPYING_FOLDERS:
            yield "copies", (arguments if name == "make_archive" else first) | _LISTED
        elif name in _COPYING or (name in _ARCHIVING and scope.makes_archives):
            yield "copies", first
        elif name in _READING:
            yield reads, receiver | (first if name == "open" else arguments)
        elif arguments.starts and arguments.texts & _COPYING_COMMANDS:
            yield "copies", arguments
        if _is_preload(arguments) or any(
            _PRELOADING.match(word.arg or "") for word in call.keywords
        ):
            yield "preloads", arguments
        if arguments.is_resolved and name not in _KEEPING:
            yield "resolves", arguments

    def _assign(self, target: ast.expr, source: ast.expr, scope: _Scope) -> None:
        match target:
            case ast.Name(name):
                value = self._value(source, scope)
                self._add((scope if scope.function else scope.module, name), value)
                if not scope.function:  # Other modules may import it.
                    self._add((None, name), value)
            case ast.Attribute(attr=name):
                self._add((None, name), self._value(source, scope))
            case ast.Tuple(elements):
                for element in elements:
                    self._assign(element, source, scope)

    def _pass_arguments(self, call: ast.Call, scope: _Scope) -> None:
        for callee in self._callees(call, scope):
            assert callee.function is not None
            parameters = [
                arg.arg for arg in callee.function.args.args if arg.arg not in ("self", "cls")
            ]
            named = [(word.arg, word.value) for word in call.keywords if word.arg]
            for name, argument in [*zip(parameters, call.args, strict=False), *named]:
                self._add((callee, name), self._value(argument, scope))

    def _callees(self, call: ast.Call, scope: _Scope) -> list[_Scope]:
        """Of many functions of one name, such as ``run``, only the module's own can be told."""
        named = self._functions.get(_name(call.func), [])
        if len(named) > _MOST_NAMESAKES:
            named = [callee for callee in named if callee.module == scope.module]
        return named if len(named) <= _MOST_NAMESAKES else []

    def _add(self, key: tuple[object, str], value: Value) -> None:
        if value is not _NOTHING:
            self.values[key] = self.values.get(key, _NOTHING) | value

    def _union(self, nodes: Iterable[ast.AST], scope: _Scope) -> Value:
        result = _NOTHING
        for node in nodes:
            result |= self._value(node, scope)
        return result

    def _value(self, node: ast.AST, scope: _Scope) -> Value:
        match node:
            case ast.Name("__file__" | "__path__") | ast.Attribute(attr="__file__" | "__path__"):
                return _folder_of(scope.module)
            case ast.Constant(str() as text):
                return self._text(text)
            case ast.Name(name):
                keys = ((scope, name), (scope.module, name), (None, name))
                return next(filter(None, map(self.values.get, keys)), _NOTHING)
            case ast.Attribute(owner, "parent" | "parents" | "path"):
                return self._value(owner, scope)
            case ast.Attribute(owner, name) if name in _KEEPING | _READING:
                return self._value(owner, scope)
            case ast.Attribute(attr=name):
                return self.values.get((None, name), _NOTHING)
            case ast.Call():
                return self._result(node, scope)
            case ast.JoinedStr(parts):
                return self._joined(parts, scope)
            case ast.BinOp(op=ast.Add()):
                return self._joined(_terms(node), scope)
            case ast.Compare() | ast.Lambda():
                return _NOTHING
        return self._union(ast.iter_child_nodes(node), scope)

    def _result(self, call: ast.Call, scope: _Scope) -> Value:
        name = _name(call.func)
        if name not in _KEEPING:
            callees = self._callees(call, scope)
            results = [self.values.get((callee, _RESULT), _NOTHING) for callee in callees]
            return functools.reduce(Value.__or__, results, _NOTHING)
        receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        value = self._union([*receiver, *call.args], scope)
        if name in _IN_THE_PACKAGE:
            value |= _folder_of(scope.module)
        if name in _RESOLVING:
            value |= _RESOLVED
        return value | _LISTED if name in _LISTING else value

    def _joined(self, parts: list[ast.expr], scope: _Scope) -> Value:
        """``f"lib{name}.so"`` gives the pattern ``lib*.so``, and all that went into ``name``."""
        value = self._union([part for part in parts if not isinstance(part, ast.Constant)], scope)
        pieces = [str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts]
        pattern = "".join(pieces)
        for word in pattern.split():  # It may be a command line.
            value |= self._text(word)
        return value


def _text(text: str, steps: Collection[str]) -> Value:
    """Keep a text only if it bears on the files. A package has far too many to carry along."""
    if not (_FILE_TEXT.fullmatch(text) and text.strip("*./")):
        return _NOTHING
    text = _PLACEHOLDER.sub("*", text)
    kept = Value(texts=frozenset([text]))
    name = _last_step(text)
    if text in _COPYING_COMMANDS or _is_preload(kept):
        return kept
    if "*" not in name:
        return kept if name in steps else _OTHER_NAME
    is_of_interest = _LETTER.search(name) and fnmatch.filter(steps, name)
    if is_of_interest:
        return kept
    return _OTHER_PATTERN if _LETTER.search(name) else _NOTHING


def _last_step(text: str) -> str:
    """Return ``librt.so`` of ``LD_PRELOAD=*/librt.so``, and ``runtime`` of ``runtime/*``."""
    return re.split("[/=:]", text.removesuffix("/*").rstrip("/"))[-1]


@functools.cache
def _folder_of(module: str) -> Value:
    return Value(starts=frozenset([PurePosixPath(module).parent]))


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return [*_terms(node.left), *_terms(node.right)]
    return [node]


def _name(function: ast.expr) -> str:
    return getattr(function, "attr", None) or getattr(function, "id", "")


def _is_preload(value: Value) -> bool:
    return any(map(_PRELOADING.match, value.texts))
