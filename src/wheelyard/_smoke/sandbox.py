"""Hides the checkout, the cache, the toolchain and the GPU driver, with bubblewrap."""

import functools
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from wheelyard._binary import loader
from wheelyard._toolchain import inventory
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util import console, platforms
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys", "/run/systemd/resolve")
# For a program that cannot start, the shell exits with 126 or 127, and bubblewrap with 1.
_START = ("/bin/sh", "-c", 'exec "$@"', "sh")


def prefix(context: Context, folder: Path, visible: Iterable[Path]) -> list[str]:
    """Return what goes before a command so that it sees the system, ``folder`` and ``visible``."""
    arguments = _sandbox(context)
    if not arguments:
        return []
    shown = [word for path in visible for word in ("--ro-bind", path, path)]
    return [*arguments, *map(str, [*shown, "--bind", folder, folder]), "--", *_START]


@functools.lru_cache(1)
def _sandbox(context: Context) -> list[str]:
    """The system's own comes first, since Ubuntu lets only that one make namespaces."""
    options = [*(word for path in _SYSTEM for word in ("--ro-bind-try", path, path))]
    options += ["--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp", "--die-with-parent"]
    options += _masks(context)
    for program in _programs(context):
        try:
            context.runner.ask([program, *options, "--", "/bin/true"], env={}, cwd=Path("/"))
        except WheelyardError as error:
            reason = error.cause.splitlines()[-1]
        else:
            return [program, *options]
    console.warn(
        f"the checkout, the cache and any GPU driver stay visible, since no sandbox starts here"
        f" ({reason}). What the wheel loads is still checked."
    )
    return []


def _programs(context: Context) -> Iterator[str]:
    yield from filter(None, [shutil.which("bwrap")])
    yield str(LockedEnv(context, inventory.sandbox_spec(platforms.host())).prefix / "bin/bwrap")


def _masks(context: Context) -> Iterator[str]:
    """Cover what lies among the system's own files."""
    folders = {context.root, context.cache, *Path("/usr/local").glob("cuda*")}
    for folder in sorted({path.resolve() for path in folders if path.is_dir()}):
        if any(folder.is_relative_to(system) for system in _SYSTEM):
            yield from ("--tmpfs", str(folder))
    searched = loader.system_folders(platforms.host().arch)
    drivers = {
        f.resolve()
        for one in searched
        for f in one.glob("lib[cn]*")
        if loader.DRIVER.fullmatch(f.name)
    }
    for file in sorted(drivers):
        covered = any(file.is_relative_to(folder.resolve()) for folder in folders)
        if file.is_file() and not covered and any(map(file.is_relative_to, _SYSTEM)):
            yield from ("--ro-bind", "/dev/null", str(file))
