"""Works out which top-level packages a wheel gives, and which of them another wheel lacks.

A top-level package is one of these:

- a name in site-packages, such as `demo` for `demo/api.py`;
- a name in a folder that a .pth file adds, such as `mlir` for `demo/python_packages/mlir/ir.py`;
- a package in a namespace that holds nothing else, such as `ns.b` for `ns/b/__init__.py`.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from wheelyard._compare import names

Module = tuple[str, ...]  # Such as ("demo", "__init__").
_INIT = "__init__"
_SITE_SCHEME = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_TOP_INIT = re.compile(r"[^/]+/__init__\.py")
_CODE = re.compile(r"(?m)^\s*[^#\s]")
_OLD_NAMESPACE = re.compile(r"extend_path|declare_namespace")


@dataclass(frozen=True)
class ModuleLayout:
    """Where a wheel's modules lie. ``files`` and ``added_folders`` are below site-packages.

    ``markers`` are the top-level packages whose `__init__.py` does nothing that users would miss.
    """

    files: frozenset[str]
    added_folders: frozenset[str]
    runs_code_at_start: bool
    markers: frozenset[str]

    @property
    def top_names(self) -> frozenset[str]:
        return frozenset(module[0] for module in _as_meant(self))


def layout_of(paths: Iterable[str], text_of: Callable[[str], str | None]) -> ModuleLayout:
    """Sort a wheel's members. ``text_of`` reads a small one, and gives None for any other."""
    files = set()
    folders = set()
    markers = set()
    runs_code = False
    for path in paths:
        installed = _SITE_SCHEME.sub("", path)
        if _is_module(posixpath.basename(installed)):
            files.add(installed)
        if _TOP_INIT.fullmatch(installed) and _is_marker(text_of(path)):
            markers.add(posixpath.dirname(installed))
        if installed.endswith(".pth") and "/" not in installed:
            for line in (text_of(path) or "").splitlines():
                if line.startswith(("import ", "import\t")):
                    runs_code = True
                elif _CODE.match(line):
                    folders.add(posixpath.normpath(line.rstrip().replace("\\", "/")))
    # A package's own folder may be added too, but its modules are not meant as top-level ones.
    folders = {folder for folder in folders if f"{folder}/{_INIT}.py" not in files}
    return ModuleLayout(frozenset(files), frozenset(folders), runs_code, frozenset(markers))


def missing(had: ModuleLayout, has: ModuleLayout) -> list[str]:
    """Return the top-level packages of ``had`` that ``has`` does not give.

    had                                   has                  missing
    a/__init__.py with code, a/api.py     a/api.py             a, now an empty namespace
    a/__init__.py, empty, a/api.py        a/api.py             nothing
    ns/a/__init__.py, ns/b/__init__.py    ns/a/__init__.py     ns.b
    a/site/mlir/ir.py, and a.pth for it   a/site/mlir/ir.py    mlir
    """
    folders = {"", *has.added_folders}
    if has.runs_code_at_start:  # That code is not run here, and may add the same folders.
        folders |= had.added_folders
    before = _as_meant(had)
    now = {module for folder in folders for module in _modules(has.files, folder)}
    importable = {module[:depth] for module in now for depth in range(1, len(module) + 1)}
    lost = set()
    for name in {module[0] for module in before}:
        # Without its `__init__`, a package still imports, but as an empty namespace.
        has_lost_init = (name, _INIT) in before and not {(name, _INIT), (name,)} & now
        if (name,) not in importable or (has_lost_init and not _is_now_namespace(name, had, has)):
            lost.add(name)
    for package in _in_namespaces(before):
        if package not in importable and package[0] not in lost:
            lost.add(".".join(package))
    return sorted(lost)


def gained(old: ModuleLayout, new: ModuleLayout) -> list[str]:
    """Return the top-level packages that only ``new`` gives. A new `__init__` is no gain."""
    return [name for name in missing(new, old) if name not in old.top_names]


def _is_module(name: str) -> bool:
    """Say whether users may import a file. None imports a name with a hash, as mypyc writes."""
    is_plain_extension = name.endswith(".so") and not name.startswith("lib")
    is_importable = name.endswith(".py") or names.is_extension_module(name) or is_plain_extension
    return is_importable and not names.has_generated_name(name)


def _is_marker(text: str | None) -> bool:
    """Say whether an `__init__.py` has no code, or only declares a namespace."""
    return text is not None and bool(not _CODE.search(text) or _OLD_NAMESPACE.search(text))


def _modules(files: Iterable[str], folder: str) -> set[Module]:
    """Return what can be imported once a folder is on ``sys.path``."""
    prefix = f"{folder}/" if folder else ""
    found = set()
    for path in files:
        *parents, name = path.removeprefix(prefix).split("/")
        module = (*parents, name.partition(".")[0])
        if path.startswith(prefix) and module[0].isidentifier():
            found.add(module)
    return found


def _as_meant(layout: ModuleLayout) -> set[Module]:
    """Return the modules by the names that users import. One in an added folder has two."""
    added = tuple(f"{folder}/" for folder in layout.added_folders)
    found = _modules((path for path in layout.files if not path.startswith(added)), "")
    for folder in layout.added_folders:
        found |= _modules(layout.files, folder)
    return found


def _is_now_namespace(name: str, had: ModuleLayout, has: ModuleLayout) -> bool:
    """Say whether a package that dropped its `__init__` lost nothing by that."""

    def sources(layout: ModuleLayout) -> set[str]:
        inside = {path for path in layout.files if path.startswith(f"{name}/")}
        return {path for path in inside if path.endswith(".py")}

    return name in had.markers and bool(sources(had) & sources(has))


def _in_namespaces(modules: Collection[Module]) -> set[Module]:
    """Return the public packages whose parents hold no module.

    `mlir` has no `__init__` either, but has modules. What is below it changes with each LLVM.
    """
    with_modules = {module[:-1] for module in modules}
    found = set()
    for module in modules:
        package = module[:-1]
        parents = {package[:depth] for depth in range(1, len(package))}
        is_public = all(part.isidentifier() and not part.startswith("_") for part in package)
        if module[-1] == _INIT and is_public and parents and not parents & with_modules:
            found.add(package)
    return found
