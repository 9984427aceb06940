"""Where Windows looks for a DLL."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from wheelyard._facts.loader_rules import Loader, SearchEntry

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.code import Code
    from wheelyard._facts.loader_rules import Paths

_MSVC_RUNTIME = re.compile(r"(msvcp140(_\w+)?|concrt140|vcomp140)\.dll")


class WindowsLoader(Loader):
    libpython = re.compile(r"python3\d*t?(_d)?\.dll")
    program_libraries = "bin"
    needs_run_bit = False

    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        """Windows looks beside the file that it started."""
        return [SearchEntry(start, "", posixpath.dirname(paths[start]))], []

    def key(self, path: str) -> str:
        return path.lower()

    def is_preloaded(self, library: str, code: Code) -> bool:
        adds_folders = library.endswith(".dll") and code.has("add_dll_directory")
        return adds_folders or super().is_preloaded(library, code)

    def pythons_own(self, abis: Collection[str]) -> set[str]:
        own = {f"python{abi[2:]}.dll" for abi in abis if abi.startswith("cp")} | {"python3.dll"}
        if "abi3t" in abis:
            own.add("python3t.dll")
        return own

    def is_compiler_runtime(self, library: str) -> bool:
        return bool(_MSVC_RUNTIME.fullmatch(library))


LOADER = WindowsLoader()
