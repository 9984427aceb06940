"""Repairs with patchelf, and with lld where LLVM is cut down."""

import os
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._repair.editor import Editor, folders_in
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import steps
from wheelyard._wheel.unpacked import UnpackedWheel


class LinuxEditor(Editor):
    library_path = "LD_LIBRARY_PATH"
    edits_any_arch = True

    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
        return steps.repair(job, tree, request)

    def outside_libraries(
        self, job: RepairContext, tree: UnpackedWheel, request: Request
    ) -> Sequence[Binary]:
        return steps.outside_libraries(job, tree, request)

    def named_folders(self) -> list[Path]:
        # The loader does not read this variable, so it must not win over a RUNPATH.
        return folders_in(os.environ.get("AUDITWHEEL_LD_LIBRARY_PATH", ""))

    def machine_folders(self, binaries: Sequence[Binary]) -> list[Path]:
        arches = sorted({binary.arch for binary in binaries if isinstance(binary, Elf)})
        return [folder for arch in arches for folder in loader.system_folders(arch)]

    def built_with(self, binaries: Sequence[Binary]) -> list[Path]:
        found = []
        for binary in binaries:
            if isinstance(binary, Elf):
                found += loader.folders(binary.search_path, binary.path.parent)
        return found


EDITOR = LinuxEditor()
