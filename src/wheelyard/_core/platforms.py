"""The platforms that wheels are built for, as data."""

import platform
import sys
from dataclasses import dataclass

from wheelyard._core.errors import UsageError

_SYSTEMS = {"linux": "linux", "darwin": "macos", "win32": "windows"}
_SPELLINGS = {"amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64"}
ARCH_NAMES = {*_SPELLINGS, *_SPELLINGS.values()}


@dataclass(frozen=True)
class Platform:
    """One operating system and architecture, with the names that other tools give it."""

    system: str
    arch: str
    conda: str
    triple: str
    llvm_target: str
    uv: str
    in_tags: str  # Matches the platform part of its wheels' names.
    runner: str  # GitHub's native one.
    debian: str = ""
    cuda: str = ""  # The toolkit's name for it. CUDA does not exist where this is empty.
    archive: str = ".tar.gz"
    exe: str = ""

    @property
    def name(self) -> str:
        return f"{self.system}-{self.arch}"

    @property
    def is_foreign(self) -> bool:
        """Say whether this machine has to cross-compile for it."""
        return self != host()


_ALL = (
    Platform(
        *("linux", "x86_64", "linux-64", "x86_64-conda-linux-gnu", "X86", "x86_64-manylinux_2_40"),
        *(r"linux\w*_x86_64", "ubuntu-24.04", "amd64", "x86_64-linux"),
    ),
    Platform(
        *("linux", "aarch64", "linux-aarch64", "aarch64-conda-linux-gnu", "AArch64"),
        *("aarch64-manylinux_2_40", r"linux\w*_aarch64", "ubuntu-24.04-arm", "arm64", "sbsa-linux"),
    ),
    Platform(
        *("macos", "arm64", "osx-arm64", "arm64-apple-darwin", "AArch64", "aarch64-apple-darwin"),
        *(r"macosx\w*_(arm64|universal2)", "macos-15"),
    ),
    Platform(
        *("macos", "x86_64", "osx-64", "x86_64-apple-darwin", "X86", "x86_64-apple-darwin"),
        *(r"macosx\w*_(x86_64|universal2)", "macos-15-intel"),
    ),
    Platform(
        *("windows", "x86_64", "win-64", "x86_64-pc-windows-msvc", "X86", "x86_64-pc-windows-msvc"),
        *("win_amd64", "windows-2022", "", "x64", ".zip", ".exe"),
    ),
)
PLATFORMS = {one.name: one for one in _ALL}


def named(name: str) -> Platform:
    """Return the platform of that name, or say that it is not supported."""
    if name not in PLATFORMS:
        raise UsageError(
            f"wheelyard cannot build for {name}.", f"choose from {', '.join(PLATFORMS)}."
        )
    return PLATFORMS[name]


def for_arch(arch: str) -> Platform:
    """Return the platform with this machine's system and the given architecture."""
    system, arch = host_names()[0], _SPELLINGS.get(arch.lower(), arch.lower())
    return named(f"{system}-{'arm64' if (system, arch) == ('macos', 'aarch64') else arch}")


def host_names() -> tuple[str, str]:
    """Return this machine's system and architecture, even where wheelyard cannot build."""
    return _SYSTEMS.get(sys.platform, sys.platform), platform.machine()


def host() -> Platform:
    """Return this machine's platform."""
    return for_arch(host_names()[1])


def for_conda(name: str) -> Platform:
    """Return the platform that conda calls ``name``."""
    return named(next((one.name for one in _ALL if one.conda == name), name))
