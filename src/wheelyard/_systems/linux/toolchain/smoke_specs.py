"""The locked environments that the smoke test's guards use."""

from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.env_specs import EnvSpec


def sandbox(host: Platform) -> EnvSpec:
    return EnvSpec("sandbox", "", host.conda)


def sysroot(platform: Platform, glibc: str) -> EnvSpec:
    return EnvSpec(f"glibc-{platform.arch}", glibc, platform.conda)


def second_llvm(platform: Platform) -> EnvSpec:
    return EnvSpec("second_llvm", "", platform.conda)
