"""Copied into the smoke test's environment, where it notes that Python has started a GPU's driver.

The loader's trace shows only that the driver was loaded, which a mere import may do. So in a test
on a GPU, each process asks the driver before it ends, and writes a note if that has seen a GPU.
A process shares one note with those that it forks.

It runs on every Python that wheels are tested on, from 3.9 up.
"""

import atexit
import contextlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


def _call_first(action: Callable[[], None], owner: object, name: str) -> None:
    """Have an action run before each call of a function or a method."""
    function = getattr(owner, name)

    def wrapper(*arguments: Any, **options: Any) -> Any:
        action()
        return function(*arguments, **options)

    setattr(owner, name, wrapper)


def _call_before_sending(action: Callable[[], None]) -> None:
    """Have an action run before multiprocessing sends anything to another process."""
    from multiprocessing import connection

    pipe = getattr(connection, "PipeConnection", connection.Connection)  # Windows has its own.
    _call_first(action, pipe, "send")
    _call_first(action, pipe, "send_bytes")


def _watch_unittest() -> set[str]:
    """Return a set that gets "started" when unittest runs, and "passed" when one test has."""
    import unittest

    events: set[str] = set()
    result = unittest.TestResult
    _call_first(lambda: events.add("started"), result, "startTestRun")
    _call_first(lambda: events.add("passed"), result, "addSuccess")
    # A subtest that fails also fails the command.
    _call_first(lambda: events.add("passed"), result, "addSubTest")
    return events


def _if_loaded(name: str) -> Any:
    """Return a library that the process has loaded already, or else None."""
    import ctypes

    # This file runs by itself in the test's Python, so it cannot ask a system's own code.
    if no_load := getattr(os, "RTLD_NOLOAD", 0):
        with contextlib.suppress(OSError):
            return ctypes.CDLL(name, no_load)
    elif ctypes.CDLL("kernel32").GetModuleHandleW(name):
        return ctypes.CDLL(name)
    return None


def _has_seen_gpu(counters: Mapping[str, str]) -> bool:
    """Ask each loaded driver for its GPUs. One that was never started fails, and stays so."""
    import ctypes

    for name, count_devices in counters.items():
        if driver := _if_loaded(name):
            count = ctypes.c_int()
            has_failed = getattr(driver, count_devices)(ctypes.byref(count))
            if count.value and not has_failed:
                return True
    return False


def _watch(folder: str, counters: Mapping[str, str]) -> None:
    note = Path(folder, os.urandom(8).hex())
    first_process = os.getpid()
    events = _watch_unittest()

    def look() -> None:
        if not note.exists() and _has_seen_gpu(counters):
            note.touch()

    def look_at_the_end() -> None:
        look()
        # If unittest skipped every test, the driver was started only to decide on that.
        # A forked child cannot tell, since its parent's tests go on.
        if events == {"started"} and os.getpid() == first_process:
            note.unlink(missing_ok=True)

    atexit.register(look_at_the_end)  # Before multiprocessing's own, so that it runs after that.
    _call_first(look_at_the_end, os, "_exit")  # A forked child ends so, and skips `atexit`.
    _call_before_sending(look)  # A pool kills its workers, but only once they have sent results.


if _request := os.environ.get("WHEELYARD_DRIVER"):
    _watch(**json.loads(_request))
