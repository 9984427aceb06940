"""The smoke test on macOS."""

from wheelyard._binary.formats import Binary
from wheelyard._facts.closure import Need
from wheelyard._smoke.test_env import TestEnv
from wheelyard._systems.macos import tags
from wheelyard._systems.macos.macho import MachO


class MacTestEnv(TestEnv):
    def is_native(self, binary: Binary) -> bool:
        """Code for iOS has the same format and architecture."""
        return isinstance(binary, MachO) and any(
            part.arch == self.platform.arch and part.for_macos for part in binary.slices
        )

    def system_provides(self, need: Need) -> bool:
        return any(path.startswith(tags.PART_OF_MACOS) for path in (need.name, *need.tried))

    def unbound_symbols(self, binary: Binary) -> set[str]:
        # dyld gives this one to each file that binds lazily, and `dlsym` does not know it.
        return binary.imports - {"yld_stub_binder"}  # The reader drops each name's first letter.
