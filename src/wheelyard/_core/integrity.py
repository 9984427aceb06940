"""Lists the files of a cache entry when it is made, so that damage to it is noticed later."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import deflate

from wheelyard._core import files

FORMAT = 1
# An entry with so few files, such as a wheel's, is read in full at each use. A toolchain has tens
# of thousands, so there a file is read only if its modification time has changed.
_ALWAYS_READ_UP_TO = 16
_CHUNK = 1 << 20

# A regular file is [size, executable bit, CRC-32, modification time]. A symlink is its target.
Listing = dict[str, list[int] | str]


def record(folder: Path) -> None:
    """Write the list of the folder's files beside it."""
    listing: Listing = {}
    for name, path in _walk(folder):
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            listing[name] = str(Path(path).readlink())
        else:
            listing[name] = [status.st_size, _is_executable(status), _crc(path), status.st_mtime_ns]
    files.write_record(_listing_file(folder), FORMAT, {"files": listing}, indent=None)


def forget(folder: Path) -> None:
    _listing_file(folder).unlink(missing_ok=True)


@dataclass(frozen=True)
class Verdict:
    """``damage`` describes the first file that is no longer as it was recorded."""

    damage: str | None = None
    needs_new_listing: bool = False
    # Python may have rewritten these, or they may be damaged. It makes a missing one again.
    suspect_bytecode: Sequence[str] = ()

    def settle(self, folder: Path) -> None:
        """Bring a sound entry and its list into agreement."""
        for path in self.suspect_bytecode:
            Path(path).unlink(missing_ok=True)
        if self.needs_new_listing:
            record(folder)


def check(folder: Path) -> Verdict:
    """Compare the folder with its list. Added files do not count. Nothing is written."""
    stored = files.read_record(_listing_file(folder), FORMAT)
    if not _listing_file(folder).exists():  # An entry from before these lists is taken as it is.
        return Verdict(needs_new_listing=True)
    if stored is None or not isinstance(stored.get("files"), dict):
        return Verdict("the list of its files cannot be read")
    listing: Listing = stored["files"]
    reads_all = len(listing) <= _ALWAYS_READ_UP_TO
    has_new_times = False
    suspect_bytecode = []
    for name, expected in listing.items():
        path = f"{folder}/{name}"  # Path objects would take longer than the system calls.
        if "__pycache__/" in name:
            if _has_changed(path, expected):
                suspect_bytecode.append(path)
            continue
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return Verdict(f"{name} is missing")
        if isinstance(expected, str):
            if not stat.S_ISLNK(status.st_mode) or str(Path(path).readlink()) != expected:
                return Verdict(f"the link {name} has changed")
            continue
        size, is_executable, crc, modified = expected
        if (status.st_size, _is_executable(status)) != (size, is_executable):
            return Verdict(f"{name} has another size or mode")
        is_touched = status.st_mtime_ns != modified
        if (is_touched or reads_all) and _crc(path) != crc:
            return Verdict(f"{name} has other contents")
        has_new_times |= is_touched
    # A copy of the cache has new times. With a new list, its files are not read at every use.
    return Verdict(needs_new_listing=has_new_times, suspect_bytecode=suspect_bytecode)


def _walk(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each file's name and path."""
    for child in os.scandir(folder):
        if not child.is_dir(follow_symlinks=False):
            yield prefix + child.name, child.path
        else:
            yield from _walk(child.path, f"{prefix}{child.name}/")


def _has_changed(path: str, expected: list[int] | str) -> bool:
    """Say whether a bytecode file has another size. Python's own rewrite of one keeps the size."""
    try:
        return os.lstat(path).st_size != expected[0]
    except FileNotFoundError:
        return False


def _is_executable(status: os.stat_result) -> int:
    return int(bool(status.st_mode & stat.S_IXUSR))


def _crc(path: str) -> int:
    crc = 0
    with Path(path).open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            crc = deflate.crc32(chunk, crc)
    return crc


def _listing_file(folder: Path) -> Path:
    return folder.with_suffix(".files")
