"""Hides the build machine and the GPU driver on Linux: with bubblewrap, or else a path filter."""

import functools
import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain import smoke_specs
from wheelyard._toolchain.locked import LockedEnv

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys", "/run/systemd/resolve")
# The sandbox has fresh ones of these. The path filter can only show the real ones.
_SHARED = ("/dev", "/proc", "/tmp")
_BASICS = ("--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp", "--die-with-parent")
# For a program that cannot start, the shell exits with 126 or 127, and bubblewrap with 1.
_THROUGH_SHELL = ("/bin/sh", "-c", 'exec "$@"', "sh")


class Wrapper(NamedTuple):
    """What goes before a command, and the variables to start the whole with."""

    prefix: list[str]
    env: Mapping[str, str]


class SandboxView(NamedTuple):
    """What a command sees: ``folder``, ``visible``, and the system without ``hidden``."""

    folder: Path  # The only one that it can write.
    visible: Sequence[Path]
    hidden: Sequence[Path]
    has_devices: bool = False  # Whether it gets the machine's own /dev, with the GPUs.


def starts(context: Context) -> bool:
    """Say whether this machine lets bubblewrap make its namespaces. Most containers do not."""
    return _bubblewrap(context) is not None


def wrapper(context: Context, view: SandboxView, env: Mapping[str, str]) -> Wrapper:
    """Have a command see no more than a view."""
    if program := _bubblewrap(context):
        options = [*_system_options(), *_masks(view.hidden)]
        if view.has_devices:
            options += ["--dev-bind", "/dev", "/dev"]
        for path in view.visible:
            options += ["--ro-bind", str(path), str(path)]
        options += ["--bind", str(view.folder), str(view.folder)]
        return Wrapper([program, *options, "--", *_THROUGH_SHELL], env)
    _require_path_filter(context)
    return Wrapper(_path_filter(view, env), {})


@functools.lru_cache(1)
def _bubblewrap(context: Context) -> str | None:
    """Return the first bubblewrap that starts here."""
    try:
        for program in _programs(context):
            if _succeeds(context, [program, *_system_options(), "--", "/bin/true"]):
                return program
    except WheelyardError as error:  # A machine that only publishes may be unable to download it.
        console.detail(f"bubblewrap cannot be installed: {error.cause}")
    return None


def _succeeds(context: Context, command: Sequence[str]) -> bool:
    try:
        context.runner.ask(command, env={}, cwd=Path("/"))
    except WheelyardError:
        return False
    return True


def _programs(context: Context) -> Iterator[str]:
    """The system's own comes first, since Ubuntu lets only that one make namespaces."""
    if installed := shutil.which("bwrap"):
        yield installed
    yield str(LockedEnv(context, smoke_specs.sandbox(platforms.host())).prefix / "bin/bwrap")


def _system_options() -> Iterator[str]:
    for path in _SYSTEM:
        yield from ("--ro-bind-try", path, path)
    yield from _BASICS


def _masks(hidden: Sequence[Path]) -> Iterator[str]:
    """Yield the options that cover what lies among the system's own files."""
    folders = sorted({path for path in hidden if path.is_dir() and _is_in_system(path)})
    for folder in folders:
        yield from ("--tmpfs", str(folder))
    for file in sorted(filter(Path.is_file, hidden)):
        if _is_in_system(file) and not any(map(file.is_relative_to, folders)):
            yield from ("--ro-bind", "/dev/null", str(file))


def _is_in_system(path: Path) -> bool:
    """One of the system's folders itself does not count: a run in /etc must still see it."""
    return str(path) not in _SYSTEM and any(map(path.is_relative_to, _SYSTEM))


def _path_filter(view: SandboxView, env: Mapping[str, str]) -> list[str]:
    """Return the prefix for ``path_filter.py``.

    The variables go in its file, since the loader's trace and ``PYTHONPATH`` are not meant for it.
    """
    shown = [*map(Path, (*_SYSTEM, *_SHARED)), view.folder, *view.visible]
    job = {
        "visible": [str(path.resolve()) for path in shown],
        "hidden": list(map(str, view.hidden)),
        "env": dict(env),
    }
    file = view.folder / "path-filter.json"
    file.write_text(json.dumps(job), "utf-8")
    script = Path(__file__).with_name("path_filter.py")
    return [sys.executable, "-I", "-S", str(script), str(file), *_THROUGH_SHELL]


@functools.lru_cache(1)
def _require_path_filter(context: Context) -> None:
    """Fail unless the filter is seen to hide a file. With no guard, a pass would prove nothing."""
    with context.scratch() as scratch:
        secret = scratch / "hidden"
        secret.touch()
        command = [
            *_path_filter(SandboxView(scratch, [], [secret]), {}),
            "test",
            "!",
            "-e",
            str(secret),
        ]
        try:
            context.runner.ask(command, env={}, cwd=Path("/"))
        except CommandError as error:
            reason = error.output.rpartition("\n")[2] or "it hides nothing"
            raise WheelyardError(
                "The smoke test cannot hide the build machine here: bubblewrap does not start,"
                f" and neither does a seccomp filter ({reason}).",
                "run `nox -s smoke` on Linux 5.5 or later, or where user namespaces are allowed.",
            ) from None
    console.detail("no sandbox starts here, so a seccomp filter hides the build machine")
