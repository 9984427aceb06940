"""Reads from a binary's strings which files it may open at run time. No load command lists them.

the string                   is looked for
libplugin.dylib              on the run paths
@rpath/plugins/backend.so    on the run paths
libbackend_%s.dylib          on the run paths, as each file that fits
@loader_path/../x.dylib      from the binary's own folder
kernels.metallib             from there too, if the binary asks where it is
/build/libplugin.dylib       on this machine alone
"""

import functools
import os
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from wheelyard._facts.code import Code
from wheelyard._facts.lookups import HEADERS
from wheelyard._repair import opened_files
from wheelyard._systems.macos.loader import LOADER_PATH, RPATH, is_relative
from wheelyard._systems.macos.macho import MachO

_ENDINGS = (".dylib", ".so", ".bundle")  # CMake ends a plugin's name with .so on macOS too.
_ENDING = re.compile(rb"\.(?:dylib|so|bundle)(?=\0)|\.framework/[\w./+-]+(?=\0)")
_PATH = re.compile(rb"[\w.+/@%{}-]+")
_PLACEHOLDER = re.compile(r"%\w|\{\w*\}")
_FILE_STRING = re.compile(rb"\0(?:@loader_path/|(?:%s)?/)?([\w./+-]*\w\.\w+)(?=\0)")
_FROM_LOADER = re.compile(rb"@loader_path/([\w./+-]+)\0")
# Compilers only pass these names on to the tools that they run.
_ONLY_PRINTED = re.compile(r"lib(LLVM|MLIR|LTO|clang|c\+\+|System)")
# Software that users install themselves has the same path for them.
_USERS_MAY_HAVE = ("/usr/", "/opt/", "/System/", "/Library/", "/Applications/")


def searched_names(binary: MachO) -> list[str]:
    """Return the whole names that ``dlopen`` would look for on the run paths."""
    return [name for name in _searched(binary) if not _PLACEHOLDER.search(name)]


def fitting_names(binary: MachO, folder: Path, code: Code) -> list[str]:
    """Return the files of a folder that fit a pattern, or that Python code may pass on."""
    patterns = []
    for text in _searched(binary):
        parts = _PLACEHOLDER.split(text)
        if len(parts) > 1 and parts[0].removeprefix("lib"):  # Every library fits lib%s.dylib.
            patterns.append(re.compile(".+".join(map(re.escape, parts))))
    names = []
    for name in opened_files.listing(folder):
        if not _is_library(name) or _ONLY_PRINTED.match(name):
            continue
        if code.quotes(name) or any(pattern.fullmatch(name) for pattern in patterns):
            names.append(name)
    return sorted(names, key=len)  # Of a library's symbolic links, the plainest comes first.


def names_below(library: MachO) -> list[str]:
    """Return the names that a library may open in or below its own folder."""
    return [name for name in _from_own_folder(library) if _is_library(name) and _is_below(name)]


def files_nearby(library: MachO) -> Iterator[Path]:
    """Yield the files of this machine that a library may open from its own folder."""
    for path in opened_files.files_among(library.path.parent, _from_own_folder(library)):
        if not path.samefile(library.path):
            yield path


def paths_of_this_machine(binary: MachO) -> list[Path]:
    """Return the libraries that a binary may open by an absolute path, which no user has."""
    return [
        Path(text)
        for text in _library_paths(binary)
        if text.startswith("/") and not text.startswith(_USERS_MAY_HAVE) and os.path.isfile(text)  # noqa: PTH113
    ]


def looks_for(program: MachO, names: Collection[str]) -> bool:
    """Say whether a program may build a path from its own, with one of these names in it."""
    opens_nearby = "dlopen" in program.imports and any(
        map(is_relative, (*program.search_path, *_library_paths(program)))
    )
    knows_its_path = not program.imports.isdisjoint(("_NSGetExecutablePath", "proc_pidpath"))
    if not (names and (opens_nearby or knows_its_path)):
        return False
    steps = set(re.split(rb"[/\0]", program.strings()))
    return not steps.isdisjoint(map(os.fsencode, names))


@functools.cache
def _library_paths(binary: MachO) -> list[str]:
    """Return the strings that a binary may give to ``dlopen``."""
    if "dlopen" not in binary.imports:
        return []
    data = binary.strings()
    texts = (data[data.rfind(b"\0", 0, at.start()) + 1 : at.end()] for at in _ENDING.finditer(data))
    paths = {text.decode() for text in texts if _PATH.fullmatch(text)}
    return sorted(path for path in paths if not _ONLY_PRINTED.match(posixpath.basename(path)))


def _searched(binary: MachO) -> list[str]:
    names = (path.removeprefix(RPATH) for path in _library_paths(binary))
    return [name for name in names if _is_below(name) and not name.startswith("@")]


@functools.cache
def _from_own_folder(library: MachO) -> list[str]:
    """Return the paths that a library may put after its own folder."""
    if _ONLY_PRINTED.match(library.path.name):  # LLVM asks where it is only for its caller.
        return []
    if "dladdr" not in library.imports:
        paths = (path for path in _library_paths(library) if path.startswith(f"{LOADER_PATH}/"))
        return [path.removeprefix(f"{LOADER_PATH}/") for path in paths]
    data = b"\0" + library.strings()
    names = {name.decode() for name in (*_FROM_LOADER.findall(data), *_FILE_STRING.findall(data))}
    # A source's name is there for the message of an assertion.
    sources = (*opened_files.SOURCES, *(HEADERS if "__assert_rtn" in library.imports else ()))
    return sorted(
        name
        for name in names
        if not (name.endswith(sources) or _ONLY_PRINTED.match(posixpath.basename(name)))
    )


def _is_library(name: str) -> bool:
    return name.endswith(_ENDINGS)


def _is_below(name: str) -> bool:
    return {"", ".", ".."}.isdisjoint(name.split("/"))
