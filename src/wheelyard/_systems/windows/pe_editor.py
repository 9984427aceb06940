"""Strips a PE file, and changes which DLLs it imports. No code or data changes its address.

GNU strip knows one architecture, and llvm-strip refuses MinGW's libstdc++.

A DLL's new name is longer than the old one, so it is stored elsewhere. Take a ``.rdata`` at the
address 0x2000, of which 0x150 bytes are in use and 0x200 are in the file:

                         before               after
    the import's name    0x2100, "z.dll"      0x2150, "z-0123456789abcdef.dll"
    bytes in use         0x150                0x167

The old name stays where it was. If no section of data has enough padding, the last section grows.
"""

import struct
from collections.abc import Collection, Mapping
from pathlib import Path

from wheelyard._systems.windows import pe_layout
from wheelyard._systems.windows.pe_layout import (
    DISCARDABLE,
    EXECUTABLE,
    READABLE,
    WRITABLE,
    PeLayout,
    PeSection,
)
from wheelyard._systems.windows.pe_tables import IMPORT_ROW, NAME_IN_IMPORT_ROW

_SECTION_HEADER_SIZE = 40
_SHORT_NAME = 8
# Offsets in a section's header.
_VIRTUAL_SIZE = 8
_RAW_SIZE = 16
_FLAGS = 36
_DELAY_IMPORT = struct.Struct("<I8xI")  # From the DLL's name to the symbols' names.
_WORD = 8


def can_strip(layout: PeLayout) -> bool:
    """Say whether there are symbols to take. A strip would void a signature, and move a payload."""
    return layout.has_symbols and not (layout.is_signed or layout.has_payload)


def has_room(layout: PeLayout, length: int) -> bool:
    """Say whether the file can take that many bytes of new names."""
    return bool(_with_padding(layout, length)) or can_grow(layout)


def can_grow(layout: PeLayout) -> bool:
    """Say whether the last section in memory also ends the file, with and without a strip."""
    end = 0
    for group in filter(None, (layout.sections, layout.dwarf)):
        end = max(end, *(section.end for section in group))
        if group[-1].end != end:
            return False
    return end > 0 and not layout.has_payload


def write(
    source: Path,
    layout: PeLayout,
    output: Path,
    renames: Mapping[str, str],
    *,
    strips: bool,
    clears_load_flags: bool,
) -> None:
    """Write the edited file. It has no signature, since the old one would no longer hold."""
    data = bytearray(source.read_bytes())
    sections = [*layout.sections, *([] if strips else layout.dwarf)]
    if layout.is_signed:
        _clear_directory(data, layout, "Certificates")
    symbols = _strip(data, layout) if strips else bytes(data[layout.symbols])
    if not layout.has_payload:  # The last section may have to grow, so what follows is set aside.
        del data[max(section.end for section in sections) :]
    elif layout.signature.stop >= len(data):
        del data[layout.signature.start :]
    if renames:
        _rename(data, layout, sections[-1], renames)
    if clears_load_flags:
        data[layout.load_flags] = bytes(2)
    _finish(data, layout, symbols, output)


def import_at_load(file: Path, dlls: Collection[str]) -> None:
    """Make an unsigned file that can grow import some of the DLLs that it delay-loads.

    Windows then looks for them as it does for its other imports. At the first call, the file's own
    code asks for such a DLL by name, and gets the one that is loaded.

    A longer table of imports goes at the end of the last section. Before it is the place where
    the loader writes the addresses for each new entry. No code reads those.
    """
    layout = pe_layout.read(file)
    data = bytearray(file.read_bytes())
    last = [*layout.sections, *layout.dwarf][-1]
    symbols = bytes(data[layout.symbols])
    del data[last.end :]
    start = last.address + last.virtual_size
    added = bytes(-start % _WORD)
    rows = b""
    for entry in layout.imports:
        if not entry.is_delayed:
            row = entry.field - NAME_IN_IMPORT_ROW
            rows += data[row : row + IMPORT_ROW.size]
        elif entry.dll in dlls:
            name, symbol_names = _DELAY_IMPORT.unpack_from(data, entry.field)
            rows += IMPORT_ROW.pack(symbol_names, name, start + len(added))
            added += data[entry.table]
    rows += bytes(IMPORT_ROW.size)
    struct.pack_into("<II", data, layout.fields["Imports"], start + len(added), len(rows))
    _append(data, layout, last, added + rows)
    _put(data, last.header + _FLAGS, last.flags & ~DISCARDABLE | READABLE | WRITABLE)
    _set_image_end(data, layout, start + len(added + rows))
    _clear_directory(data, layout, "BoundImports")
    _finish(data, layout, symbols, file)


def _finish(data: bytearray, layout: PeLayout, symbols: bytes, output: Path) -> None:
    """Put the symbols back after the sections, and write the file."""
    if not layout.has_payload and layout.symbols.stop:
        _put(data, layout.fields["PointerToSymbolTable"], len(data) if symbols else 0)
        data += symbols
    _renew_checksum(data, layout.fields["CheckSum"])
    output.write_bytes(data)


def _strip(data: bytearray, layout: PeLayout) -> bytes:
    """Take DWARF's sections and the symbols out of the headers. Return the strings that stay."""
    for section in layout.dwarf:
        data[section.header : section.header + _SECTION_HEADER_SIZE] = bytes(_SECTION_HEADER_SIZE)
    struct.pack_into("<H", data, layout.fields["NumberOfSections"], len(layout.sections))
    last = layout.sections[-1]
    _set_image_end(data, layout, last.address + last.virtual_size)
    _put(data, layout.fields["NumberOfSymbols"], 0)
    strings = b""
    for section in layout.sections:
        if len(section.name) > _SHORT_NAME:  # Such as .eh_frame. Its header has only an offset.
            offset = f"/{4 + len(strings)}".encode()
            struct.pack_into("8s", data, section.header, offset)
            strings += section.name + b"\0"
    return struct.pack("<I", 4 + len(strings)) + strings if strings else b""


def _rename(data: bytearray, layout: PeLayout, last: PeSection, renames: Mapping[str, str]) -> None:
    """Store the new names at the end of a section, and point the imports at them."""
    text = b""
    starts = {}
    for old, new in renames.items():
        starts[old] = len(text)
        text += new.encode(errors="surrogateescape") + b"\0"
    section = _with_padding(layout, len(text)) or last
    start, end = section.virtual_size, section.virtual_size + len(text)
    _append(data, layout, section, text)
    if section is last:
        _put(data, section.header + _FLAGS, section.flags & ~DISCARDABLE | READABLE)
        _set_image_end(data, layout, section.address + end)
    for entry in layout.imports:
        if entry.dll in starts:
            _put(data, entry.field, section.address + start + starts[entry.dll])
    _clear_directory(data, layout, "BoundImports")  # That is a cache, with the old names.


def _append(data: bytearray, layout: PeLayout, section: PeSection, more: bytes) -> None:
    """Add to a section that has enough padding, or else ends the data."""
    start, end = section.virtual_size, section.virtual_size + len(more)
    if end > section.size:
        size = _aligned(end, layout.file_alignment)
        data += bytes(size - section.size)
        _put(data, section.header + _RAW_SIZE, size)
    data[section.offset + start : section.offset + end] = more
    _put(data, section.header + _VIRTUAL_SIZE, end)


def _with_padding(layout: PeLayout, length: int) -> PeSection | None:
    """Find a section of data that has that much to spare, in the file and in memory."""
    for section in layout.sections:
        is_data = section.flags & (READABLE | EXECUTABLE | DISCARDABLE) == READABLE
        limit = min(section.size, _aligned(section.virtual_size, layout.section_alignment))
        if is_data and section.virtual_size + length <= limit:
            return section
    return None


def _set_image_end(data: bytearray, layout: PeLayout, end: int) -> None:
    _put(data, layout.fields["SizeOfImage"], _aligned(end, layout.section_alignment))


def _clear_directory(data: bytearray, layout: PeLayout, name: str) -> None:
    if name in layout.fields:
        struct.pack_into("<II", data, layout.fields[name], 0, 0)


def _renew_checksum(data: bytearray, field: int) -> None:
    """Update the checksum, if the linker wrote one.

    It is the file's length plus the sum of its 16-bit words, with each carry added back in.
    Such a sum is the remainder of the whole file, read as one number, by 0xFFFF.
    """
    if any(data[field : field + 4]):
        _put(data, field, 0)
        folded = int.from_bytes(data, "little") % 0xFFFF or 0xFFFF
        _put(data, field, (folded + len(data)) & 0xFFFF_FFFF)


def _put(data: bytearray, offset: int, value: int) -> None:
    struct.pack_into("<I", data, offset, value)


def _aligned(number: int, alignment: int) -> int:
    return -(-number // alignment) * alignment
