"""Copied into the smoke test's environment, where it loads one module or library of the wheel.

It runs on every Python that wheels are tested on, from 3.9 up. Its arguments are one of the ways
below, the file, and then the libraries to load first. It ends by writing a report: an empty one if
all went well, or else what was not found.
"""

import ctypes
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import traceback
import types
from pathlib import Path
from typing import Any

# The ways to load a file.
LIBRARY = "library"  # With ctypes.
MODULE = "module"  # After the packages that it is in.
NAMED = "named"  # As a module, unless its package has given the name to something else.
BARE = "bare"  # As a module, after the top-level package alone.
ALONE = "alone"  # As a module, with nothing imported before it.

# The exit code for a file that the system's loader turned down, before any of its code ran.
REFUSED = 86
# Those for a failure whose cause the report names.
LACKS_MODULE = 87
LACKS_LIBRARY = 88

_opened: list[str] = []  # Each name that was given to ctypes.


def _note_opened(event: str, arguments: Any) -> None:
    if event == "ctypes.dlopen" and isinstance(arguments[0], (str, bytes, os.PathLike)):
        _opened.append(os.fsdecode(arguments[0]))


def _open(library: Path) -> None:
    try:
        ctypes.CDLL(str(library))
    except OSError:
        traceback.print_exc()
        sys.exit(REFUSED)


def _is_refused(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def _dotted_name(file: Path) -> list[str]:
    """Name a module from the nearest folder of ``sys.path``, which the package may have added."""
    roots = [root for root in map(Path, sys.path) if root.resolve() in file.parents]
    nearest = max(
        (root.resolve() for root in roots), key=lambda root: len(root.parts), default=None
    )
    parts = [*file.parent.relative_to(nearest or file.parent).parts, file.name.partition(".")[0]]
    return parts[:-1] if parts[-1] == "__init__" else parts


def _is_imported(file: Path) -> bool:
    for module in list(sys.modules.values()):
        if issubclass(type(module), types.ModuleType):
            # Any plainer way to ask would wake a lazy module.
            name = object.__getattribute__(module, "__dict__").get("__file__")
            if name and Path(name).name == file.name and Path(name).resolve() == file:
                return True
    return False


def _import_packages_around(file: Path) -> None:
    """Users reach the module only through them, and they may prepare for it."""
    packages = _dotted_name(file)[:-1]
    if packages and all(map(str.isidentifier, packages)):
        importlib.import_module(".".join(packages))


def _name_is_taken(file: Path) -> bool:
    """After ``core = CDLL("core.so")`` in a package, ``from . import core`` imports no file."""
    *packages, name = _dotted_name(file)
    return getattr(sys.modules.get(".".join(packages)), "__dict__", {}).get(name) is not None


def _import(file: Path) -> None:
    if _is_imported(file):
        return
    spec = importlib.util.spec_from_file_location(".".join(_dotted_name(file)), file)
    assert spec is not None
    assert spec.loader is not None
    try:
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    except ImportError:
        _open(file)  # Tells the loader's refusal from a failure of the module's own code.
        raise
    spec.loader.exec_module(module)


def _load(way: str, file: Path, first: list[Path]) -> None:
    has_packages = way in (MODULE, NAMED)
    if has_packages and first:
        try:
            _import_packages_around(file)
        except ImportError:  # They may need those libraries too, and get a second try below.
            traceback.print_exc()
    for library in first:
        _open(library)
    if has_packages:
        _import_packages_around(file)
    if way == LIBRARY or (way == NAMED and _name_is_taken(file)):
        _open(file)
    else:
        _import(file)


def _what_lacks(error: BaseException) -> "tuple[int, str]":
    """Return the exit code for an error, and the module or library that was not found, if any."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ImportError) and not error.name:
        # NumPy's import_array() prints the real error, and then raises one of its own.
        error = getattr(sys, "last_value", error)
    if isinstance(error, ModuleNotFoundError) and error.name:
        return LACKS_MODULE, error.name
    if isinstance(error, ImportError) and error.name:
        path = error.path or ""
        is_native = path.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))
        library = path if is_native else None
    elif isinstance(error, (OSError, ImportError, RuntimeError)):
        library = _opened[-1] if _opened else None  # As after a look for the driver.
    else:
        library = None
    return (LACKS_LIBRARY, library) if library and _is_refused(library) else (1, "")


def main(way: str, file: str, *first: str) -> int:
    report = Path(os.environ["WHEELYARD_REPORT"])
    if way != ALONE:
        for package in os.environ["WHEELYARD_MODULES"].split():
            importlib.import_module(package)
    sys.addaudithook(_note_opened)
    status, lacking = 0, ""
    try:
        _load(way, Path(file), list(map(Path, first)))
    except Exception as error:
        traceback.print_exc()
        status, lacking = _what_lacks(error)
    report.write_text(lacking, "utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
