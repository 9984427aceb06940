"""How Windows fills the slots."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from wheelyard._systems.protocol import System

if TYPE_CHECKING:
    from wheelyard._binary.formats import BinaryFormat
    from wheelyard._binary.tags import PlatformTag
    from wheelyard._facts.loader_rules import Loader
    from wheelyard._repair.editor import Editor
    from wheelyard._repair.linker import Linker
    from wheelyard._smoke.test_env import TestEnv
    from wheelyard._split.stand_ins import StandIns
    from wheelyard._toolchain.toolchain import Toolchain


class Windows(System):
    name = "windows"

    @functools.cached_property
    def binary_format(self) -> BinaryFormat:
        from wheelyard._systems.windows.sections import FORMAT

        return FORMAT

    @functools.cached_property
    def tags(self) -> type[PlatformTag]:
        from wheelyard._systems.windows.tags import WindowsTag

        return WindowsTag

    @functools.cached_property
    def loader(self) -> Loader:
        from wheelyard._systems.windows.loader import LOADER

        return LOADER

    @property
    def linker(self) -> Linker:
        from wheelyard._systems.windows.link.slot import LINKER

        return LINKER

    @functools.cached_property
    def editor(self) -> Editor:
        from wheelyard._systems.windows.repair.slot import EDITOR

        return EDITOR

    @functools.cached_property
    def stand_ins(self) -> StandIns:
        from wheelyard._systems.windows.split.slot import STAND_INS

        return STAND_INS

    @property
    def toolchain(self) -> Toolchain:
        from wheelyard._systems.windows.toolchain import TOOLCHAIN

        return TOOLCHAIN

    @property
    def guards(self) -> type[TestEnv]:
        from wheelyard._systems.windows.smoke import WindowsTestEnv

        return WindowsTestEnv


SYSTEM = Windows()
