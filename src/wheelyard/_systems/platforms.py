"""The platforms that wheels are built for, as data."""

import platform
import sys
from dataclasses import dataclass

from packaging.version import Version

from wheelyard._core.errors import UsageError

_SYSTEMS = {"linux": "linux", "darwin": "macos", "win32": "windows"}
_SPELLINGS = {"amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64"}
ARCH_NAMES = {*_SPELLINGS, *_SPELLINGS.values()}


@dataclass(frozen=True)
class OsTraits:
    """What differs between systems, and needs no code."""

    has_container: bool = False
    has_shared_llvm: bool = True
    cross_compiles: bool = False  # For its other architectures.
    has_emulator: bool = False  # That runs programs of its other architectures.
    archive: str = ".tar.gz"
    exe: str = ""
    venv_bin: str = "bin"
    conda_python: str = "bin/python"
    library_path: str = "LD_LIBRARY_PATH"
    oldest_host: tuple[tuple[str, str], ...] = ()  # What conda is told that the tools run on.
    oldest_key: str = ""  # The setting for the oldest version that the wheels run on.
    uv_newest: tuple[tuple[str, str], ...] = ()  # Makes uv accept a wheel for any version of it.


_TRAITS = {
    "linux": OsTraits(
        has_container=True,
        cross_compiles=True,
        has_emulator=True,
        oldest_host=(("__glibc", "2.28"), ("__unix", "0"), ("__linux", "4.18")),
        oldest_key="glibc",
    ),
    "macos": OsTraits(
        library_path="DYLD_LIBRARY_PATH",
        oldest_host=(("__osx", "13.0"), ("__unix", "0")),
        oldest_key="macos",
        uv_newest=(("MACOSX_DEPLOYMENT_TARGET", "99.0"),),
    ),
    "windows": OsTraits(
        has_shared_llvm=False,
        archive=".zip",
        exe=".exe",
        venv_bin="Scripts",
        conda_python="python.exe",
        library_path="PATH",
        oldest_host=(("__win", "10"),),
    ),
}


@dataclass(frozen=True)
class Platform:
    """One operating system and architecture, with the names that other tools give it."""

    system: str
    arch: str
    conda: str
    triple: str
    llvm_target: str
    uv: str
    runner: str  # GitHub's native one.
    debian: str = ""
    oldest_python: str = "3.0"
    has_locked_pythons: bool = True  # Or else builds use those that the machine has.
    emulates: str = ""  # Another conda platform whose programs it runs, where it lacks its own.

    @property
    def traits(self) -> OsTraits:
        return _TRAITS[self.system]

    @property
    def name(self) -> str:
        return f"{self.system}-{self.arch}"

    @property
    def conda_for_tools(self) -> str:
        """The conda platform for programs whose own code ends up in no wheel."""
        return self.emulates or self.conda

    def has_python(self, version: str) -> bool:
        """Say whether a Python such as ``3.14t`` exists for it."""
        return Version(version.removesuffix("t")) >= Version(self.oldest_python)

    @property
    def selector(self) -> str:
        """The ``when`` of an override for every platform of its system, for messages."""
        return f'when = {{ platform = "{self.system}-*" }}'

    @property
    def is_host(self) -> bool:
        """Say whether it is this machine's own platform."""
        return self == host()

    @property
    def can_compile_here(self) -> bool:
        """Say whether this machine has compilers for it. Their output need not run here."""
        return self.is_host or (self.traits.cross_compiles and self.system == host().system)

    @property
    def can_run_here(self) -> bool:
        """Say whether this machine can run its programs, if need be in an emulator."""
        return self.is_host or (self.traits.has_emulator and self.system == host().system)

    @property
    def is_cross_compiled(self) -> bool:
        """Say whether a build for it on this machine is a cross build."""
        return self.can_compile_here and not self.is_host

    @property
    def is_emulated(self) -> bool:
        """Say whether this machine runs its programs in an emulator."""
        return self.can_run_here and not self.is_host


_ALL = (
    Platform(
        system="linux",
        arch="x86_64",
        conda="linux-64",
        triple="x86_64-conda-linux-gnu",
        llvm_target="X86",
        uv="x86_64-manylinux_2_40",
        runner="ubuntu-24.04",
        debian="amd64",
    ),
    Platform(
        system="linux",
        arch="aarch64",
        conda="linux-aarch64",
        triple="aarch64-conda-linux-gnu",
        llvm_target="AArch64",
        uv="aarch64-manylinux_2_40",
        runner="ubuntu-24.04-arm",
        debian="arm64",
    ),
    Platform(
        system="macos",
        arch="arm64",
        conda="osx-arm64",
        triple="arm64-apple-darwin",
        llvm_target="AArch64",
        uv="aarch64-apple-darwin",
        runner="macos-15",
    ),
    Platform(
        system="macos",
        arch="x86_64",
        conda="osx-64",
        triple="x86_64-apple-darwin",
        llvm_target="X86",
        uv="x86_64-apple-darwin",
        runner="macos-15-intel",
    ),
    Platform(
        system="windows",
        arch="x86_64",
        conda="win-64",
        triple="x86_64-pc-windows-msvc",
        llvm_target="X86",
        uv="x86_64-pc-windows-msvc",
        runner="windows-2022",
    ),
    Platform(
        system="windows",
        arch="arm64",
        conda="win-arm64",
        triple="aarch64-pc-windows-msvc",
        llvm_target="AArch64",
        uv="aarch64-pc-windows-msvc",
        runner="windows-11-arm",
        oldest_python="3.11",
        has_locked_pythons=False,  # conda-forge's start at 3.14.
        emulates="win-64",
    ),
)
PLATFORMS = {supported.name: supported for supported in _ALL}


def named(name: str) -> Platform:
    """Return the platform of that name, or say that it is not supported."""
    if name not in PLATFORMS:
        raise UsageError(
            f"wheelyard cannot build for {name}.", f"choose from {', '.join(PLATFORMS)}."
        )
    return PLATFORMS[name]


def for_arch(arch: str) -> Platform:
    """Return the platform with this machine's system and the given architecture."""
    system, _ = host_names()
    return named(name_of(system, arch))


def name_of(system: str, arch: str) -> str:
    """Return a platform's name, supported or not, however its architecture is spelled."""
    arch = _SPELLINGS.get(arch.lower(), arch.lower())
    if system in ("macos", "windows") and arch == "aarch64":
        arch = "arm64"  # Apple's and Microsoft's name for it, which their wheels have too.
    return f"{system}-{arch}"


def host_names() -> tuple[str, str]:
    """Return this machine's system and architecture, even where wheelyard cannot build."""
    return _SYSTEMS.get(sys.platform, sys.platform), platform.machine()


def host() -> Platform:
    """Return this machine's platform."""
    return for_arch(host_names()[1])


def for_conda(name: str) -> Platform:
    """Return the platform that conda calls ``name``."""
    names = {supported.conda: supported.name for supported in _ALL}
    return named(names.get(name, name))
