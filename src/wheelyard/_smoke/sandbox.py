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
_BASICS = ("--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp", "--die-with-parent")
# For a program that cannot start, the shell exits with 126 or 127, and bubblewrap with 1.
_THROUGH_SHELL = ("/bin/sh", "-c", 'exec "$@"', "sh")


def prefix(context: Context, folder: Path, visible: Iterable[Path]) -> list[str]:
    """Return what goes before a command so that it sees the system, ``folder`` and ``visible``."""
    command = list(_base_command(context))
    if not command:
        return []
    for path in visible:
        command += ["--ro-bind", str(path), str(path)]
    return [*command, "--bind", str(folder), str(folder), "--", *_THROUGH_SHELL]


@functools.lru_cache(1)
def _base_command(context: Context) -> tuple[str, ...]:
    """Return the first bubblewrap that starts here, with the options that every step shares."""
    options = []
    for path in _SYSTEM:
        options += ["--ro-bind-try", path, path]
    options += [*_BASICS, *_masks(context)]
    for program in _programs(context):
        try:
            context.runner.ask([program, *options, "--", "/bin/true"], env={}, cwd=Path("/"))
        except WheelyardError as error:
            reason = error.cause.splitlines()[-1]
        else:
            return (program, *options)
    console.warn(
        f"the checkout, the cache and any GPU driver stay visible, since no sandbox starts here"
        f" ({reason}). What the wheel loads is still checked."
    )
    return ()


def _programs(context: Context) -> Iterator[str]:
    """The system's own comes first, since Ubuntu lets only that one make namespaces."""
    if installed := shutil.which("bwrap"):
        yield installed
    yield str(LockedEnv(context, inventory.sandbox_spec(platforms.host())).prefix / "bin/bwrap")


def _masks(context: Context) -> Iterator[str]:
    """Yield the options that cover what lies among the system's own files."""
    candidates = (context.root, context.cache, *Path("/usr/local").glob("cuda*"))
    folders = {path.resolve() for path in candidates if path.is_dir()}
    # A run in /usr or /etc itself must still see the system.
    hidden = sorted(set(filter(_is_in_system, folders)) - set(map(Path, _SYSTEM)))
    for folder in hidden:
        yield from ("--tmpfs", str(folder))
    for driver in sorted(_gpu_drivers()):
        if _is_in_system(driver) and not any(map(driver.is_relative_to, hidden)):
            yield from ("--ro-bind", "/dev/null", str(driver))


def _is_in_system(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEM))


def _gpu_drivers() -> set[Path]:
    drivers = set()
    for folder in loader.system_folders(platforms.host().arch):
        for file in folder.glob("lib[cn]*"):  # libcuda and libnvidia-*
            if loader.DRIVER.fullmatch(file.name) and file.is_file():
                drivers.add(file.resolve())
    return drivers
