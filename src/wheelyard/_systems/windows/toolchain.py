"""What a build for Windows takes from this system."""

from collections.abc import Mapping, Sequence

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.platforms import Platform
from wheelyard._systems.windows.compiler import Msvc
from wheelyard._toolchain import gaps
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.gaps import Gap
from wheelyard._toolchain.toolchain import Toolchain

_GAPS = (
    *gaps.NO_SHRINKING_SHARED_LLVM,
    *gaps.NO_LAZY_LIBRARIES,
    *gaps.NO_PRECOMPILED_HEADERS,
    *gaps.NO_CONTAINER,
    *gaps.NO_SECOND_LLVM,
    Gap(
        'llvm.launcher = "distcc"',
        lambda settings: settings.llvm and settings.llvm.launcher == "distcc",
        "distcc cannot distribute MSVC's compiles",
        'llvm.launcher = "sccache"',
    ),
)


class WindowsToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return Msvc(context, platform, settings)

    def gaps(self, platform: Platform) -> Sequence[Gap]:
        return _GAPS

    def llvm_options(self) -> Mapping[str, str]:
        # With Microsoft's DIA, the install would name one edition of Visual Studio by its path.
        return {"LLVM_ENABLE_DIA_SDK": "OFF"}


TOOLCHAIN = WindowsToolchain()
