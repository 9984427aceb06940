"""The smoke test on Windows."""

from wheelyard._binary.formats import Binary
from wheelyard._facts.closure import Need
from wheelyard._facts.code import Code
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._smoke.test_env import TestEnv
from wheelyard._systems.windows import tags


class WindowsTestEnv(TestEnv):
    has_executable_bit = False

    def system_provides(self, need: Need) -> bool:
        return tags.is_part_of_windows(need.name) or is_libpython(need.name)

    def may_preload(self, code: Code, library: str) -> bool:
        """Python code may also add the DLL's folder to the search."""
        return code.has("add_dll_directory") or super().may_preload(code, library)

    def unbound_symbols(self, binary: Binary) -> set[str]:
        """Each import names its file, so a plugin names its host among its libraries."""
        return set()
