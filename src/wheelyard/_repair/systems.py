"""Each system's repair, behind one function."""

from collections.abc import Callable
from pathlib import Path

from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.linux.repair import steps as linux
from wheelyard._systems.macos import repair as macos
from wheelyard._systems.windows import repair as windows
from wheelyard._wheel.unpacked import UnpackedWheel

_REPAIRS: dict[str, Callable[[RepairContext, UnpackedWheel, Request], Path | None]] = {
    "linux": linux.repair,
    "macos": macos.repair,
    "windows": windows.repair,
}


def repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
    """Repair an unpacked wheel in place. Return the archive of its debug data, if there is one."""
    if all(tag.platform == "any" for tag in tree.tags) and not tree.binaries():
        return None
    return _REPAIRS[job.platform.system if job.platform else "linux"](job, tree, request)
