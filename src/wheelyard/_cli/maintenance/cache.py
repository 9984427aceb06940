"""Lists and prunes the local cache."""

import time
from collections.abc import Iterator
from pathlib import Path

from wheelyard._util import console, files, locks
from wheelyard._util.context import Context
from wheelyard._util.store import Entry

_DAY = 86400
_OTHERS = ("builds", "ccache", "git", "index", "logs", "solver", "uv")


def show(context: Context) -> None:
    """Print the entries, the most recently used first, and the cache's other folders."""
    rows, total = [("kind", "key", "size", "last used", "what")], 0
    for entry in sorted(context.store.entries(), key=lambda entry: -entry.last_used):
        total += (size := files.tree_size(entry.path))
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.last_used))
        rows.append((entry.kind, entry.key, console.megabytes(size), used, _label(entry)))
    for name in _OTHERS:
        if size := files.tree_size(context.cache / name):
            total += size
            rows.append((f"{name}/", "", console.megabytes(size), "", ""))
    console.result(f"{console.table(rows)}\n\n{console.megabytes(total)} in {context.cache}")


def prune(context: Context, days: int, max_size: int | None) -> None:
    """Remove what was last used over ``days`` ago, then the oldest entries above ``max_size``."""
    before = time.time() - days * _DAY
    entries = sorted(context.store.entries(), key=lambda entry: entry.last_used)
    sizes = {entry.path: files.tree_size(entry.path) for entry in entries}
    total = left = sum(sizes.values())
    for entry in entries:
        if entry.last_used < before or (max_size is not None and left > max_size):
            removed = context.store.remove(entry.path)
            left -= sizes[entry.path] if removed else 0
            verdict = "removed" if removed else "kept, since it is in use:"
            console.result(f"{verdict} {entry.kind} {entry.key} {_label(entry)}".rstrip())
    context.store.remove_unfinished()
    for work in _older(context.cache / "builds", before):
        with locks.attempt(context.store.root / "llvm" / f"{work.name}.use") as free:
            if free:
                files.remove_tree(work)
    for folder in ("logs", "index"):
        for path in _older(context.cache / folder, min(before, time.time() - _DAY)):
            files.remove_tree(path)
    with context.scratch():  # Taking one clears away those of killed runs.
        console.result(f"The store shrank by {console.megabytes(total - left)}.")


def _older(folder: Path, before: float) -> Iterator[Path]:
    return (path for path in folder.glob("*") if path.stat().st_mtime < before)


def _label(entry: Entry) -> str:
    return str(
        entry.facts.get("file") or entry.inputs.get("role") or entry.inputs.get("commit", "")
    )
