"""Sets a build up for ``precompiled-headers``, be it LLVM's or the project's."""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import files
from wheelyard._systems.linux.toolchain import pch_launcher


def write_launcher(folder: Path, interpreter: Path, headers: Sequence[str]) -> Path:
    """Return a program for ccache to compile through, which keeps its headers in ``folder``."""
    files.remove_tree(folder)  # clang refuses one whose inputs have other dates than they had.
    folder.mkdir()
    (folder / pch_launcher.HEADERS_FILE).write_text("\n".join(headers), "utf-8")
    # A container does not see our own environment.
    script = shutil.copy(pch_launcher.__file__, folder)
    command = shlex.join([str(interpreter), "-I", "-S", str(script), str(folder)])
    launcher = folder / "with-pch"
    launcher.write_text(f'#!/bin/sh\nexec {command} "$@"\n', "utf-8")
    launcher.chmod(0o755)
    return launcher
