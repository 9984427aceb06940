"""What one run works with: the project's folder, the cache, the store and the runner."""

import contextlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wheelyard._core import files, locks
from wheelyard._core.errors import UsageError
from wheelyard._core.runner import Runner
from wheelyard._core.store import Store
from wheelyard._systems import machine

# The glob for our temporary folders. The cache may share its folder with other programs.
FOLDER_NAMES = "[0-9a-f]" * 8


def cache_folder() -> Path:
    """Return the user's cache, which ``WHEELYARD_CACHE`` moves."""
    chosen = os.environ.get("WHEELYARD_CACHE") or machine.system.default_cache()
    return Path(chosen).expanduser().resolve()


@dataclass(frozen=True)
class Context:
    """The collaborators that every stage is given."""

    root: Path
    cache: Path
    store: Store
    runner: Runner

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield an empty folder in the cache, and clear away those of killed runs."""
        parent = self.cache / "scratch"
        with contextlib.ExitStack() as stack:
            with locks.hold(self.cache / "scratch.lock", "the scratch folders"):
                parent.mkdir(exist_ok=True)
                _remove_abandoned(parent)
                folder = parent / uuid.uuid4().hex[:8]
                stack.enter_context(locks.hold(folder.with_suffix(".lock"), "a scratch folder"))
            folder.mkdir(0o700)
            stack.callback(files.remove_tree, folder)
            yield folder


def _remove_abandoned(parent: Path) -> None:
    """Remove the scratch folders whose locks are free. A living run holds its folder's lock."""
    for lock in parent.glob(f"{FOLDER_NAMES}.lock"):
        with locks.attempt(lock) as is_abandoned:
            if is_abandoned:
                files.remove_tree(lock.with_suffix(""))
        if is_abandoned:  # Only now, since Windows removes no open file.
            with contextlib.suppress(PermissionError):
                lock.unlink()


@contextlib.contextmanager
def open_context(root: Path) -> Iterator[Context]:
    """Prepare the cache for a run in the project at ``root``."""
    cache = cache_folder()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except OSError as error:
        raise UsageError(
            f"Cannot write to the cache at {cache}: {error.strerror}.",
            "set WHEELYARD_CACHE to a folder that you can write to.",
        ) from None
    # Seconds are too coarse: one process can start two runs in one, and containers share IDs.
    logs = cache / "logs" / f"{datetime.now():%Y%m%d-%H%M%S%f}-{os.getpid()}"
    with Store(cache / "store") as store:
        yield Context(root, cache, store, Runner(logs))
