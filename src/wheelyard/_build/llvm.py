"""The LLVM that a project is built against, known by its cache key before it is there."""

from dataclasses import dataclass

from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._core.store import key_of
from wheelyard._llvm import cross
from wheelyard._llvm.install import Install
from wheelyard._systems import platforms
from wheelyard._toolchain import inventory
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.systems import toolchain_of
from wheelyard._toolchain.toolchain import Emulator


@dataclass(frozen=True)
class ProvidedLlvm:
    """The result of the ``build_llvm`` stage. In a plan, it has no ``install``."""

    key: str
    commit: str | None
    is_prebuilt: bool
    install: Install | None = None

    def key_for_building(self, context: Context, target: Target) -> str:
        """Return the key of what ``for_building`` gives."""
        if not target.platform.is_cross_compiled:
            return self.key
        generators = self._generators(context, target)
        generators_key = generators.key if generators else self.key
        return key_of(cross.inputs(self.key, generators_key, _emulator(context, target)))

    def for_building(self, context: Context, target: Target) -> Install:
        """Return the install. For a cross build, it gets a TableGen that runs on this machine."""
        assert self.install is not None, "a plan builds nothing"
        if not target.platform.is_cross_compiled:
            return self.install
        folder = self.install.prefix / cross.NATIVE_TOOLS
        key = self.key
        if generators := self._generators(context, target):
            folder = generators.prefix / "bin"
            key = generators.key
        return cross.usable_here(context, self.install, folder, key, _emulator(context, target))

    def _generators(self, context: Context, target: Target) -> LockedEnv | None:
        """Return conda-forge's TableGen for a prebuilt. A source build brings its own along."""
        settings = target.settings.llvm
        if not (self.is_prebuilt and settings):
            return None
        spec = inventory.generators_spec(settings, target.platform, platforms.host())
        return LockedEnv(context, spec) if spec else None


def _emulator(context: Context, target: Target) -> Emulator:
    return toolchain_of(target.platform).emulator(context, target.platform, target.settings)
