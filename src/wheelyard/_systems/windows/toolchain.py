"""What a build for Windows takes from this system."""

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.platforms import Platform
from wheelyard._systems.windows.compiler import Msvc
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.toolchain import Toolchain


class WindowsToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return Msvc(context, platform, settings)


TOOLCHAIN = WindowsToolchain()
