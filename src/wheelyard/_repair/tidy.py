"""Gives the wheel's own programs their executable bits back."""

from collections.abc import Sequence

from wheelyard._binary import formats
from wheelyard._repair.report import Report
from wheelyard._wheel.unpacked import UnpackedWheel


def restore_executable_bits(
    tree: UnpackedWheel, binaries: Sequence[formats.Binary], report: Report
) -> None:
    """Make each program executable, since some build backends drop that bit."""
    for binary in binaries:
        if binary.is_program and not binary.path.stat().st_mode & 0o100:
            binary.path.chmod(0o755)
            report.add("executable", tree.member(binary.path))
