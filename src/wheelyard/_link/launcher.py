"""``wheelyard-link``, which a build that wheelyard does not run puts before each link."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_USAGE = """\
usage: wheelyard-link COMMAND...

Runs a link unchanged, and records it so that `wheelyard repair` can repeat it with less of LLVM.
Set CMAKE_C_LINKER_LAUNCHER and CMAKE_CXX_LINKER_LAUNCHER to wheelyard-link, and build as usual."""
_SIGNS_OF_LLVM = ("llvm", "mlir", "@")  # A response file may hold anything.


def main() -> int:
    command = sys.argv[1:]
    if not command or command[0].startswith("-"):
        asked = command in (["-h"], ["--help"])
        print(_USAGE, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        return _link(command)
    except OSError as error:
        print(f"wheelyard-link: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    except KeyboardInterrupt:
        return 130


def _link(command: Sequence[str]) -> int:
    # Most links are CMake's probes, which are not worth importing more for.
    if not any(sign in word.lower() for word in command for sign in _SIGNS_OF_LLVM):
        status = subprocess.call(command, close_fds=False)
        return status if status >= 0 else 128 - status

    # pip's isolated build takes this folder off the path, and wheelyard's requirements with it.
    sys.path.append(str(Path(__file__).parents[2]))
    from wheelyard._link import expiry, recorder
    from wheelyard._systems import machine, protocol

    cache = Path(os.environ.get("WHEELYARD_CACHE") or machine.system.default_cache())
    records = cache.expanduser() / "links"
    if not records.is_absolute():  # It would lead into whichever folder the link runs in.
        print("wheelyard-link: WHEELYARD_CACHE must be an absolute path.", file=sys.stderr)
        return 2
    dialects = (system.linker.dialect for system in protocol.every())
    status = recorder.run(command, dialects, records)
    expiry.sweep(records)
    return status
