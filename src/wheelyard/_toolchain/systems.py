"""The way from a platform to its system's toolchain."""

from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._systems import protocol
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.toolchain import Toolchain


def toolchain_of(platform: Platform) -> Toolchain:
    return protocol.of(platform).toolchain


def compiler_of(context: Context, target: Target) -> Compiler:
    return toolchain_of(target.platform).compiler(context, target.platform, target.settings)


def install_options(target: Target) -> list[str]:
    """Return what tells uv which wheels fit, where its interpreter is not the target's."""
    platform = target.platform
    if platform.is_host:
        return []
    return ["--python-platform", toolchain_of(platform).uv_platform(platform, target.settings)]
