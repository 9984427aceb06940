"""Edits the list of symbol versions that an ELF file needs."""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf_reader import VN_NEXT, VNA_NEXT, Reader

_INDEX = struct.Struct("<H")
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


def replace(file: Path, old: str, new: str) -> None:
    """Make the symbols of version ``old`` ask for ``new``.

    The file must need ``new`` already, from the same library, since the list cannot grow.
    """
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as data:
        reader = Reader(data)
        index_of = {name: index for index, (name, _) in reader.versions().items()}
        sections = {header.kind: header for header in reader.section_headers()}
        symbols = sections[elf_h.SHT_GNU_VERSYM]
        for at in range(symbols.offset, symbols.offset + symbols.size, _INDEX.size):
            if _INDEX.unpack_from(data, at) == (index_of[old],):
                _INDEX.pack_into(data, at, index_of[new])
        # The loader insists on every version that is listed, so the old one leaves the list.
        for library, records in list(needed(data, sections[elf_h.SHT_GNU_VERNEED].offset)):
            kept = [
                at for at in records if _INDEX.unpack_from(data, at + VNA_INDEX)[0] != index_of[old]
            ]
            struct.pack_into("<H", data, library + _VN_COUNT, len(kept))
            struct.pack_into("<I", data, library + _VN_FIRST, kept[0] - library)
            # The last record's step is 0.
            for at, following in zip(kept, [*kept[1:], kept[-1]], strict=True):
                struct.pack_into("<I", data, at + VNA_NEXT, following - at)
