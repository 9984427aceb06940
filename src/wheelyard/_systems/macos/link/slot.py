"""Records and repeats the links of Apple's linker and of ld64.lld."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._repair.linker import Linker
from wheelyard._systems.macos.link.dialect import AppleDialect

if TYPE_CHECKING:
    from wheelyard._systems.macos.link.second_link import MacSecondLink


class MacLinker(Linker):
    dialect = AppleDialect()

    def recording_variables(self, launcher: Sequence[str], build: Path) -> dict[str, str]:
        """The scripts around the compiler link through a hook, so any build system is served."""
        from wheelyard._link import in_build
        from wheelyard._systems.macos import wrappers

        return {wrappers.LINK_HOOK: str(in_build.shell_hook(launcher, build))}

    @property
    def second_link(self) -> type[MacSecondLink]:
        from wheelyard._systems.macos.link.second_link import MacSecondLink

        return MacSecondLink


LINKER = MacLinker()
