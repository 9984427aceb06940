"""How macOS fills the slots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wheelyard._systems.protocol import System

if TYPE_CHECKING:
    from wheelyard._smoke.test_env import TestEnv
    from wheelyard._toolchain.toolchain import Toolchain


class MacOs(System):
    name = "macos"

    @property
    def toolchain(self) -> Toolchain:
        from wheelyard._systems.macos.toolchain import TOOLCHAIN

        return TOOLCHAIN

    @property
    def guards(self) -> type[TestEnv]:
        from wheelyard._systems.macos.smoke import MacTestEnv

        return MacTestEnv


SYSTEM = MacOs()
