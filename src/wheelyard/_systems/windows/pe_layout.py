"""Where the parts of a PE file lie.

    headers | sections, DWARF's last | COFF symbols and their strings | signature

Anything else after the sections is a payload, which a program may find by its offset or from the
end of the file.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wheelyard._systems.windows import pe, pe_tables

DISCARDABLE = 0x0200_0000
EXECUTABLE = 0x2000_0000
READABLE = 0x4000_0000
WRITABLE = 0x8000_0000
_DWARF = (b".debug_", b".zdebug_")
_SYMBOL_SIZE = 18
_LONG_NAME = re.compile(rb"/(\d+)")  # An offset among the COFF strings.


@dataclass(frozen=True)
class PeSection:
    """One entry of the section table. ``offset`` and ``size`` are in the file."""

    name: bytes
    header: int  # Where its entry in the section table is.
    address: int
    virtual_size: int
    offset: int
    size: int
    flags: int

    @property
    def span(self) -> slice:
        """The section's bytes in the file, without the padding."""
        return slice(self.offset, self.offset + min(self.virtual_size, self.size))

    @property
    def is_code(self) -> bool:
        return bool(self.flags & EXECUTABLE)

    @property
    def end(self) -> int:
        return self.offset + self.size if self.size else 0


@dataclass(frozen=True)
class PeLayout:
    """The parts of one file that an edit needs. All offsets are in the file."""

    sections: Sequence[PeSection]  # Those that a strip keeps.
    dwarf: Sequence[PeSection]
    symbols: slice
    symbol_count: int
    signature: slice
    has_payload: bool
    imports: Sequence[pe_tables.Import]
    link_names: Sequence[slice]  # Of the DLLs and symbols that it imports, and of its exports.
    load_flags: slice
    fields: dict[str, int]  # Where the headers have each of their fields.
    file_alignment: int
    section_alignment: int

    @property
    def is_signed(self) -> bool:
        return bool(self.signature.stop)

    @property
    def has_symbols(self) -> bool:
        return bool(self.dwarf or self.symbol_count)


def read(path: Path) -> PeLayout:
    with pe.opened(path) as file:
        header = file.FILE_HEADER
        names = header.PointerToSymbolTable + _SYMBOL_SIZE * header.NumberOfSymbols
        sections = [_section(file, section, names) for section in file.sections]
        end = max([file.OPTIONAL_HEADER.SizeOfHeaders, *(section.end for section in sections)])
        symbols = signature = slice(0, 0)
        if header.PointerToSymbolTable >= end:  # Go's linker makes a section of them instead.
            length = max(file.get_dword_from_offset(names) or 0, 4)
            symbols = slice(header.PointerToSymbolTable, names + length)
        if certificates := pe_tables.directory(file, pe_tables.CERTIFICATES):
            start = certificates.VirtualAddress  # This one is an offset, and no address.
            signature = slice(start, start + certificates.Size)
        kept = len(sections)
        while kept > 1 and _is_only_dwarf(sections[kept - 1]):
            kept -= 1
        imports = list(pe_tables.imports(file))
        return PeLayout(
            sections[:kept],
            sections[kept:],
            symbols,
            header.NumberOfSymbols if symbols.stop else 0,
            signature,
            _has_payload(file.__data__, end, [symbols, signature]),
            imports,
            [*_export_directory(file), *(text for entry in imports for text in entry.texts)],
            pe.load_flags_span(file),
            _fields(file),
            max(file.OPTIONAL_HEADER.FileAlignment, 1),
            max(file.OPTIONAL_HEADER.SectionAlignment, 1),
        )


def strings(path: Path, layout: PeLayout) -> bytes:
    """Return a file's data, without the names of its imports and exports."""
    data = bytearray(path.read_bytes())
    for span in layout.link_names:
        data[span] = bytes(len(data[span]))
    # The resources have the file's own name, in the record of its version.
    sections = [section for section in layout.sections if section.name != b".rsrc"]
    contents = [data[section.span] for section in sections if not section.is_code]
    return b"\0\0".join(contents)  # That ends a text in UTF-16 too.


def _section(file: Any, section: Any, names: int) -> PeSection:
    name = section.Name.rstrip(b"\0")
    if file.FILE_HEADER.PointerToSymbolTable and (long := _LONG_NAME.fullmatch(name)):
        start = names + int(long[1])
        name = file.__data__[start : file.__data__.find(b"\0", start)]
    return PeSection(
        name,
        section.get_file_offset(),
        section.VirtualAddress,
        section.Misc_VirtualSize or section.SizeOfRawData,  # Old linkers leave it at 0.
        section.PointerToRawData,
        section.SizeOfRawData,
        section.Characteristics,
    )


def _is_only_dwarf(section: PeSection) -> bool:
    """Say whether a strip may take a section.

    An earlier repair may have stored DLLs' names after the DWARF. It then cleared ``DISCARDABLE``.
    """
    return section.name.startswith(_DWARF) and bool(section.flags & DISCARDABLE)


def _has_payload(data: Any, start: int, known: list[slice]) -> bool:
    """Say whether anything but padding and the known parts follows the sections."""
    for part in sorted([*known, slice(len(data), len(data))], key=lambda part: part.start):
        if data[start : part.start].strip(b"\0"):
            return True
        start = max(start, part.stop)
    return False


def _export_directory(file: Any) -> Iterator[slice]:
    if table := pe_tables.directory(file, pe_tables.EXPORTS):
        start = file.get_offset_from_rva(table.VirtualAddress)
        yield slice(start, start + table.Size)


def _fields(file: Any) -> dict[str, int]:
    of_file = ("NumberOfSections", "PointerToSymbolTable", "NumberOfSymbols")
    fields = {name: file.FILE_HEADER.get_field_absolute_offset(name) for name in of_file}
    for name in ("SizeOfImage", "CheckSum"):
        fields[name] = file.OPTIONAL_HEADER.get_field_absolute_offset(name)
    optional = {"Certificates": pe_tables.CERTIFICATES, "BoundImports": pe_tables.BOUND_IMPORTS}
    for name, index in optional.items():
        if entry := pe_tables.directory(file, index):
            fields[name] = entry.get_file_offset()
    directories = file.OPTIONAL_HEADER.DATA_DIRECTORY
    if len(directories) > pe_tables.IMPORTS:  # Even an empty entry counts, since an edit fills it.
        fields["Imports"] = directories[pe_tables.IMPORTS].get_file_offset()
    return fields
