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
    from wheelyard._binary.formats import BinaryFormat
    from wheelyard._binary.tags import PlatformTag
    from wheelyard._facts.loader_rules import Loader
    from wheelyard._repair.editor import Editor
    from wheelyard._repair.linker import Linker
    from wheelyard._smoke.test_env import TestEnv
    from wheelyard._split.stand_ins import StandIns
    from wheelyard._systems.platforms import Platform
    from wheelyard._toolchain.toolchain import Toolchain

NAMES = ("linux", "macos", "windows")


class System(abc.ABC):
    """All that wheelyard does differently for the wheels of one operating system."""

    name: str

    @property
    @abc.abstractmethod
    def binary_format(self) -> BinaryFormat:
        """How its programs and libraries are read."""

    @property
    @abc.abstractmethod
    def tags(self) -> type[PlatformTag]:
        """Its platform tags, and what each promises."""

    @property
    @abc.abstractmethod
    def loader(self) -> Loader:
        """How its loader finds a library."""

    @property
    @abc.abstractmethod
    def linker(self) -> Linker:
        """How a build's links are recorded and repeated."""

    @property
    @abc.abstractmethod
    def editor(self) -> Editor:
        """How its wheels are repaired."""

    @property
    @abc.abstractmethod
    def stand_ins(self) -> StandIns:
        """How its wheels are split, if they can be."""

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


def of(platform: Platform) -> System:
    return named(platform.system)


def every() -> list[System]:
    return [named(name) for name in NAMES]
