"""Repairs with wheelyard's own editor of PE files."""

import os
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._repair.editor import Editor
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.windows.repair import steps
from wheelyard._wheel.unpacked import UnpackedWheel

# Each such folder is for one architecture. The search passes over the others.
_RUNTIMES = "Microsoft Visual Studio/*/*/VC/Redist/MSVC/*/*/Microsoft.VC*"


class WindowsEditor(Editor):
    library_path = "PATH"
    edits_any_arch = True
    unsupported_flags = ("--lazy",)

    def repair(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
        return steps.repair(job, tree, request)

    def machine_folders(self, binaries: Sequence[Binary]) -> list[Path]:
        """Return the folders of Visual Studio's runtimes. The PATH has none for a cross build."""
        roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)")))
        return [folder for root in roots for folder in sorted(Path(root).glob(_RUNTIMES))]


EDITOR = WindowsEditor()
