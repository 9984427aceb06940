"""Copied into the smoke test's environment, where it keeps the guards' variables in each process.

Test runners such as lit and tox give their tests only a few chosen variables. The loader's trace
and ``hooks.py`` would then be off, and see no fault. So those variables are also in a file beside
this one, and Python restores them at start-up, for itself and for each program that it starts.
A variable that a test sets itself keeps that value.

It runs on every Python that wheels are tested on, from 3.9 up.
"""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_FILE = Path(__file__).with_suffix(".json")  # It is there only while a step runs.
_KEPT: dict[str, str] = json.loads(_FILE.read_bytes()) if _FILE.exists() else {}


def _completed(env: Mapping[Any, Any]) -> dict[str, str]:
    """Return an environment with the kept variables added."""
    result = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    for name, value in _KEPT.items():
        present = result.setdefault(name, value)
        # A search path of the test's own must still reach the guard's folder.
        if name.endswith("_PATH") and value not in present:
            result[name] = os.pathsep.join(filter(None, [present, value]))
    return result


def _restart_if_dropped() -> None:
    """Start Python again if it began without the variables, since the loader reads them only once.

    That happens behind `env -i`, or a runner that is not Python. None of the test has run yet.
    """
    process = Path("/proc/self")
    try:
        program = (process / "exe").readlink()
        is_python = program.samefile(sys.executable)
        words = (process / "cmdline").read_bytes().split(b"\0")[:-1]
        entries = (process / "environ").read_bytes().split(b"\0")
    except OSError:
        return  # This system does not say how the process was started.
    # A program that embeds Python, or that runs `site` by hand, is in the middle of its work.
    if not is_python or sys.flags.no_site:
        return
    pairs = (os.fsdecode(entry).partition("=") for entry in entries)
    first = {name: value for name, _, value in pairs if name}
    if (env := _completed(first)) != first:
        os.execve(program, words, env)


def _complete_for_subprocess(start: Any) -> Any:
    """Wrap the constructor of ``Popen``."""

    @functools.wraps(start)
    def wrapper(*arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = _completed(options["env"])
        elif not _KEPT.keys() <= os.environ.keys():  # The test has cleared its own.
            options["env"] = _completed(os.environ)
        start(*arguments, **options)

    return wrapper


def _complete_for_os(start: Any) -> Any:
    """Wrap a function of ``os`` that takes a program, its words and its environment."""

    def wrapper(path: Any, argv: Any, env: Any, **options: Any) -> Any:
        return start(path, argv, _completed(os.environ if env is None else env), **options)

    return wrapper


if _KEPT:
    _restart_if_dropped()
    os.environ.update(_completed(os.environ).items() - os.environ.items())
    _popen: Any = subprocess.Popen
    _popen.__init__ = _complete_for_subprocess(_popen.__init__)
    for _name in ("execve", "posix_spawn", "posix_spawnp"):
        if hasattr(os, _name):
            setattr(os, _name, _complete_for_os(getattr(os, _name)))
