"""Each system's compiler, behind one function."""

from collections.abc import Callable

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.linux.toolchain import compiler as linux
from wheelyard._systems.macos import compiler as macos
from wheelyard._systems.platforms import Platform
from wheelyard._systems.windows import compiler as windows
from wheelyard._toolchain.compiler import Compiler

_COMPILERS: dict[str, Callable[[Context, Platform, Settings], Compiler]] = {
    "linux": linux.LockedCompiler.of,
    "macos": macos.Xcode,
    "windows": windows.Msvc,
}


def compiler_of(context: Context, target: Target) -> Compiler:
    return _COMPILERS[target.platform.system](context, target.platform, target.settings)
