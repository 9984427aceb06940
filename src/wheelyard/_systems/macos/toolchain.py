"""What a build for macOS takes from this system."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.macos import archives, tags
from wheelyard._systems.macos.compiler import Xcode
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain import gaps
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.gaps import Gap, Severity
from wheelyard._toolchain.toolchain import Toolchain

_GAPS = (
    *gaps.NO_SHRINKING_SHARED_LLVM,
    *gaps.NO_LAZY_LIBRARIES,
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

    def oldest_version_for(self, platform: Platform, archive: Path) -> str | None:
        """Return the macOS that an archive needs. Apple's linker only warns of a newer one."""
        target = archives.deployment_target(archive)
        if target is None or (platform.arch == "arm64" and target <= tags.FIRST_ON_ARM):
            return None  # Every build for arm64 is raised to that first release.
        return "{}.{}".format(*target)


TOOLCHAIN = MacOsToolchain()
