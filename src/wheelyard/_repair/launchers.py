"""Moves a program out of ``bin/``, from where no fixed path leads to ``site-packages``."""

from pathlib import Path

from wheelyard._wheel.unpacked import UnpackedWheel

_LAUNCHER = """\
#!python
import os
import signal
import sys
import sysconfig

# Python ignores these signals, and the program would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)

# The wheel may have been installed with --user, --prefix or --target.
above = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
beside = sysconfig.get_path("platlib", "posix_prefix", {{"platbase": above}})
for folder in (beside, above, *sys.path):
    program = os.path.join(folder, {member!r})
    if os.path.exists(program):
        os.execv(program, sys.argv)
sys.exit({member!r} + " is not on this Python's path")
"""


def is_script(tree: UnpackedWheel, file: Path) -> bool:
    return file.parent == tree.data / "scripts"


def destination(tree: UnpackedWheel, script: Path) -> Path:
    """Return where in ``site-packages`` a program goes."""
    return tree.folder / f"{tree.name}.scripts" / script.name


def write(tree: UnpackedWheel, script: Path) -> None:
    """Put a launcher where a program was."""
    member = tree.member(destination(tree, script))
    script.write_text(_LAUNCHER.format(member=member), "utf-8", newline="\n")
    script.chmod(0o755)
