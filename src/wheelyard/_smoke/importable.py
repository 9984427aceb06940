"""Tells the extension modules of a wheel from its libraries, which may have the same ending."""

from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._smoke import load_binary
from wheelyard._smoke.surroundings import Surroundings

_ENTRIES = ("PyInit_", "PyModExport_")
_TAGS = ("cpython-", "cp3", "pypy3", "abi3")


def way_to_load(binary: Binary, around: Surroundings) -> str:
    """Return how ``load_binary`` is to load a binary: as users' code would."""
    path = binary.path
    if path.suffix not in (".so", ".pyd"):
        return load_binary.LIBRARY
    if binary.is_module and (_is_tagged(path) or entries(binary) or not binary.exports):
        return load_binary.MODULE
    # It has no entry point for its name. That is a fault if it is meant to be imported.
    if _is_imported_by_name(path, around):
        return load_binary.NAMED
    # A library may hold the code of modules with other names.
    is_library = path.name.startswith("lib") or binary in around.linked
    if binary.is_module and not is_library and not _is_opened_by_path(path, around):
        return load_binary.MODULE
    return load_binary.LIBRARY


def entries(binary: Binary) -> set[str]:
    """Return the exports by which Python would import a binary under its file's name."""
    name = _module_path(binary.path).name
    return {prefix + name for prefix in _ENTRIES} & binary.exports


def _is_tagged(path: Path) -> bool:
    """A tag, as in ``.abi3.so``, says that the file is meant for Python."""
    return path.name.partition(".")[2].startswith(_TAGS)


def _module_path(path: Path) -> Path:
    name = path.name.partition(".")[0]
    return path.parent if name == "__init__" else path.parent / name


def _is_imported_by_name(path: Path, around: Surroundings) -> bool:
    """Say whether an import in the wheel's Python code would pick this very file."""
    module = _module_path(path)
    if len(path.suffixes) > 1 and not _is_tagged(path):
        return False
    # Python looks for a package first, and for a file with a tag before one without.
    if (module / "__init__.py").is_file():
        return False
    namesakes = [other.path for other in around.own if _module_path(other.path) == module]
    if not _is_tagged(path) and any(map(_is_tagged, namesakes)):
        return False
    return around.code.imports(around.member(module))


def _is_opened_by_path(path: Path, around: Surroundings) -> bool:
    return around.code.quotes(path.name) or around.code.has("ctypes", path.stem)
