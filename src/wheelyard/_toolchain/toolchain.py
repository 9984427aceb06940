"""What a build asks of the system that it is for.

The defaults are those of a system that builds only for itself, with the machine's own compiler.
"""

import abc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from wheelyard._config.model import Settings
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler, MachineCompiler, tools_spec
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.gaps import Gap


@dataclass(frozen=True)
class BaseImage:
    """The image that the builder image is made from."""

    name: str
    uv_platform: str  # Tells uv which wheels run inside it.


class Emulator(Protocol):
    """Runs the programs that a cross build cannot do without, such as the target's llvm-config."""

    key: str

    def install(self) -> None:
        """Put the emulator into the store, from which it may have been pruned."""

    def wrap(self, program: Path, install: Path) -> None:
        """Replace a program below ``install`` with one that runs it in the emulator."""

    def launcher(self, file: Path) -> Path:
        """Write a program that runs its arguments, in the emulator if they need that."""


class Toolchain(abc.ABC):
    """One system's way of building."""

    @abc.abstractmethod
    def compiler(self, context: Context, platform: Platform, settings: Settings) -> Compiler:
        """Return the compilers for a platform. Nothing is installed until they are used."""

    @abc.abstractmethod
    def gaps(self, platform: Platform) -> Sequence[Gap]:
        """Return the settings that this system cannot honour."""

    def env_specs(self, platform: Platform, settings: Settings, host: Platform) -> list[EnvSpec]:
        """Return the locked environments that its builds and tests on ``host`` may install."""
        return [tools_spec(platform), MachineCompiler.ccache_spec(platform)]

    def oldest_version(self, settings: Settings) -> str | None:
        """Return the oldest version of the system that the wheels' tag promises, if it has one."""
        return None

    def oldest_version_for(self, platform: Platform, archive: Path) -> str | None:
        """Return the version that a static library needs, if a link would not notice an older."""
        return None

    def llvm_options(self) -> Mapping[str, str]:
        """Return the CMake options that each build of LLVM gets. They are in no cache key."""
        return {}

    def uv_platform(self, platform: Platform, settings: Settings) -> str:
        """Return uv's name for the oldest machine that the wheels are for."""
        return platform.uv

    def base_image(self, host: Platform, settings: Settings) -> BaseImage:
        """Return the image for builds in a container. See ``OsTraits.has_container``."""
        raise WheelyardError(f"wheels for {host.name} are not built in a container")

    def emulator(self, context: Context, platform: Platform, settings: Settings) -> Emulator:
        """Return what runs another architecture's programs. See ``Platform.can_run_here``."""
        raise UsageError(f"This machine cannot run programs for {platform.name}.")

    def cross_python_env(self, platform: Platform, prefix: Path, scratch: Path) -> dict[str, str]:
        """Return the variables that make this machine's Python describe the one in ``prefix``."""
        raise UsageError(f"This machine cannot compile for {platform.name}.")
