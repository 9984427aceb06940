"""File operations that the rest relies on: digests, atomic writes and versioned records."""

import contextlib
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from wheelyard._core.errors import WheelyardError
from wheelyard._systems import machine

PACKAGE = Path(__file__).parents[1]
PARTIAL_FILES = f".{'[0-9a-f]' * 32}.partial"  # The glob for what ``replacing`` leaves if killed.


def sha256(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def text_sha256(path: Path) -> str:
    """Return a hash that is the same in a checkout on Windows, where git may change line ends."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def digest(value: object) -> str:
    """Return the SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden file to write. It is renamed to ``path`` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open(machine.system.SYNC_MODE) as stream:
            os.fsync(stream.fileno())
        machine.system.change_file(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def write_script(path: Path, text: str) -> None:
    """Write a script, and set its executable bit."""
    path.write_text(text, "utf-8")
    path.chmod(0o755)


def write_record(
    path: Path, version: int, fields: Mapping[str, object], *, indent: int | None = 2
) -> None:
    """Store a JSON record under a format version, all or nothing."""
    with replacing(path) as partial:
        text = json.dumps({"format": version, **fields}, indent=indent)
        partial.write_text(text + "\n", "utf-8")


def read_record(path: Path, version: int) -> dict[str, Any] | None:
    """Read what ``write_record`` stored. A missing or damaged record is ``None``."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        found = record.pop("format")
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    if found != version:
        raise WheelyardError(
            f"{path} has format {found}, and this wheelyard reads format {version}.",
            "upgrade wheelyard.",
        )
    return record


def remove_tree(path: Path) -> None:
    """Remove a folder if it is there, even when a build made parts of it read-only."""
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        _make_writable(path)
        machine.system.change_file(lambda: shutil.rmtree(path))


def _make_writable(folder: Path) -> None:
    folder.chmod(0o700)
    for parent, subfolders, file_names in os.walk(folder):
        for name in machine.system.blocking_removal(subfolders, file_names):
            path = Path(parent, name)
            if not path.is_symlink():  # chmod would change its target, which may be anywhere.
                path.chmod(0o700)


def tree_size(path: Path) -> int:
    """Return the bytes that the files below a folder hold."""
    return sum(file.lstat().st_size for file in path.rglob("*") if not file.is_dir())


def link_file(source: str | Path, destination: str | Path) -> None:
    """Copy a file, as a hard link if possible. An edit of the copy may change the source."""
    try:
        os.link(source, destination)
    except OSError:  # Another file system, or one without hard links.
        shutil.copy2(source, destination)


def link_tree(source: Path, destination: Path) -> None:
    """Copy a folder with ``link_file``. So a file of the copy may be replaced, but not edited."""
    shutil.copytree(source, destination, symlinks=True, copy_function=link_file, dirs_exist_ok=True)
