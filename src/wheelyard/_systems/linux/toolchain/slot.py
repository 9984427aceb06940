"""What a build for Linux takes from this system."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._systems.linux.toolchain import compiler, cross_python, emulator, images, smoke_specs
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.gaps import Gap, Severity
from wheelyard._toolchain.toolchain import BaseImage, Emulator, Toolchain

# No override is offered, since the same table is honoured on that platform's own machines.
_NO_SECOND_LLVM = Gap(
    "smoke.second-llvm",
    lambda settings: settings.smoke.second_llvm,
    "no second LLVM is loaded under QEMU",
    override=None,
    severity=Severity.NOTE,
)


class LinuxToolchain(Toolchain):
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        return LockedCompiler.of(context, platform, settings)

    def gaps(self, platform: Platform) -> Sequence[Gap]:
        return [_NO_SECOND_LLVM] if platform.is_emulated else []

    def env_specs(self, platform: Platform, settings: Settings, host: Platform) -> list[EnvSpec]:
        glibc = settings.glibc
        found = [compiler.env_spec(platform, glibc, settings.compiler, host)]
        found.append(smoke_specs.sandbox(host))
        if settings.llvm and not settings.llvm.prebuilt:
            # A cross build of LLVM first builds TableGen for this machine.
            found.append(compiler.env_spec(host, glibc, settings.compiler, host))
        if platform != host:
            return [*found, *emulator.env_specs(platform, glibc, host)]
        found += [smoke_specs.sysroot(platform, glibc), emulator.system_spec(platform)]
        return [*found, smoke_specs.second_llvm(platform)]

    def oldest_version(self, settings: Settings) -> str:
        return settings.glibc

    def uv_platform(self, platform: Platform, settings: Settings) -> str:
        return images.uv_platform(platform, settings.glibc)

    def base_image(self, host: Platform, settings: Settings) -> BaseImage:
        return images.base_image(host, settings)

    def emulator(self, context: Context, platform: Platform, settings: Settings) -> Emulator:
        return emulator.Qemu(context, platform, settings.glibc)

    def cross_python_env(self, platform: Platform, prefix: Path, scratch: Path) -> dict[str, str]:
        return cross_python.env(platform, prefix, scratch / "cross-python")


TOOLCHAIN = LinuxToolchain()
