"""What one run works with: the project's folder, the cache, the store and the runner."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from wheelyard._core import files, locks
from wheelyard._core.errors import UsageError
from wheelyard._core.runner import Runner
from wheelyard._core.store import Store


def cache_folder() -> Path:
    """Return the user's cache, which ``WHEELYARD_CACHE`` moves."""
    chosen = os.environ.get("WHEELYARD_CACHE") or platformdirs.user_cache_dir("wheelyard")
    return Path(chosen).expanduser().resolve()


@dataclass(frozen=True)
class Yard:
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
                for other in parent.iterdir():
                    with locks.attempt(other / ".lock") as abandoned:
                        if abandoned:
                            files.remove_tree(other)
                folder = Path(tempfile.mkdtemp(prefix="", dir=parent))
                stack.enter_context(locks.hold(folder / ".lock", "a scratch folder"))
            # The emptied outer folder goes with the next sweep, which holds the lock above.
            work = folder / "work"
            work.mkdir()
            stack.callback(files.remove_tree, work)
            yield work


@contextlib.contextmanager
def open_yard(root: Path) -> Iterator[Yard]:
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
    logs = cache / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    with Store(cache / "store") as store:
        yield Yard(root, cache, store, Runner(logs))
