"""Each system's compiler, behind one function."""

from collections.abc import Callable

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core.platforms import Platform
from wheelyard._core.yard import Yard
from wheelyard._toolchain import linux, macos, windows
from wheelyard._toolchain.compiler import Compiler

_COMPILERS: dict[str, Callable[[Yard, Platform, Settings], Compiler]] = {
    "linux": linux.LockedCompiler.of,
    "macos": macos.Xcode,
    "windows": windows.Msvc,
}


def compiler_of(yard: Yard, target: Target) -> Compiler:
    return _COMPILERS[target.platform.system](yard, target.platform, target.settings)
