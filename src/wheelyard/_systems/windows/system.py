"""How Windows fills the slots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wheelyard._systems.protocol import System

if TYPE_CHECKING:
    from wheelyard._smoke.test_env import TestEnv
    from wheelyard._toolchain.toolchain import Toolchain


class Windows(System):
    name = "windows"

    @property
    def toolchain(self) -> Toolchain:
        from wheelyard._systems.windows.toolchain import TOOLCHAIN

        return TOOLCHAIN

    @property
    def guards(self) -> type[TestEnv]:
        from wheelyard._systems.windows.smoke import WindowsTestEnv

        return WindowsTestEnv


SYSTEM = Windows()
