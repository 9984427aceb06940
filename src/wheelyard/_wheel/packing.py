"""Writes ZIP files with libdeflate, in the forms that PyPI accepts. Equal input, equal bytes."""

import collections
import concurrent.futures
import stat
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import deflate

from wheelyard._util import console, environment, files, machine

# The first is about as tight as zlib's default, and each later one takes several times as long.
LEVELS = (5, 7, 10, 12)
THREADS = min(machine.cores(), 8)
T = TypeVar("T")
_Packed = tuple[zipfile.ZipInfo, bytearray]


@dataclass(frozen=True)
class Member:
    """A file to pack. It is read only when its turn comes."""

    name: str
    read: Callable[[], bytes]
    runs: bool = False


def shares(sizes: Mapping[T, int]) -> list[list[T]]:
    """Share files out among threads. Small ones stay together, since threads would slow them."""
    small = [one for one, size in sizes.items() if size < 1 << 20]
    large = sorted((one for one, size in sizes.items() if size >= 1 << 20), key=sizes.__getitem__)
    return [large[-1:], small, *([one] for one in large[-2::-1])]


def pack(members: Sequence[Member], wheel: Path, budget: int | None) -> None:
    """Write ``wheel``, and again at harder levels for as long as it is over ``budget`` bytes."""
    with files.replacing(wheel) as partial:
        for level in LEVELS:
            with (
                console.Progress(f"packing at level {level}") as progress,
                zipfile.ZipFile(partial, "w") as archive,
            ):
                for member, packed in _compressed(members, level, progress):
                    _append(archive, member, packed)
            size = partial.stat().st_size
            # No level saves a fifth, so the size gate may as well say so at once.
            if budget is None or not budget < size < budget * 1.25:
                break
            console.detail(f"level {level} gives {size:,} bytes, which is over {budget:,}")


def _compressed(
    members: Sequence[Member], level: int, progress: console.Progress
) -> Iterator[_Packed]:
    """Yield the members in order. One for each core is unpacked in memory at a time."""
    pool = concurrent.futures.ThreadPoolExecutor(THREADS)
    try:
        futures = collections.deque(pool.submit(_compress, member, level) for member in members)
        while futures:
            while not concurrent.futures.wait([futures[0]], 0.2).done:
                progress.tick()
            yield futures.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _compress(member: Member, level: int) -> _Packed:
    data = member.read()
    packed = deflate.deflate_compress(data, level)
    info = zipfile.ZipInfo(member.name, time.gmtime(environment.source_date_epoch())[:6])
    info.create_system = 3  # Unix, so that installers read the mode.
    kind = stat.S_IFDIR if info.is_dir() else stat.S_IFREG
    info.external_attr = (kind | (0o755 if member.runs or info.is_dir() else 0o644)) << 16
    if len(packed) < len(data):
        info.compress_type = zipfile.ZIP_DEFLATED
    else:
        packed = bytearray(data)
    info.file_size, info.compress_size, info.CRC = len(data), len(packed), deflate.crc32(data)
    return info, packed


def _append(archive: zipfile.ZipFile, member: zipfile.ZipInfo, packed: bytearray) -> None:
    """Add data that is already compressed, for which ``zipfile`` has no method."""
    assert archive.fp is not None
    member.header_offset = archive.fp.tell()
    archive.fp.write(member.FileHeader())
    archive.fp.write(packed)
    archive.filelist.append(member)
    archive.start_dir = archive.fp.tell()
