"""Records and repeats the links of GNU ld, gold and lld."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._repair.linker import Linker
from wheelyard._systems.linux.link.dialect import GnuDialect

if TYPE_CHECKING:
    from wheelyard._systems.linux.link.link_again import ElfSecondLink

# Most links are CMake's probes, which are not worth starting Python for.
_HOOK = """#!/bin/sh
case " $* " in *LLVM* | *MLIR* | *" @"*) exec {launcher} "$@" ;; esac
exec "$@"
"""


class GnuLinker(Linker):
    dialect = GnuDialect()

    def recording_variables(self, launcher: Sequence[str], build: Path) -> dict[str, str]:
        """The locked compiler runs its linker through a hook, so any build system is served."""
        from wheelyard._core import files
        from wheelyard._systems.linux.toolchain import wrappers

        hook = build / "record_link"
        files.write_script(hook, _HOOK.format(launcher=shlex.join(launcher)))
        return {wrappers.LINK_HOOK: str(hook)}

    @property
    def second_link(self) -> type[ElfSecondLink]:
        from wheelyard._systems.linux.link.link_again import ElfSecondLink

        return ElfSecondLink


LINKER = GnuLinker()
