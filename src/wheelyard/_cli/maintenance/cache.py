"""Lists and prunes the local cache.

The cache may share its folder with other programs. So nothing is removed for where it lies alone:
it must also have a name, and a lock or record, that only wheelyard gives.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from wheelyard._build import work_folder
from wheelyard._core import console, files, locks
from wheelyard._core.context import Context
from wheelyard._core.store import KEY, Entry
from wheelyard._link import expiry, records

_DAY = 86400
_OTHER_FOLDERS = ("builds", "ccache", "git", "index", "links", "logs", "solver", "uv", "work")
_LOG_FOLDER = re.compile(r"\d{8}-\d{6,}-\d+")
_LOG_FILE = re.compile(r"\d{3,}-.*\.log")
_DISTRIBUTION = re.compile(r".*\.(whl|tar\.gz)")


def show(context: Context) -> None:
    """Print the entries, the most recently used first, and the cache's other folders."""
    rows = [("kind", "key", "size", "last used", "what")]
    total = 0
    for entry in sorted(context.store.entries(), key=lambda entry: -entry.last_used):
        size = files.tree_size(entry.path)
        total += size
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.last_used))
        rows.append((entry.kind, entry.key, console.megabytes(size), used, _label(entry)))
    for name in _OTHER_FOLDERS:
        if size := files.tree_size(context.cache / name):
            total += size
            rows.append((f"{name}/", "", console.megabytes(size), "", ""))
    console.result(f"{console.table(rows)}\n\n{console.megabytes(total)} in {context.cache}")


def prune(context: Context, days: int, max_size: int | None) -> None:
    """Remove what was last used over ``days`` ago, then the oldest entries above ``max_size``."""
    cutoff = time.time() - days * _DAY
    freed = _prune_store(context, cutoff, max_size)
    context.store.remove_unfinished()
    _prune_build_folders(context, cutoff)
    expiry.sweep(context.cache / records.FOLDER)
    yesterday = min(cutoff, time.time() - _DAY)  # A run that is going on may be writing to these.
    for name, folder_name, file_name in (
        ("logs", _LOG_FOLDER, _LOG_FILE),
        ("index", KEY, _DISTRIBUTION),
    ):
        for folder in _older(context.cache / name, folder_name, yesterday):
            if all(file_name.fullmatch(file.name) for file in folder.iterdir()):
                files.remove_tree(folder)
    with context.scratch():  # Taking one clears away those of killed runs.
        console.result(f"The store shrank by {console.megabytes(freed)}.")


def _prune_store(context: Context, cutoff: float, max_size: int | None) -> int:
    entries = sorted(context.store.entries(), key=lambda entry: entry.last_used)
    sizes = {entry.path: files.tree_size(entry.path) for entry in entries}
    freed = 0
    for entry in entries:
        is_over_size = max_size is not None and sum(sizes.values()) - freed > max_size
        if entry.last_used >= cutoff and not is_over_size:
            continue
        what = f"{entry.kind} {entry.key} {_label(entry)}".rstrip()
        if context.store.remove(entry.path):
            freed += sizes[entry.path]
            console.result(f"removed {what}")
        else:
            console.result(f"kept, since it is in use: {what}")
    return freed


def _prune_build_folders(context: Context, cutoff: float) -> None:
    for unfinished_llvm in _older(context.cache / "builds", KEY, cutoff):
        lock = context.store.root / "llvm" / f"{unfinished_llvm.name}.use"
        if lock.exists():
            with locks.attempt(lock) as is_free:
                if is_free:
                    files.remove_tree(unfinished_llvm)
    for folder in work_folder.every(context):
        if folder.last_used < cutoff:
            folder.remove_if_unused()


def _older(parent: Path, name: re.Pattern[str], cutoff: float) -> Iterator[Path]:
    for path in parent.glob("*"):
        if name.fullmatch(path.name) and path.is_dir() and path.stat().st_mtime < cutoff:
            yield path


def _label(entry: Entry) -> str:
    # `role` is the stored name of a locked environment.
    return str(
        entry.facts.get("file") or entry.inputs.get("role") or entry.inputs.get("commit", "")
    )
