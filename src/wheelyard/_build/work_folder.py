"""The folder that one build runs in. It stays after a failure, and between incremental builds."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._core import files, locks
from wheelyard._core.context import FOLDER_NAMES, Context
from wheelyard._core.errors import CommandError

FORMAT = 1


@dataclass(frozen=True)
class WorkFolder:
    """A folder in the cache, and beside it a record of the build that last ran there."""

    path: Path

    @property
    def record(self) -> dict[str, Any]:
        return files.read_record(self.path.with_suffix(".json"), FORMAT) or {}

    @property
    def last_used(self) -> float:
        return self.path.with_suffix(".json").stat().st_mtime

    def note(self, fields: Mapping[str, object]) -> None:
        """Add to the record."""
        files.write_record(self.path.with_suffix(".json"), FORMAT, {**self.record, **fields})

    def locked(self) -> contextlib.AbstractContextManager[None]:
        return locks.hold(self.path.with_suffix(".lock"), "this build's folder")

    def remove_if_unused(self) -> bool:
        with locks.attempt(self.path.with_suffix(".lock")) as is_free:
            if is_free:
                self.remove()
            return is_free

    def remove(self) -> None:
        files.remove_tree(self.path)
        self.path.with_suffix(".json").unlink(missing_ok=True)


@contextlib.contextmanager
def opened(
    context: Context,
    target: str,
    purpose: str,
    key: str,
    *,
    incremental: bool,
    is_current: Callable[[WorkFolder], bool] = lambda _: True,
) -> Iterator[WorkFolder]:
    """Yield an empty folder, or with ``incremental`` the last one, if its ``key`` is the same.

    ``key`` digests all that the build depends on, apart from the project's files.
    ``is_current`` judges what only the last build found out.
    """
    name = files.digest([str(context.root), target, purpose])[:8]
    folder = WorkFolder(context.cache / "work" / name)
    with folder.locked():
        can_go_on = incremental and folder.record.get("key") == key and folder.path.is_dir()
        if not (can_go_on and is_current(folder)):
            folder.remove()
        folder.note({"project": str(context.root), "target": target, "purpose": purpose})
        folder.note({"key": key})
        folder.path.mkdir(0o700, exist_ok=True)
        try:
            yield folder
        except CommandError as error:
            if "env" not in folder.record:  # It failed before the project's build began.
                raise
            kept = f"The build's folder is kept: {folder.path}. `wheelyard shell` opens it."
            cause = f"{error.cause}\n{kept}"
            raise CommandError(cause, error.fix, error.output, error.status) from None
        if not incremental:
            folder.remove()


def every(context: Context) -> list[WorkFolder]:
    """Return the folders of all projects, the last used first."""
    records = (context.cache / "work").glob(f"{FOLDER_NAMES}.json")
    folders = [WorkFolder(record.with_suffix("")) for record in records]
    ours = [folder for folder in folders if "purpose" in folder.record]
    return sorted(ours, key=lambda folder: -folder.last_used)


def of_project(context: Context) -> list[WorkFolder]:
    """Return this project's folders, the last used first."""
    return [folder for folder in every(context) if folder.record["project"] == str(context.root)]
