"""Puts a sidecar into a wheel, and checks that the wheel has code for each GPU target."""

import shutil
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import fatbin
from wheelyard._wheel.unpacked import UnpackedWheel


def inputs(settings: Settings) -> dict[str, object]:
    """Return the settings that ``complete`` reads."""
    cuda = settings.cuda
    return {"cuda": cuda and [cuda.destination, list(cuda.targets)]}


def complete(tree: UnpackedWheel, sidecar: Path | None, settings: Settings) -> None:
    """Add the sidecar, if there is one. Refuse a wheel that then lacks a target's code."""
    cuda = settings.cuda
    if cuda is None:
        return
    if sidecar and cuda.destination:
        (tree.folder / cuda.destination).mkdir(parents=True, exist_ok=True)
        shutil.copy(sidecar, tree.folder / cuda.destination)
    if lacking := fatbin.shortfall(tree.binaries(), cuda.targets):
        raise WheelyardError(f"{tree.file_name} {lacking}", fatbin.FIX)
