"""Gives commands the ``git``, ``sh`` and ``bash`` of Git for Windows. Windows has no others."""

import contextlib
import subprocess
from collections.abc import Sequence
from pathlib import Path


def around(system: Sequence[str], git: str | None) -> list[str]:
    """Return a PATH of the system's folders and those of the Git that ``git`` belongs to.

    Git's ``bin`` holds only launchers of those three. It comes first, since the ``bash.exe`` in
    System32 starts WSL. Its other folders must not: ``usr/bin`` has a ``link`` and a ``find``.
    """
    if git is None:
        return list(system)
    root = _root_above(Path(git)) or _root_above(_exec_path(git))
    if root and (root / "bin/git.exe").is_file():
        return [str(root / "bin"), *system]
    shell = [str(root / "usr/bin")] if root else []  # MinGit and MSYS2 have no launchers.
    return [*system, str(Path(git).parent), *shell]


def _root_above(path: Path) -> Path | None:
    """Return the top of a Git install. git may be in ``cmd``, ``bin`` or ``mingw64/bin``."""
    return next((root for root in path.parents if (root / "usr/bin/sh.exe").is_file()), None)


def _exec_path(git: str) -> Path:
    """Ask where git's own programs are. Scoop, for one, puts only a shim on the PATH."""
    with contextlib.suppress(OSError):
        done = subprocess.run([git, "--exec-path"], stdin=subprocess.DEVNULL, capture_output=True)
        return Path(done.stdout.decode(errors="replace").strip())
    return Path(git)
