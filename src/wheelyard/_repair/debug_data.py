"""Keeps the symbols that stripping takes out, in an archive beside the wheel."""

from pathlib import Path

from wheelyard._core import tarballs


def pack(folder: Path) -> Path | None:
    """Return an archive of the folder in which a repair saved symbols, if it saved any."""
    if not folder.exists():
        return None
    archive = folder.with_suffix(".tar.zst")
    tarballs.pack(folder, archive, level=1)
    return archive
