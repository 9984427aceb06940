"""Repairs with wheelyard's own editor of Mach-O files."""

import os
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._repair.editor import Editor, folders_in
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.macos.repair import steps
from wheelyard._wheel.unpacked import UnpackedWheel


class MacEditor(Editor):
    library_path = "DYLD_LIBRARY_PATH"
    unsupported_flags = ("--lazy",)

    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
        return steps.repair(job, tree, request)

    def outside_libraries(
        self, job: RepairContext, tree: UnpackedWheel, request: Request
    ) -> Sequence[Binary]:
        return steps.outside_libraries(job, tree, request)

    def machine_folders(self, binaries: Sequence[Binary]) -> list[Path]:
        """These are where dyld looks last."""
        return folders_in(os.environ.get("DYLD_FALLBACK_LIBRARY_PATH", "/usr/local/lib"))


EDITOR = MacEditor()
