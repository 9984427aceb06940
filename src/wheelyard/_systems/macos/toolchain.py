"""What a build for macOS takes from this system."""

from collections.abc import Sequence

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.macos.compiler import Xcode
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import gaps
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.gaps import Gap, Severity
from wheelyard._toolchain.toolchain import Toolchain

_GAPS = (
    *gaps.NO_SECOND_LINK,
    *gaps.NO_STAND_INS,
    *gaps.NO_PRECOMPILED_HEADERS,
    *gaps.NO_CONTAINER,
    *gaps.NO_SECOND_LLVM,
    # It must stay on, since the audit goes by it too.
    Gap(
        "repair.sdk",
        lambda settings: settings.repair.sdk,
        "symbols keep their names, but a libLLVM that repair bundles gets a new one",
        None,
        Severity.NOTE,
    ),
)


class MacOsToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return Xcode(context, platform, settings)

    def gaps(self, platform: Platform) -> Sequence[Gap]:
        return _GAPS

    def oldest_version(self, settings: Settings) -> str:
        return settings.macos


TOOLCHAIN = MacOsToolchain()
