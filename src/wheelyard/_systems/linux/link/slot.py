"""Records and repeats the links of GNU ld, gold and lld."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._repair.linker import Linker
from wheelyard._systems.linux.link.dialect import GnuDialect

if TYPE_CHECKING:
    from wheelyard._systems.linux.link.second_link import ElfSecondLink


class GnuLinker(Linker):
    dialect = GnuDialect()

    def recording_variables(self, launcher: Sequence[str], build: Path) -> dict[str, str]:
        """The locked compiler runs its linker through a hook, so any build system is served."""
        from wheelyard._link import in_build
        from wheelyard._systems.linux.toolchain import wrappers

        return {wrappers.LINK_HOOK: str(in_build.shell_hook(launcher, build))}

    @property
    def second_link(self) -> type[ElfSecondLink]:
        from wheelyard._systems.linux.link.second_link import ElfSecondLink

        return ElfSecondLink


LINKER = GnuLinker()
