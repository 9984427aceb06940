"""Writes ZIP files with libdeflate, in the forms that PyPI accepts. Equal input, equal bytes."""

import collections
import concurrent.futures
import dataclasses
import hashlib
import stat
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import deflate

from wheelyard._core import console, environment, files
from wheelyard._core.shared_work import SharedWork
from wheelyard._systems import machine

# The first is about as tight as zlib's default, and each later one takes several times as long.
LEVELS = (5, 7, 10, 12)
THREADS = min(machine.cores(), 8)
# None saves a fifth over the first, so a wheel that is further over its budget is not packed again.
_WITHIN_REACH = 1.25
_LARGE_FILE = 1 << 20
_MADE_ON_UNIX = 3  # Installers read a member's mode only from such an archive.
# Each member's "version made by" is 6.2, which is valid and which Python's zipfile never writes.
_MADE_BY = 62
_TICK_SECONDS = 0.2

T = TypeVar("T")
_Compressed = tuple[zipfile.ZipInfo, bytes | bytearray]


@dataclass(frozen=True)
class Member:
    """A file to pack. It is read only when its turn comes."""

    name: str
    read: Callable[[], bytes]
    is_executable: bool = False
    head_start: "concurrent.futures.Future[_Compressed] | None" = None  # At the first level.
    shared: SharedWork | None = None  # With the wheels that may hold the same data.


class HeadStart:
    """Compresses large files that are finished, while the rest of the wheel is still worked on."""

    def __init__(self, shared: SharedWork | None = None) -> None:
        self._shared = shared
        self._pool = concurrent.futures.ThreadPoolExecutor(THREADS)
        self._started: dict[tuple[object, ...], concurrent.futures.Future[_Compressed]] = {}

    def add(self, name: str, file: Path) -> None:
        if file.stat().st_size >= _LARGE_FILE:
            future = self._pool.submit(_compress, self.member(name, file), LEVELS[0])
            self._started[_identity(name, file)] = future

    def member(self, name: str, file: Path) -> Member:
        """Return the member for a file, with its compressed data if the file has not changed."""
        started = self._started.pop(_identity(name, file), None)
        return dataclasses.replace(member_of(name, file), head_start=started, shared=self._shared)


def member_of(name: str, file: Path) -> Member:
    return Member(name, file.read_bytes, is_executable=bool(file.stat().st_mode & stat.S_IXUSR))


def _identity(name: str, file: Path) -> tuple[object, ...]:
    status = file.stat()
    return name, status.st_ino, status.st_size, status.st_mode, status.st_mtime_ns


def batches(sizes: Mapping[T, int]) -> list[list[T]]:
    """Divide files among threads. Small ones stay together, since threads would slow them."""
    small = [file for file, size in sizes.items() if size < _LARGE_FILE]
    large = [file for file, size in sizes.items() if size >= _LARGE_FILE]
    large.sort(key=sizes.__getitem__, reverse=True)
    # The largest file takes longest, so it starts first.
    return [large[:1], small, *([file] for file in large[1:])]


def pack(
    members: Sequence[Member], wheel: Path, budget: int | None, level: int | None = None
) -> None:
    """Write ``wheel``, and again at higher levels for as long as it is over ``budget`` bytes.

    A ``level``, from 0 for no compression up to 12, is the one to start at.
    """
    first = LEVELS[0] if level is None else level
    levels = [first, *(higher for higher in LEVELS if higher > first)]
    with files.replacing(wheel) as partial:
        for attempt in levels:
            _write(members, partial, attempt)
            size = partial.stat().st_size
            if budget is None or size <= budget:
                break
            if attempt >= LEVELS[0] and size >= budget * _WITHIN_REACH:
                break
            console.detail(f"level {attempt} gives {size:,} bytes, which is over {budget:,}")


def was_packed_here(archive: zipfile.ZipFile) -> bool:
    """Say whether every member of a wheel has the signature that ``pack`` gives it."""
    signatures = {(member.create_system, member.create_version) for member in archive.infolist()}
    return signatures == {(_MADE_ON_UNIX, _MADE_BY)}


def _write(members: Sequence[Member], file: Path, level: int) -> None:
    with (
        console.Progress(f"packing at level {level}") as progress,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for info, data in _compress_all(members, level, progress):
            _append(archive, info, data)


def _compress_all(
    members: Sequence[Member], level: int, progress: console.Progress
) -> Iterator[_Compressed]:
    """Yield the members in order. Each thread holds one of them uncompressed at a time."""
    pool = concurrent.futures.ThreadPoolExecutor(THREADS)
    try:
        futures: collections.deque[concurrent.futures.Future[_Compressed]] = collections.deque()
        for member in members:
            started = member.head_start if level == LEVELS[0] else None
            futures.append(started or pool.submit(_compress, member, level))
        while futures:
            while not concurrent.futures.wait([futures[0]], _TICK_SECONDS).done:
                progress.tick()
            yield futures.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _compress(member: Member, level: int) -> _Compressed:
    data = member.read()
    info = zipfile.ZipInfo(member.name, time.gmtime(environment.source_date_epoch())[:6])
    info.create_system = _MADE_ON_UNIX
    info.create_version = _MADE_BY
    info.external_attr = _mode(member) << 16
    info.file_size = len(data)
    info.CRC = deflate.crc32(data)
    stored = _deflated(data, level, member.shared) if level else data
    if len(stored) < len(data):
        info.compress_type = zipfile.ZIP_DEFLATED
    else:
        stored = data
    info.compress_size = len(stored)
    return info, stored


def _deflated(data: bytes, level: int, shared: SharedWork | None) -> bytes | bytearray:
    if shared is None or len(data) < _LARGE_FILE:
        return deflate.deflate_compress(data, level)
    return shared.once(
        lambda: ["deflate", level, hashlib.sha256(data).hexdigest()],
        lambda: bytes(deflate.deflate_compress(data, level)),
    )


def _mode(member: Member) -> int:
    if member.name.endswith("/"):
        return stat.S_IFDIR | 0o755
    return stat.S_IFREG | (0o755 if member.is_executable else 0o644)


def _append(archive: zipfile.ZipFile, info: zipfile.ZipInfo, data: bytes | bytearray) -> None:
    """Add data that is already compressed, for which ``zipfile`` has no method."""
    assert archive.fp is not None
    info.header_offset = archive.fp.tell()
    archive.fp.write(info.FileHeader())
    archive.fp.write(data)
    archive.filelist.append(info)
    archive.start_dir = archive.fp.tell()
