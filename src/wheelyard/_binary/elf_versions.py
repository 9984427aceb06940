"""Edits the list of symbol versions that an ELF file needs."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary.elf_reader import VN_NEXT, VNA_NEXT, Reader

SHT_VERNEED = 0x6FFFFFFE
# Offsets in a library's record, and in the record of each version that is needed from it.
_VN_COUNT = 2
_VN_FIRST = 8
VNA_INDEX = 6


def chain(data: bytearray | mmap.mmap, at: int, link: int) -> Iterator[int]:
    """Yield the offset of each record in a list. At ``link``, each has the step to the next."""
    while True:
        yield at
        (step,) = struct.unpack_from("<I", data, at + link)
        if not step:
            return
        at += step


def needed(data: mmap.mmap, start: int) -> Iterator[tuple[int, list[int]]]:
    """Yield the offset of each library's record, with those of its versions' records."""
    for library in chain(data, start, VN_NEXT):
        (first,) = struct.unpack_from("<I", data, library + _VN_FIRST)
        yield library, list(chain(data, library + first, VNA_NEXT))


def forget(file: Path, version: str) -> None:
    """Stop the loader from asking for a version that no symbol has any more.

    A library's only version stays, since the loader expects at least one.
    """
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as data:
        reader = Reader(data)
        indices = {index for index, (name, _) in reader.versions().items() if name == version}
        table = next(row for row in reader.section_headers() if row.kind == SHT_VERNEED)
        for library, records in list(needed(data, table.offset)):
            kept = [
                at
                for at in records
                if struct.unpack_from("<H", data, at + VNA_INDEX)[0] not in indices
            ]
            if not kept:
                continue
            struct.pack_into("<H", data, library + _VN_COUNT, len(kept))
            struct.pack_into("<I", data, library + _VN_FIRST, kept[0] - library)
            # The last record's step is 0.
            for at, following in zip(kept, [*kept[1:], kept[-1]], strict=True):
                struct.pack_into("<I", data, at + VNA_NEXT, following - at)
