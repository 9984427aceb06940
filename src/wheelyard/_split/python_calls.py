"""What is known of a call in Python code that is not run: mostly, what its name says."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from wheelyard._split.python_scopes import Scope

RESOLVING = {"resolve", "realpath", "readlink"}
MATCHING = {"glob", "iglob", "rglob"}
LISTING = {"listdir", "scandir", "iterdir", "walk", "glob", "iglob", "rglob"}
# Of importlib.resources and its forerunners.
IN_THE_PACKAGE = {"files", "resource_filename", "locate_file"}
# Their result may be the path that they were given.
KEEPING = {
    *("Path", "PurePath", "str", "fspath", "fsencode", "as_posix", "encode", "format", "as_file"),
    *("join", "joinpath", "with_name", "with_suffix", "dirname", "abspath", "absolute", "normpath"),
    *("list", "tuple", "set", "sorted", "next", "iter", "min", "max", "get", "getenv", "path"),
    *("filter", "reversed", "enumerate", "zip", "dict", "frozenset", "cast", "fsdecode"),
    *("enter_context", "__enter__", "PosixPath", "PurePosixPath", "quote", "repr", "getattr"),
    *(name for kind in (str, bytes, list, dict, set, PurePosixPath, os.path) for name in dir(kind)),
    *RESOLVING,
    *LISTING,
    *IN_THE_PACKAGE,
}
# Methods that put their arguments into a container.
COLLECTING = {"append", "extend", "insert", "add", "update", "setdefault"}
OF_CTYPES = {"CDLL", "PyDLL", "WinDLL", "OleDLL", "LoadLibrary"}
RUNNING = {
    *("run", "call", "check_call", "check_output", "Popen", "system"),
    *("execv", "execve", "execvp", "execl", "spawnv"),
}
OTHER_LOADERS = {"dlopen", "load_library", "load_library_permanently", "ExecutionEngine"}
_PRINTING = {"print", "debug", "info", "warn", "warning", "error", "exception", "exit"}
# A stand-in serves for these as its binary would, and their results are no paths.
HARMLESS = {
    *OF_CTYPES,
    *OTHER_LOADERS,
    *("spec_from_file_location", "ExtensionFileLoader", "import_module", "add_dll_directory"),
    *RUNNING,
    *("exists", "isfile", "isdir", "is_file", "is_dir", "access", "isinstance", "len", "bool"),
    *("which", "any", "all", "startswith", "endswith"),
    *_PRINTING,
    "write",
}
EXCEPTION = re.compile(r"(Error|Exception|Warning|Exit)$")
COPYING = {"copy", "copy2", "copyfile", "copy_file", "link", "symlink"}
ARCHIVING = {"write", "add"}  # Of a ZipFile or a TarFile.
COPYING_FOLDERS = {"copytree", "copy_tree", "make_archive"}
READING = {"open", "read_bytes", "read_binary", "open_binary", "get_data", "fromfile"}
# These give what a file holds, or put that into the object that they are called on.
READING_TEXT = {*READING, "read_text", "open_text", "read", "read_file"}
HASHING = re.compile(r"hashlib|sha\d|md5|blake2|digest")
_PARSERS = {"json", "tomllib", "tomli", "toml", "yaml"}
_CTYPES_LOADERS = {"cdll", "pydll", "windll", "oledll"}
_BEFORE_WINMODE = 5  # CDLL's parameters.


def has_default_flags(call: ast.Call, name: str) -> bool:
    """Say whether a load surely has ctypes' own flags, with which Windows looks beside the DLL."""
    if name == "LoadLibrary":  # _ctypes and win32api have one too, which is Windows' own.
        return last_name(getattr(call.func, "value", None)) in _CTYPES_LOADERS
    is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    is_named = any(word.arg in ("winmode", None) for word in call.keywords)
    return not (is_unpacked or is_named or len(call.args) > _BEFORE_WINMODE)


def takes_a_message(name: str) -> bool:
    """Say whether a call's text is for people. In that, a word such as "install" is no command."""
    return name in _PRINTING or bool(EXCEPTION.search(name))


def parses(call: ast.Call, name: str) -> bool:
    """Say whether a call only takes in an open file or its text, which may name a binary."""
    owner = last_name(getattr(call.func, "value", None))
    return owner in _PARSERS or (name in ("read", "readlines", "read_text") and not call.args)


def opens_archive(call: ast.Call, name: str) -> bool:
    owner = last_name(getattr(call.func, "value", None))
    return name in ("ZipFile", "TarFile") or (name == "open" and owner in ("tarfile", "TarFile"))


def last_step(node: ast.AST) -> ast.expr | None:
    """Return ``name`` of ``folder / name``, ``join(folder, name)`` and ``f"{folder}/{name}"``."""
    match node:
        case ast.BinOp(_, ast.Div(), step):
            return step
        case ast.Call(function, [_, *_, step]) if last_name(function) in ("join", "Path"):
            return step
        case ast.Call(ast.Attribute(attr="joinpath" | "with_name"), [*_, step]):
            return step
        case ast.JoinedStr([*_, ast.Constant(str() as text), step]) | ast.BinOp(
            ast.BinOp(right=ast.Constant(str() as text)), ast.Add(), step
        ) if text.endswith("/"):
            return step
    return None


def last_name(node: ast.expr | None) -> str:
    """Return ``environ`` of both ``os.environ`` and ``environ``."""
    return getattr(node, "attr", getattr(node, "id", ""))


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(word.value for word in call.keywords)]


def bound(call: ast.Call, parameters: ast.arguments) -> Iterator[tuple[str, ast.expr]]:
    """Yield each argument with every parameter that may take it."""
    positional = [arg.arg for arg in (*parameters.posonlyargs, *parameters.args)]
    positional = [name for name in positional if name not in ("self", "cls")]
    named = [*positional, *(arg.arg for arg in parameters.kwonlyargs)]
    rest = [arg.arg for arg in (parameters.vararg, parameters.kwarg) if arg]
    is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    for index, argument in enumerate(call.args):
        own = positional[index : index + 1] or rest
        names = [*positional, *rest] if is_unpacked else own
        yield from ((name, argument) for name in names)
    for word in call.keywords:
        if word.arg is None:  # As in f(**options).
            names = [*named, *rest]
        elif word.arg in named:
            names = [word.arg]
        else:
            names = rest
        yield from ((name, word.value) for name in names)


def name_of(call: ast.Call, scope: Scope) -> str:
    """Return ``copy`` for ``shutil.copy(...)``, also if it was imported under another name."""
    if isinstance(call.func, ast.Name):
        return scope.imported_as.get(call.func.id, call.func.id)
    return getattr(call.func, "attr", "")
