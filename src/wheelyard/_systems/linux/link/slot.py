"""Records and repeats the links of lld."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from wheelyard._repair.linker import Linker
from wheelyard._systems.linux.link import links

if TYPE_CHECKING:
    from wheelyard._repair.request import RepairContext, Request
    from wheelyard._wheel.unpacked import UnpackedWheel


class Lld(Linker):
    def start_recording(self, build: Path, python: Path, llvm: Path) -> dict[str, str]:
        return links.start_recording(build, python, llvm)

    def keep(self, build: Path, cache: Path, wheel: Path, entry: Path) -> None:
        links.keep(build, cache, wheel, entry)

    def replay(
        self, job: RepairContext, tree: UnpackedWheel, request: Request, entry: Path
    ) -> Request:
        from wheelyard._systems.linux.link import link_again  # A build has no need of it.

        return link_again.run(job, tree, request, entry)


LINKER = Lld()
