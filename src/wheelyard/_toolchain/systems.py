"""Each system's compiler, behind one function."""

from wheelyard._config.matrix import Target
from wheelyard._core.context import Context
from wheelyard._systems import protocol
from wheelyard._toolchain.compiler import Compiler


def compiler_of(context: Context, target: Target) -> Compiler:
    toolchain = protocol.named(target.platform.system).toolchain
    return toolchain.compiler(context, target.platform, target.settings)
