"""Where Windows looks for a DLL.

Python has it look beside the module, and in the folders that ``os.add_dll_directory`` was given.
A program looks only beside itself. Either uses a DLL of that name which is loaded already.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from wheelyard._facts.loader_rules import Loader, SearchEntry
from wheelyard._systems.windows import dll_search
from wheelyard._systems.windows.pe import Pe

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.code import Code
    from wheelyard._facts.loader_rules import Paths

_MSVC_RUNTIME = re.compile(r"(msvcp140(_\w+)?|concrt140|vcomp140)\.dll")
_CPYTHON_ABI = re.compile(r"cp(?P<version>\d+t?)(?P<debug>d?)m?")
# The flags of LoadLibraryEx that say where to search.
_DLLS_FOLDER = 0x100
_PROGRAMS_FOLDER = 0x200 | 0x1000
_ADDED_FOLDERS = 0x400 | 0x1000


class WindowsLoader(Loader):
    libpython = re.compile(r"python3\d*t?(_d)?\.dll")
    program_libraries = "bin"
    how_to_reach = "put it beside what is started, and link without /DEPENDENTLOADFLAG"
    needs_run_bit = False

    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        """Windows looks beside the file that it started, unless a binary says otherwise."""
        flags = _load_flags(binary)
        owners = []
        if not flags or (start.is_program and flags & _PROGRAMS_FOLDER):
            owners.append(start)
        if flags & _DLLS_FOLDER:
            owners.append(binary)
        return [SearchEntry(owner, "", posixpath.dirname(paths[owner])) for owner in owners], []

    def key(self, path: str) -> str:
        return path.lower()

    def late_needs(self, binary: Pe) -> tuple[str, ...]:
        """Return the DLLs that are loaded only at a call, or for an export that is forwarded."""
        # Old releases of MSVC's runtime delay-load concrt140.dll, for Windows XP alone.
        delayed = () if binary.path.name.lower().startswith("msvcp140") else binary.delayed
        names = dict.fromkeys([*delayed, *binary.forwarded])
        return tuple(name for name in names if name not in binary.taken)

    def found_later(
        self, name: str, binary: Binary, start: Binary, paths: Paths, code: Code
    ) -> Binary | None:
        search = dll_search.of(code)
        flags = _load_flags(binary)
        folders = set()
        if not flags or flags & _ADDED_FOLDERS:
            folders = search.in_force(paths[start], is_module=start.is_module).folders
        # If ctypes has loaded this binary, then it has found its neighbours too.
        here = posixpath.dirname(paths[binary])
        neighbours = (other for other, path in paths.items() if posixpath.dirname(path) == here)
        if binary is not start and any(search.may_open(other.path.name) for other in neighbours):
            folders.add(here)
        if program := self.program_of(start, paths, code):
            folders.add(posixpath.dirname(paths[program]))
        wanted = {self.key(f"{folder}/{name}") for folder in folders}
        added = (library for library, path in paths.items() if self.key(path) in wanted)
        return next(added, None) or (None if start.is_module else _in_a_host(name, paths))

    def program_of(self, start: Binary, paths: Paths, code: Code) -> Binary | None:
        """Return the program that opens a plugin, if there can be no doubt about its folder."""
        if start.is_module or start.is_program:
            return None
        programs = [binary for binary in paths if binary.is_program]
        if linked := [host for host in programs if host.path.name.lower() in start.needed]:
            programs = linked
        elif dll_search.of(code).loading_code or any(binary.is_module for binary in paths):
            return None  # Python may be what opens it.
        folders = {posixpath.dirname(paths[program]) for program in programs}
        return programs[0] if len(folders) == 1 else None

    def is_preloaded(self, library: str, code: Code) -> bool:
        return dll_search.of(code).may_reach(library)

    def pythons_own(self, abis: Collection[str]) -> set[str]:
        own = {"python3.dll", *(["python3t.dll"] if "abi3t" in abis else [])}
        for abi in filter(None, map(_CPYTHON_ABI.fullmatch, abis)):
            own.add(f"python{abi['version']}{'_d' if abi['debug'] else ''}.dll")
        return own

    def is_compiler_runtime(self, library: str) -> bool:
        return bool(_MSVC_RUNTIME.fullmatch(library))


def _load_flags(binary: Binary) -> int:
    return binary.load_flags if isinstance(binary, Pe) else 0


def _in_a_host(name: str, paths: Paths) -> Binary | None:
    """Return the DLL of a name that a module or a program loads, before it opens a plugin."""
    by_name = {binary.path.name.lower(): binary for binary in paths}
    loaded = [binary for binary in paths if binary.is_module or binary.is_program]
    for binary in loaded:  # The list grows as it is read.
        if binary.path.name.lower() == name:
            return binary
        needed = filter(None, map(by_name.get, binary.needed))
        loaded += [library for library in needed if library not in loaded]
    return None


LOADER = WindowsLoader()
