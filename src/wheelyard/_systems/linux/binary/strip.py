"""Divides an ELF file into what runs and what only debuggers read.

binutils' ``strip`` knows one architecture, drops data that follows the file, and lays the
segments out anew, which breaks a file that patchelf has edited. Here no segment moves.
"""

import struct
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import IO

from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf_reader import Reader, SectionHeader, opened

_FOR_DEBUGGERS = (".symtab", ".strtab", ".debug", ".zdebug", ".gdb_index", ".stab")
_CHUNK = 1 << 24
_LARGEST_ALIGNMENT = 1 << 16  # A damaged header must not ask for gigabytes of padding.
_TABLE_ALIGNMENT = 8


def trailing_data(path: Path) -> bytes:
    """Return what was appended to an ELF file, such as a program's payload or a signature."""
    with opened(path) as reader:
        headers = reader.section_headers()
        ends = [
            header.offset + header.size for header in headers if header.kind != elf_h.SHT_NOBITS
        ]
        ends.append(reader.header.section_table + len(headers) * reader.header.section_size)
        rest = reader.data[max(_end_of_segments(reader), *ends) :]
        return rest if rest.strip(b"\0") else b""  # Zeros are only padding.


def has_symbols(path: Path) -> bool:
    """Say whether there is anything to strip."""
    with opened(path) as reader:
        return bool(_removable(reader, reader.section_headers()))


def write_stripped(source: Path, output: Path) -> None:
    """Write ``source`` without its symbol table and debug data."""
    _write(source, output, _removable)


def write_without(source: Path, output: Path, names: Collection[str]) -> None:
    """Write ``source`` without these sections, none of which may be loaded."""

    def named(reader: Reader, headers: list[SectionHeader]) -> set[int]:
        return {index for index, name in enumerate(reader.section_names(headers)) if name in names}

    _write(source, output, named)


def is_for_debuggers(section: str) -> bool:
    return section.startswith(_FOR_DEBUGGERS)


def _write(
    source: Path, output: Path, choose: Callable[[Reader, list[SectionHeader]], set[int]]
) -> None:
    with opened(source) as reader, output.open("w+b") as stream:
        headers = reader.section_headers()
        removed = choose(reader, headers)
        end = _end_of_segments(reader)
        _copy_segments(reader, [headers[index] for index in removed], end, stream)
        kept = [index for index in range(len(headers)) if index not in removed]
        new_index = {old: new for new, old in enumerate(kept)}
        table = []
        for index in kept:
            header = headers[index]
            if header.kind != elf_h.SHT_NOBITS and header.offset + header.size > end:
                header = _append(reader, header, stream)
            table.append(_renumbered(header, new_index))
        _finish(reader, table, new_index[reader.header.names_index], stream)
        loaded = [index for index in kept if headers[index].flags & elf_h.SHF_ALLOC]
        if any(new_index[index] != index for index in loaded):
            _renumber_symbols(reader, headers, new_index, stream)


def _copy_segments(
    reader: Reader, removed: Sequence[SectionHeader], end: int, stream: IO[bytes]
) -> None:
    """Copy the file up to ``end``. Removed sections that patchelf left there become zeros."""
    position = 0
    for hole in sorted(removed, key=lambda header: header.offset):
        if hole.offset < end and not _is_mapped(reader, hole):
            _copy(reader, position, hole.offset - position, stream)
            position = stream.seek(hole.offset + hole.size)
    _copy(reader, position, end - position, stream)
    stream.seek(end)
    stream.truncate(end)


def write_debug_file(source: Path, output: Path) -> None:
    """Write what ``objcopy --only-keep-debug`` would: the notes, and all that is never loaded."""
    with opened(source) as reader, output.open("wb") as stream:
        stream.write(reader.data[: reader.header.size])
        table = []
        for header in reader.section_headers():
            if header.flags & elf_h.SHF_ALLOC and header.kind != elf_h.SHT_NOTE:
                header = header._replace(kind=elf_h.SHT_NOBITS, offset=stream.tell())
            elif header.size and header.kind != elf_h.SHT_NOBITS:
                header = _append(reader, header, stream)
            table.append(header)
        reader.header = reader.header._replace(segment_table=0, segment_count=0)
        _finish(reader, table, reader.header.names_index, stream)


def _removable(reader: Reader, headers: list[SectionHeader]) -> set[int]:
    names = reader.section_names(headers)
    removable = set()
    for index, header in enumerate(headers):
        if header.flags & elf_h.SHF_ALLOC or index == reader.header.names_index:
            continue
        if is_for_debuggers(names[index]) or header.kind in (
            elf_h.SHT_REL,
            elf_h.SHT_RELA,
        ):
            removable.add(index)
    return removable


def _end_of_segments(reader: Reader) -> int:
    header = reader.header
    table_end = header.segment_table + header.segment_count * header.segment_size
    ends = [segment.offset + segment.size for segment in reader.segments if segment.size]
    return max([header.size, table_end, *ends])


def _is_mapped(reader: Reader, header: SectionHeader) -> bool:
    return any(
        header.offset < segment.offset + segment.size
        and segment.offset < header.offset + header.size
        for segment in reader.segments
    )


def _copy(reader: Reader, start: int, size: int, stream: IO[bytes]) -> None:
    for at in range(start, start + size, _CHUNK):
        stream.write(reader.data[at : min(at + _CHUNK, start + size)])


def _align(stream: IO[bytes], align: int) -> int:
    """Pad the file to a multiple of ``align``, and return its new end."""
    align = min(max(align, 1), _LARGEST_ALIGNMENT)
    stream.write(bytes(-stream.tell() % align))
    return stream.tell()


def _append(reader: Reader, header: SectionHeader, stream: IO[bytes]) -> SectionHeader:
    """Copy a section to the end of the new file, and return its new header."""
    if header.offset + header.size > len(reader.data):
        raise ValueError("a section ends past the file")
    offset = _align(stream, header.align)
    _copy(reader, header.offset, header.size, stream)
    return header._replace(offset=offset)


def _renumbered(header: SectionHeader, new_index: dict[int, int]) -> SectionHeader:
    if header.kind in (elf_h.SHT_REL, elf_h.SHT_RELA) or header.flags & elf_h.SHF_INFO_LINK:
        header = header._replace(info=new_index.get(header.info, 0))
    return header._replace(link=new_index.get(header.link, 0))


def _finish(
    reader: Reader, table: Sequence[SectionHeader], names_index: int, stream: IO[bytes]
) -> None:
    """Append the section table, and point the file header at it."""
    offset = _align(stream, _TABLE_ALIGNMENT)
    stream.writelines(struct.pack(reader.order + reader.section_layout, *row) for row in table)
    header = reader.header._replace(
        section_table=offset, section_count=len(table), names_index=names_index
    )
    stream.seek(elf_h.EI_NIDENT)
    stream.write(struct.pack(reader.order + reader.header_layout, *header))


def _renumber_symbols(
    reader: Reader, headers: Sequence[SectionHeader], new_index: dict[int, int], stream: IO[bytes]
) -> None:
    """Correct the section number in each dynamic symbol, after sections were removed."""
    layout = "6sH16s" if reader.is_64_bit else "14sH0s"  # That number, and the bytes around it.
    row = struct.Struct(reader.order + layout)
    for header in headers:
        if header.kind != elf_h.SHT_DYNSYM:
            continue
        stream.seek(header.offset)
        rows = row.iter_unpack(reader.data[header.offset : header.offset + header.size])
        for before, section, after in rows:
            if section < elf_h.SHN_LORESERVE:  # Higher numbers name no section, as SHN_ABS.
                section = new_index.get(section, section)
            stream.write(row.pack(before, section, after))
