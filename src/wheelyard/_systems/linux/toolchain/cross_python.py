"""Makes this machine's Python describe another architecture's, however a build asks."""

import shlex
import shutil
from pathlib import Path

from wheelyard._core import files
from wheelyard._systems.platforms import Platform


def env(platform: Platform, prefix: Path, folder: Path) -> dict[str, str]:
    """Return the variables for the Python in ``prefix``. What they name is put into ``folder``."""
    data = next(prefix.glob("lib/python3*/_sysconfigdata_*_linux_*.py"))
    (folder / "bin").mkdir(parents=True)
    shutil.copy(data, folder)
    _write_python_config(prefix, folder / "bin")
    return {
        "PYTHONPATH": str(folder),
        "_PYTHON_SYSCONFIGDATA_NAME": data.stem,
        "_PYTHON_HOST_PLATFORM": platform.name,
        # CMake searches these before the folder that a build backend names, which is the host's.
        "Python_ROOT": str(folder),
        "Python3_ROOT": str(folder),
    }


def _write_python_config(prefix: Path, programs: Path) -> None:
    """CMake asks python-config for a module's suffix, unless the project wants the interpreter.

    This machine's own is a shell script with its answers written in. The one in the standard
    library asks ``sysconfig``, so the build's Python runs that.
    """
    script = next(prefix.glob("lib/python3*/config-3*/python-config.py"))
    for original in prefix.glob("bin/python3*-config"):
        text = f'#!/bin/sh\nexec python3 {shlex.quote(str(script))} "$@"\n'
        files.write_script(programs / original.name, text)
