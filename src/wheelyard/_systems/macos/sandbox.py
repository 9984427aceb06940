"""Hides the build machine from a command on macOS, with the system's own sandbox."""

import functools
import sys
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError

PROGRAM = "/usr/bin/sandbox-exec"
_ACCESS = "file-read* file-test-existence process-exec"
# It succeeds only if the first file can be read by its real path, and the second seems absent.
_PROBE = """
import os, sys
shown, hidden = sys.argv[1:]
open(os.path.realpath(shown, strict=True)).close()
try:
    os.stat(hidden)
except FileNotFoundError:
    sys.exit(0)
sys.exit(1)
"""


def prefix(visible: Sequence[Path], hidden: Sequence[Path]) -> list[str]:
    """Return what goes before a command that must not see ``hidden``, apart from ``visible``.

    The last rule that matches a path decides. Paths come as parameters, which need no quoting.
    """
    parents = sorted({parent for path in visible for parent in path.parents})
    groups = (
        # With this error, code that tries the build folder and then falls back runs as for users.
        (f"deny {_ACCESS} (with errno ENOENT)", "subpath", hidden),
        (f"allow {_ACCESS}", "subpath", visible),
        # Python's folder is in the hidden cache, and `realpath` looks at each folder above it.
        ("allow file-read-metadata file-test-existence", "literal", parents),
    )
    rules = ["(version 1)", "(allow default)"]
    options = []
    for action, match, paths in groups:
        for path in paths:
            name = f"PATH{len(rules)}"
            rules.append(f'({action} ({match} (param "{name}")))')
            options += ["-D", f"{name}={path}"]
    return [PROGRAM, *options, "-p", " ".join(rules)]


@functools.lru_cache(1)
def works(context: Context) -> bool:
    """Try whether the sandbox hides a file. It is deprecated, and starts in no other sandbox."""
    with context.scratch() as scratch:
        folder = scratch.resolve()
        shown = folder / "visible/file"
        hidden = folder / "file"
        shown.parent.mkdir()
        shown.touch()
        hidden.touch()
        probe = [sys.executable, "-I", "-S", "-c", _PROBE, str(shown), str(hidden)]
        try:
            context.runner.ask([*prefix([shown.parent], [folder]), *probe], env={}, cwd=Path("/"))
        except WheelyardError:
            return False
    return True
