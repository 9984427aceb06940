"""Sets the recorder up for a build that wheelyard runs, and keeps its records afterwards."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core import files
from wheelyard._link import dialect as dialects
from wheelyard._link import expiry, llvm_inputs, recorder, records
from wheelyard._link.dialect import Dialect
from wheelyard._wheel import archive

_MAIN = """\
import sys
from pathlib import Path

from dialect import {dialect}
from wheelyard._link import recorder

sys.exit(recorder.run(sys.argv[1:], [{dialect}()], Path({records!r}), Path({build!r})))
"""
# Most links are CMake's probes, which are not worth starting Python for.
_HOOK = """#!/bin/sh
case " $* " in *LLVM* | *MLIR* | *" @"*) exec {launcher} "$@" ;; esac
exec "$@"
"""


def launcher(dialect: Dialect, build: Path, python: Path) -> list[str]:
    """Return what to put before each link. It runs a copy, since a container has no wheelyard."""
    folder = build / "recorder"
    package = folder / "wheelyard/_link"
    package.mkdir(parents=True, exist_ok=True)
    for module in (recorder, llvm_inputs, dialects):
        shutil.copy(str(module.__file__), package)
    kind = type(dialect)
    shutil.copy(str(sys.modules[kind.__module__].__file__), folder / "dialect.py")
    main = _MAIN.format(
        dialect=kind.__name__, records=str(build / records.FOLDER), build=str(build)
    )
    (folder / "__main__.py").write_text(main, "utf-8")
    return [str(python), "-I", "-S", str(folder)]


def shell_hook(launcher: Sequence[str], build: Path) -> Path:
    """Write a script that stands for the ``launcher``, where a compiler's script can call one."""
    hook = build / "record_link"
    files.write_script(hook, _HOOK.format(launcher=shlex.join(launcher)))
    return hook


def keep(dialect: Dialect, build: Path, cache: Path, wheel: Path, entry: Path) -> None:
    """Copy the records of the wheel's own binaries into the raw wheel's cache entry."""
    recorded = records.read(build / records.FOLDER, cache)
    if not recorded:
        return
    unpacked = build / "unpacked"
    archive.unpack(wheel, unpacked)
    members = (path for path in unpacked.rglob("*") if path.is_file())
    fingerprints = list(filter(None, map(dialect.fingerprint, members)))
    files.remove_tree(unpacked)
    records.keep(recorded, fingerprints, entry)
    expiry.sweep_copies(build / records.FOLDER)
