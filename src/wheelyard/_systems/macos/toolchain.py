"""What a build for macOS takes from this system."""

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.macos.compiler import Xcode
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.toolchain import Toolchain


class MacOsToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return Xcode(context, platform, settings)


TOOLCHAIN = MacOsToolchain()
