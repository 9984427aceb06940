"""What a build for Linux takes from this system."""

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.toolchain import Toolchain


class LinuxToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return LockedCompiler.of(context, platform, settings)


TOOLCHAIN = LinuxToolchain()
