"""What builds and tests ask of a GPU vendor. ``vendors`` lists those that there are."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The config's matrix imports this module, so it has to stay light.
    from wheelyard._config.matrix import Target
    from wheelyard._config.model import Settings
    from wheelyard._config.setting import Defines
    from wheelyard._core.context import Context
    from wheelyard._core.store import Inputs
    from wheelyard._systems.platforms import Platform
    from wheelyard._toolchain.compiler import Compiler
    from wheelyard._toolchain.env_specs import EnvSpec
    from wheelyard._toolchain.gaps import Gap

# Runs a Python script with some arguments, and returns what it wrote to ``WHEELYARD_REPORT``.
RunScript = Callable[[Path, Sequence[str]], str]


class DeviceError(Exception):
    """Says in a clause why a machine has no GPU for a wheel. The caller knows what to suggest."""


@dataclass(frozen=True)
class SidecarRecipe:
    """How a library of GPU code is built on its own, once for all Pythons."""

    table: str  # The config's table that it comes from, for messages.
    name: str  # A CMake target, or the file that ``command`` leaves.
    source: str
    command: str | None
    cmake: Defines
    env: Mapping[str, str]
    timeout: int


class Toolkit(abc.ABC):
    """A GPU compiler, set to the declared GPU targets. Nothing is installed until it is used."""

    title: str  # Its name and version, for messages.
    placeholder: str  # The name by which the config refers to ``prefix``.
    inputs: Inputs  # Its part of a build's cache key.

    @property
    @abc.abstractmethod
    def prefix(self) -> Path:
        """Its root folder."""

    @property
    @abc.abstractmethod
    def libraries(self) -> list[Path]:
        """The folders of its shared libraries."""

    @property
    @abc.abstractmethod
    def defines(self) -> Defines:
        """The CMake variables of a build that uses it."""

    @abc.abstractmethod
    def env(self, compiler_env: Mapping[str, str]) -> dict[str, str]:
        """Return the variables to add to the compiler's, so that builds find the toolkit."""

    @abc.abstractmethod
    def check_targets(self, env: Mapping[str, str]) -> None:
        """Refuse a GPU target that the installed toolkit lacks, before anything is compiled."""

    @abc.abstractmethod
    def check_compiler(self) -> None:
        """Refuse a machine's own compiler that the toolkit does not support. That installs it."""

    @abc.abstractmethod
    def check_targets_early(self) -> None:
        """Refuse a GPU target that this release is known to lack. Nothing is installed."""

    @abc.abstractmethod
    def check_code(self, library: Path) -> None:
        """Refuse a built library that lacks code for one of the GPU targets."""

    @abc.abstractmethod
    def check_runtime(self, library: Path, target: Target) -> None:
        """Refuse a built library that needs a runtime which its users would not have."""


class Vendor(abc.ABC):
    """All that is known of one vendor's GPUs before there is a build."""

    hiding_env: Mapping[str, str]  # The variables that hide its GPUs from a smoke test.
    choosing_env: Sequence[str]  # Those by which a machine gives a job some of its GPUs.
    lock_sources: Mapping[str, str]  # Its locked environments that do not come from conda.

    @abc.abstractmethod
    def is_used(self, settings: Settings) -> bool:
        """Say whether the config has its table. Methods that take ``settings`` rely on that."""

    @abc.abstractmethod
    def check_platform(self, platform: Platform) -> None:
        """Refuse a platform that it has no toolkit for."""

    @abc.abstractmethod
    def gaps(self, platform: Platform) -> Sequence[Gap]:
        """Return the keys of its table that cannot be honoured on a platform."""

    @abc.abstractmethod
    def env_specs(self, settings: Settings, platform: Platform, host: Platform) -> list[EnvSpec]:
        """Return the locked environments of its toolkit."""

    @abc.abstractmethod
    def toolkit(self, context: Context, settings: Settings, compiler: Compiler) -> Toolkit:
        """Return its toolkit, which compiles host code with ``compiler``."""

    @abc.abstractmethod
    def sidecar(self, settings: Settings) -> SidecarRecipe | None:
        """Return the sidecar, if the config declares one."""

    @abc.abstractmethod
    def installed_toolkits(self) -> list[Path]:
        """Return this machine's own copies of its toolkit, which a smoke test must not see."""

    @abc.abstractmethod
    def users_have_toolkit(self, settings: Settings) -> bool:
        """Say whether the wheel may rely on such a copy where there is a GPU. It needs no table."""

    @abc.abstractmethod
    def has_devices_on(self, platform: Platform) -> bool:
        """Say whether a platform has its driver."""

    @abc.abstractmethod
    def find_device(self, run_script: RunScript, settings: Settings, platform: Platform) -> str:
        """Ask its driver for a GPU that can run the wheel, and describe that. It needs no table.

        Without one, raise ``DeviceError``.
        """
