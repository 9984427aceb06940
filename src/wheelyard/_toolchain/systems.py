"""Each system's compiler, behind one function."""

from collections.abc import Callable

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._toolchain import linux, macos, windows
from wheelyard._toolchain.compiler import Compiler
from wheelyard._util.context import Context
from wheelyard._util.platforms import Platform

_COMPILERS: dict[str, Callable[[Context, Platform, Settings], Compiler]] = {
    "linux": linux.LockedCompiler.of,
    "macos": macos.Xcode,
    "windows": windows.Msvc,
}


def compiler_of(context: Context, target: Target) -> Compiler:
    return _COMPILERS[target.platform.system](context, target.platform, target.settings)
