"""Digests wheelyard's own code, for the cache key of a result which that code makes.

The code is found by following imports, so there is no list of files to keep up to date.
Nothing is imported or parsed, since a cached run has no time for either. The import statements
are matched as text, and a test holds that against Python's parser for every module.

Nearly all code reaches ``_systems.protocol``, and that leads to all of every system. So what a
slot imports counts only if the code that was found names the slot: a build asks for the toolchain
and not for the editor, so a change to the repair does not repeat it. For a made-up module:

    _build/x.py                imports the protocol, and reads the attribute `toolchain`
    _systems/protocol.py       names each system's `system.py`
    _systems/linux/system.py   is found, and each of its methods is a slot, set aside for now
      def toolchain(self)      a found file has a dot and this name, so its imports are followed
      def editor(self)         none has, so its imports are not

A slot's imports may name further slots, so the search repeats until nothing new is found.
Comments and docstrings count as text too. That can only add files to a key.
"""

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core import files

# Each pattern starts with fixed text, which lets `re` skip through a file quickly.
_FROM_IMPORT = re.compile(r"from (wheelyard\._[\w.]+) import (\([^)]*\)|.*)")
_IMPORT = re.compile(r"import (wheelyard\._[\w.]*\w)")
# A module for a child process. One that ends in an f-string's field stands for its package.
_NAMED_MODULE = re.compile(r'"(wheelyard\._[\w.]*\w)(?:"|\.\{(?!\w+\}\.\w+"))')
# With such a field in the middle, it stands for that module of each subpackage.
_IN_EACH_PACKAGE = re.compile(r'"(wheelyard\._[\w.]*\w)\.\{\w+\}\.(\w+)"')
_ONLY_FOR_TYPES = re.compile(r"\nif TYPE_CHECKING:.*(?:\n(?: .*|(?=\n)))*")  # This never runs.
_MODULE_NAME = re.compile(r"wheelyard\._[\w.]+")
_FILES_OF_SLOTS = ("system.py", "slot.py")
_METHOD = re.compile(r"\n    def (\w+)\(.*(?:\n(?:(?: {8}| {4}\)).*|(?=\n)))*")
# A script that is copied out, and never imported.
_NAMED_SCRIPT = re.compile(r'with_name\("(\w+\.py)"\)')


@functools.cache
def digest(*modules: str) -> str:
    """Digest some modules, all of wheelyard that they use, and the data files beside all those.

    A name is dotted, as ``__name__`` is. That of a package stands for every module in it.
    A name that does not exist is a ``LookupError``, since it would quietly leave code out.
    """
    return files.digest({_relative(path): _sha256(path) for path in closure(*modules)})


def closure(*modules: str) -> set[Path]:
    """Return the files that ``digest`` covers."""
    found: set[Path] = set()
    pending = [path for name in modules for path in _modules_named(name)]
    unused_slots: dict[str, list[Path]] = {}  # Each slot's files, in all systems together.
    while pending:
        while pending:
            path = pending.pop()
            if path not in found:
                found.add(path)
                pending += _used_by(path)
                for slot, paths in _slots_of(path):
                    unused_slots.setdefault(slot, []).extend(paths)
        for slot in list(unused_slots):
            if any(f".{slot}" in _without_module_names(path) for path in found):
                pending += unused_slots.pop(slot)
    for folder in {path.parent for path in found}:
        found.update(_data_files(folder))
    return found


@functools.cache
def _code_of(module: Path) -> str:
    return _ONLY_FOR_TYPES.sub("", module.read_text("utf-8"))


@functools.cache
def _without_module_names(module: Path) -> str:
    """Return the code in which to look for a slot's use. A module may be named like a slot."""
    return _MODULE_NAME.sub("", _code_of(module))


@functools.cache
def _slots_of(module: Path) -> list[tuple[str, list[Path]]]:
    """Return each slot that a module fills, with the files that it uses when it is asked for."""
    methods = _METHOD.finditer(_code_of(module)) if module.name in _FILES_OF_SLOTS else ()
    return [(method[1], _named_in(method[0], module)) for method in methods]


@functools.cache
def _used_by(module: Path) -> list[Path]:
    """Return the files that a module uses, apart from those of its slots."""
    text = _code_of(module)
    if module.name in _FILES_OF_SLOTS:
        text = _METHOD.sub("", text)
    used = _named_in(text, module)
    # Python runs a module's packages first. The top one only starts the front ends.
    package = module.parent.parent if module.name == "__init__.py" else module.parent
    if package != files.PACKAGE:
        used.append(package / "__init__.py")
    return used


def _named_in(text: str, module: Path) -> list[Path]:
    """Return the files that a piece of a module's code imports, or names in a string."""
    used = [_file_of(name) for name in _IMPORT.findall(text)]
    for source, names in _FROM_IMPORT.findall(text):
        used += _imported_from(source, names)
    for name in _NAMED_MODULE.findall(text):
        used += _modules_named(name)
    used += [module.with_name(name) for name in _NAMED_SCRIPT.findall(text)]
    for package, name in _IN_EACH_PACKAGE.findall(text):
        used += _file_of(package).parent.glob(f"*/{name}.py")
    return used


def _imported_from(source: str, names: str) -> Iterator[Path]:
    """Yield the files behind ``from source import names``. A name need not be a module."""
    file = _file_of(source)
    yield file
    if file.name == "__init__.py":
        for name in re.findall(r"\w+", names):
            if submodule := _find(f"{source}.{name}"):
                yield submodule


def _modules_named(name: str) -> list[Path]:
    file = _file_of(name)
    return list(file.parent.rglob("*.py")) if file.name == "__init__.py" else [file]


def _file_of(name: str) -> Path:
    if file := _find(name):
        return file
    raise LookupError(f"wheelyard has no module {name}")


@functools.cache
def _find(name: str) -> Path | None:
    top, *parts = name.split(".")
    if top != "wheelyard" or not parts:
        return None
    path = files.PACKAGE.joinpath(*parts)
    for file in (path.with_suffix(".py"), path / "__init__.py"):
        if file.is_file():
            return file
    return None


@functools.cache
def _data_files(folder: Path) -> list[Path]:
    """Return what a package holds beside its modules and subpackages, such as ``native/*.c``."""
    found = []
    for path in folder.iterdir():
        if path.suffix == ".py" or path.name == "__pycache__" or path.name.startswith("."):
            continue
        if path.is_file():
            found.append(path)
        elif not (path / "__init__.py").exists():
            found += [file for file in path.rglob("*") if _is_data(file)]
    return found


def _is_data(path: Path) -> bool:
    return path.is_file() and path.parent.name != "__pycache__"


@functools.cache
def _relative(path: Path) -> str:
    return path.relative_to(files.PACKAGE).as_posix()


_sha256 = functools.cache(files.text_sha256)
