"""How many jobs a build runs, and where they run."""

import contextlib
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._core import environment
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, UsageError
from wheelyard._systems import machine

# The memory that one job needs, in bytes.
_COMPILE_MEMORY = 1_500_000_000
_LINK_MEMORY = 4_000_000_000
_DEBUG_LINK_MEMORY = 15_000_000_000


@dataclass(frozen=True)
class Jobs:
    """Job counts, and the launcher that sends compiles elsewhere, with the launcher's variables."""

    compile: int
    link: int
    launcher: Path | None = None
    env: dict[str, str] = field(default_factory=dict)


def fit(cores: int, memory: int, *, debug: bool) -> tuple[int, int]:
    """Return the compile and link job counts: (10, 4) for 16 cores and 16 GB."""
    link_memory = _DEBUG_LINK_MEMORY if debug else _LINK_MEMORY
    compiles = max(1, min(cores, memory // _COMPILE_MEMORY))
    links = max(1, min(compiles, memory // link_memory))
    return compiles, links


def find_launcher(launcher: str) -> str:
    """Return the path of distcc or sccache. The user installs it, to match their servers."""
    program = shutil.which(launcher)
    if program is None:
        raise UsageError(
            f"tool.wheelyard.llvm.launcher is {launcher}, which is not on the PATH.",
            "install it, or remove that key.",
        )
    return program


def plan(context: Context, launcher: str | None, asked: int | None, *, debug: bool) -> Jobs:
    """Fit the jobs to this machine, or to the machines behind the launcher."""
    compiles, links = fit(machine.cores(), machine.system.memory(), debug=debug)
    if launcher is None:
        return Jobs(asked or compiles, links)
    program = Path(find_launcher(launcher)).absolute()
    if launcher == "distcc":
        env = {"DISTCC_DIR": str(Path.home() / ".distcc"), **environment.inherited("DISTCC_*")}
        Path(env["DISTCC_DIR"]).mkdir(parents=True, exist_ok=True)
        slots = int(context.runner.ask([program, "-j"], env=environment.networked() | env))
        return Jobs(asked or max(compiles, slots), links, program, env)
    # The server starts with the user's storage credentials. The build only learns its address.
    with contextlib.suppress(CommandError):  # It is running already.
        context.runner.ask([program, "--start-server"], env=os.environ)
    return Jobs(asked or compiles, links, program, environment.inherited("SCCACHE_SERVER_*"))
