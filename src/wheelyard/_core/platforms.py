"""The platforms that wheels are built for, as data."""

import platform
import sys
from dataclasses import dataclass

from wheelyard._core.errors import UsageError

_SPELLINGS = {"amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64"}
ARCH_NAMES = {*_SPELLINGS, *_SPELLINGS.values()}


@dataclass(frozen=True)
class Platform:
    """One operating system and architecture, with the names that other tools give it."""

    name: str
    arch: str
    conda: str
    triple: str
    llvm_target: str
    debian: str
    cuda: str

    @property
    def system(self) -> str:
        return self.name.partition("-")[0]

    @property
    def is_foreign(self) -> bool:
        """Say whether this machine has to cross-compile for it."""
        return self != host()


PLATFORMS = {
    f"linux-{arch}": Platform(f"linux-{arch}", arch, conda, f"{arch}-conda-linux-gnu", *names)
    for arch, conda, *names in (
        ("x86_64", "linux-64", "X86", "amd64", "x86_64-linux"),
        ("aarch64", "linux-aarch64", "AArch64", "arm64", "sbsa-linux"),
    )
}


def named(name: str) -> Platform:
    """Return the platform of that name, or say that it is not supported."""
    if name not in PLATFORMS:
        raise UsageError(
            f"wheelyard cannot build for {name}.", f"build for {' or '.join(PLATFORMS)}."
        )
    return PLATFORMS[name]


def for_arch(arch: str) -> Platform:
    """Return the platform with this machine's system and the given architecture."""
    return named(f"{sys.platform}-{_SPELLINGS.get(arch.lower(), arch.lower())}")


def host() -> Platform:
    """Return this machine's platform."""
    return for_arch(platform.machine())


def for_conda(name: str) -> Platform:
    """Return the platform that conda calls ``name``."""
    return named(next((one.name for one in PLATFORMS.values() if one.conda == name), name))
