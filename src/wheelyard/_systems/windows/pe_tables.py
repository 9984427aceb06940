"""Reads a PE file's tables of imports and exports. ``file`` is pefile's view of its headers.

pefile's own readers are made for malware. They stop at a name that looks odd to them, such as
one in UTF-8, and take seconds over the symbols of a compiler.
"""

import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# Indexes of data directories.
EXPORTS = 0
IMPORTS = 1
RESOURCES = 2
CERTIFICATES = 4
RELOCATIONS = 5
DEBUG = 6
LOAD_CONFIG = 10
BOUND_IMPORTS = 11
IMPORT_ADDRESSES = 12
DELAY_IMPORTS = 13
DOT_NET = 14

IMPORT_ROW = struct.Struct("<I8xII")  # The symbols' names, the DLL's name, and their addresses.
NAME_IN_IMPORT_ROW = 12
_DELAY_IMPORT_ROW = struct.Struct("<II8xI12x")  # Flags, the DLL's name, and the symbols' names.
_NAME_IN_DELAY_IMPORT_ROW = 4
# The first ordinal; how many addresses and names; where the addresses, names and indexes are.
_EXPORT_DIRECTORY = struct.Struct("<16x6I")
_HINT_SIZE = 2  # A number goes before each imported name.


@dataclass(frozen=True)
class Import:
    """One DLL's entry, among the imports or the delay-loaded ones."""

    dll: str
    is_delayed: bool
    symbols: frozenset[str]  # Without the symbols that are imported by ordinal.
    field: int  # Where in the file the address of the DLL's name is.
    texts: tuple[slice, ...]  # Where all those names are.
    table: slice  # Where the list of its symbols is, with the zero that ends it.


@dataclass(frozen=True)
class ExportTable:
    """A file's exports. The *ordinal* of one is ``first`` plus its index in ``addresses``.

    An export may have no name, or several. Names stay undecoded, since a compiler has many.
    """

    first: int = 1
    addresses: tuple[int, ...] = ()  # An ordinal that is not used has the address 0.
    names: tuple[int, ...] = ()  # The address of each name, in the order that the loader searches.
    indexes: tuple[int, ...] = ()  # The export behind each name.
    forwards: range = range(0)  # An address in here is that of a text, such as "core.run".


def directory(file: Any, index: int) -> Any:
    """Return a data directory's entry in the header, or ``None`` if the file has no such data."""
    entries = file.OPTIONAL_HEADER.DATA_DIRECTORY
    return entries[index] if index < len(entries) and entries[index].VirtualAddress else None


def is_64_bit(file: Any) -> bool:
    return not hasattr(file.OPTIONAL_HEADER, "BaseOfData")


def imports(file: Any) -> Iterator[Import]:
    for offset, (names, dll, addresses) in _rows(file, IMPORTS, IMPORT_ROW):
        if not (dll and addresses):
            break
        # Some old linkers write the names only where the loader will put the addresses.
        field = offset + NAME_IN_IMPORT_ROW
        yield from _import(file, field, dll, names or addresses, is_delayed=False)
    for offset, (flags, dll, names) in _rows(file, DELAY_IMPORTS, _DELAY_IMPORT_ROW):
        if not (dll and flags & 1):  # Only Visual C++ 6 wrote another form.
            break
        yield from _import(file, offset + _NAME_IN_DELAY_IMPORT_ROW, dll, names, is_delayed=True)


def export_table(file: Any) -> ExportTable:
    table = directory(file, EXPORTS)
    if not table:
        return ExportTable()

    def numbers(count: int, kind: str, address: int) -> tuple[int, ...]:
        offset = file.get_offset_from_rva(address) if count else 0
        return struct.unpack_from(f"<{count}{kind}", file.__data__, offset)

    start = file.get_offset_from_rva(table.VirtualAddress)
    fields = _EXPORT_DIRECTORY.unpack_from(file.__data__, start)
    first, count, name_count, addresses, names, indexes = fields
    return ExportTable(
        first,
        numbers(count, "I", addresses),
        numbers(name_count, "I", names),
        numbers(name_count, "H", indexes),
        range(table.VirtualAddress, table.VirtualAddress + table.Size),
    )


def exports(file: Any) -> set[str]:
    return {_decoded(file, text_at(file, address)) for address in export_table(file).names}


def forwarded(file: Any) -> dict[str, set[str]]:
    """Map each DLL to which the file forwards exports to the names that it takes there."""
    found: dict[str, set[str]] = {}
    table = export_table(file)
    for address in table.addresses:
        if address in table.forwards:
            dll, _, symbol = _decoded(file, text_at(file, address)).rpartition(".")
            if dll:
                by_name = () if symbol.startswith("#") else [symbol]
                found.setdefault(_file_name(dll), set()).update(by_name)
    return found


def _rows(file: Any, index: int, row: struct.Struct) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield a table's rows without end. The loader ignores the size that the header gives."""
    if table := directory(file, index):
        for offset in itertools.count(file.get_offset_from_rva(table.VirtualAddress), row.size):
            yield offset, row.unpack_from(file.__data__, offset)


def _import(file: Any, field: int, dll: int, names: int, *, is_delayed: bool) -> Iterator[Import]:
    """Read one DLL's entry. The loader skips one with no symbols, as for ARM64X's other half."""
    word = struct.Struct("<q" if is_64_bit(file) else "<i")
    start = file.get_offset_from_rva(names)
    offsets = itertools.count(start, word.size)
    values = (word.unpack_from(file.__data__, offset)[0] for offset in offsets)
    if entries := list(itertools.takewhile(bool, values)):
        # The highest bit marks a symbol that is taken by its number.
        texts = [text_at(file, entry + _HINT_SIZE) for entry in entries if entry > 0]
        symbols = frozenset(_decoded(file, text) for text in texts)
        name = text_at(file, dll)
        file_name = _file_name(_decoded(file, name))
        table = slice(start, start + word.size * (len(entries) + 1))
        yield Import(file_name, is_delayed, symbols, field, (name, *texts), table)


def text_at(file: Any, address: int) -> slice:
    """Return where in the file the C string at an address lies."""
    start = file.get_offset_from_rva(address)
    return slice(start, max(file.__data__.find(b"\0", start), start))


def _decoded(file: Any, text: slice) -> str:
    return str(file.__data__[text], "utf-8", "surrogateescape")


def _file_name(name: str) -> str:
    """Return the file that a name means. The loader ignores case, and adds a missing ``.dll``."""
    return name.lower() if "." in name else f"{name.lower()}.dll"
