"""Lists and prunes the local cache."""

import time
from collections.abc import Iterator
from pathlib import Path

from wheelyard._core import console, files, locks
from wheelyard._core.store import Entry
from wheelyard._core.yard import Yard

_DAY = 86400
_OTHERS = ("builds", "ccache", "git", "index", "logs", "solver", "uv")


def show(yard: Yard) -> None:
    """Print the entries, the most recently used first, and the cache's other folders."""
    rows, total = [("kind", "key", "size", "last used", "what")], 0
    for entry in sorted(yard.store.entries(), key=lambda entry: -entry.last_used):
        total += (size := files.tree_size(entry.path))
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.last_used))
        rows.append((entry.kind, entry.key, console.megabytes(size), used, _label(entry)))
    for name in _OTHERS:
        if size := files.tree_size(yard.cache / name):
            total += size
            rows.append((f"{name}/", "", console.megabytes(size), "", ""))
    console.result(f"{console.table(rows)}\n\n{console.megabytes(total)} in {yard.cache}")


def prune(yard: Yard, days: int, max_size: int | None) -> None:
    """Remove what was last used over ``days`` ago, then the oldest entries above ``max_size``."""
    before = time.time() - days * _DAY
    entries = sorted(yard.store.entries(), key=lambda entry: entry.last_used)
    sizes = {entry.path: files.tree_size(entry.path) for entry in entries}
    total = left = sum(sizes.values())
    for entry in entries:
        if entry.last_used < before or (max_size is not None and left > max_size):
            removed = yard.store.remove(entry.path)
            left -= sizes[entry.path] if removed else 0
            verdict = "removed" if removed else "kept, since it is in use:"
            console.result(f"{verdict} {entry.kind} {entry.key} {_label(entry)}".rstrip())
    yard.store.remove_unfinished()
    for work in _older(yard.cache / "builds", before):
        with locks.attempt(yard.store.root / "llvm" / f"{work.name}.use") as free:
            if free:
                files.remove_tree(work)
    for folder in ("logs", "index"):
        for path in _older(yard.cache / folder, min(before, time.time() - _DAY)):
            files.remove_tree(path)
    with yard.scratch():  # Taking one clears away those of killed runs.
        console.result(f"The store shrank by {console.megabytes(total - left)}.")


def _older(folder: Path, before: float) -> Iterator[Path]:
    return (path for path in folder.glob("*") if path.stat().st_mtime < before)


def _label(entry: Entry) -> str:
    return str(
        entry.facts.get("file") or entry.inputs.get("role") or entry.inputs.get("commit", "")
    )
