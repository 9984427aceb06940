"""The slots that Linux, macOS and Windows each fill, and the way to a system by its name.

The rest of wheelyard reaches a system's folder only through these slots. A system imports a
slot's code when it is asked for, since most commands need few of them.
"""

from __future__ import annotations

import abc
import functools
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wheelyard._smoke.test_env import TestEnv
    from wheelyard._toolchain.toolchain import Toolchain

NAMES = ("linux", "macos", "windows")


class System(abc.ABC):
    """All that wheelyard does differently for the wheels of one operating system."""

    name: str

    @property
    @abc.abstractmethod
    def toolchain(self) -> Toolchain:
        """Its compilers, and the locked environments that they need."""

    @property
    @abc.abstractmethod
    def guards(self) -> type[TestEnv]:
        """How the smoke test runs a command there."""


@functools.cache
def named(name: str) -> System:
    system: System = importlib.import_module(f"wheelyard._systems.{name}.system").SYSTEM
    return system


def every() -> list[System]:
    return [named(name) for name in NAMES]
