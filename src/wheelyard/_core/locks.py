"""File locks that the kernel releases when their holders die.

They use the system directly, since the store needs shared locks and the runner needs the
descriptors: it hands them to its watchdog, so that a lock outlasts a killed run's children.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core import console
from wheelyard._systems import machine

held: set[int] = set()


@contextlib.contextmanager
def attempt(path: Path, *, shared: bool = False) -> Iterator[bool]:
    """Take the lock if it is free, and yield whether it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if machine.system.try_lock(descriptor, shared=shared):
            held.add(descriptor)
        yield descriptor in held
    finally:
        held.discard(descriptor)
        os.close(descriptor)


@contextlib.contextmanager
def hold(path: Path, what: str, *, shared: bool = False) -> Iterator[None]:
    """Wait for the lock on ``what``, and hold it for the block."""
    with console.Progress(f"waiting for another run to finish with {what}") as progress:
        while True:
            with attempt(path, shared=shared) as taken:
                if taken:
                    yield
                    return
            progress.tick()
            time.sleep(0.1)
