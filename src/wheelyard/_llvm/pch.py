"""Sets a source build up for ``llvm.precompiled-headers``."""

import shlex
import shutil
from pathlib import Path

from wheelyard._util import files

_SCRIPT = Path(__file__).with_name("pch_launcher.py")


def write_launcher(folder: Path, interpreter: Path) -> Path:
    """Return a program for ccache to compile through, which keeps its headers in ``folder``."""
    files.remove_tree(folder)  # clang refuses one whose inputs have other dates than they had.
    folder.mkdir()
    script = shutil.copy(_SCRIPT, folder)  # A container does not see our own environment.
    command = shlex.join([str(interpreter), "-I", "-S", str(script), str(folder)])
    launcher = folder / "with-pch"
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
    launcher.chmod(0o755)
    return launcher
