"""Copied into the smoke test's environment, where it loads one module or library of the wheel.

It runs on every Python that wheels are tested on, from 3.9 up. Its arguments are ``module`` or
``library``, the file, and then the libraries to load first.
"""

import ctypes
import importlib
import importlib.util
import os
import sys
import traceback
import types
from pathlib import Path

# The exit code for a file that the system's loader turned down, before any of its code ran.
REFUSED = 86


def _open(library: Path) -> None:
    try:
        ctypes.CDLL(str(library))
    except OSError:
        traceback.print_exc()
        sys.exit(REFUSED)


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
    """They may prepare for the module. They may also need a driver or an extra that it does not."""
    packages = _dotted_name(file)[:-1]
    if packages and all(map(str.isidentifier, packages)):
        try:
            importlib.import_module(".".join(packages))
        except Exception:
            traceback.print_exc()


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


def main(kind: str, file: str, *first: str) -> None:
    for package in os.environ["WHEELYARD_MODULES"].split():
        importlib.import_module(package)
    if kind == "module":
        _import_packages_around(Path(file))
    for library in first:
        _open(Path(library))
    if kind == "module":
        _import(Path(file))
    else:
        _open(Path(file))


if __name__ == "__main__":
    main(*sys.argv[1:])
