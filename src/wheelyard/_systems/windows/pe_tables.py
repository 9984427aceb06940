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
_DELAY_IMPORTS = 13
_IMPORT = struct.Struct("<I8xII")  # The symbols' names, the DLL's name, and their addresses.
_DELAY_IMPORT = struct.Struct("<II8xI12x")  # Flags, the DLL's name, and the symbols' names.
_EXPORT_COUNTS = struct.Struct("<20xIIII")  # Of addresses and of names; then where each are.
_HINT_SIZE = 2  # A number goes before each imported name.


@dataclass(frozen=True)
class Import:
    """One DLL's entry, among the imports or the delay-loaded ones."""

    dll: str
    is_delayed: bool
    symbols: frozenset[str]  # But for those that it takes by number.
    field: int  # Where in the file the address of the DLL's name is.
    texts: tuple[slice, ...]  # Where all those names are.
    table: slice  # Where the list of its symbols is, with the zero that ends it.


def directory(file: Any, index: int) -> Any:
    """Return a data directory's entry in the header, or ``None`` if the file has no such data."""
    entries = file.OPTIONAL_HEADER.DATA_DIRECTORY
    return entries[index] if index < len(entries) and entries[index].VirtualAddress else None


def is_64_bit(file: Any) -> bool:
    return not hasattr(file.OPTIONAL_HEADER, "BaseOfData")


def imports(file: Any) -> Iterator[Import]:
    for offset, (names, dll, addresses) in _rows(file, IMPORTS, _IMPORT):
        if not (dll and addresses):
            break
        # Some old linkers write the names only where the loader will put the addresses.
        yield from _import(file, offset + 12, dll, names or addresses, is_delayed=False)
    for offset, (flags, dll, names) in _rows(file, _DELAY_IMPORTS, _DELAY_IMPORT):
        if not (dll and flags & 1):  # Only Visual C++ 6 wrote another form.
            break
        yield from _import(file, offset + 4, dll, names, is_delayed=True)


def exports(file: Any) -> set[str]:
    _, names = _export_lists(file)
    return {_decoded(file, _text_at(file, address)) for address in names}


def forwarded(file: Any) -> dict[str, set[str]]:
    """An export whose address lies in the export directory is a text, such as ``core.run``."""
    found: dict[str, set[str]] = {}
    table = directory(file, EXPORTS)
    addresses, _ = _export_lists(file)
    for address in addresses:
        if 0 <= address - table.VirtualAddress < table.Size:
            dll, _, symbol = _decoded(file, _text_at(file, address)).rpartition(".")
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
    """The loader passes over an entry with no symbols, as ARM64X has for its other half."""
    word = struct.Struct("<q" if is_64_bit(file) else "<i")
    start = file.get_offset_from_rva(names)
    offsets = itertools.count(start, word.size)
    values = (word.unpack_from(file.__data__, offset)[0] for offset in offsets)
    if entries := list(itertools.takewhile(bool, values)):
        # The highest bit marks a symbol that is taken by its number.
        texts = [_text_at(file, entry + _HINT_SIZE) for entry in entries if entry > 0]
        symbols = frozenset(_decoded(file, text) for text in texts)
        name = _text_at(file, dll)
        file_name = _file_name(_decoded(file, name))
        table = slice(start, start + word.size * (len(entries) + 1))
        yield Import(file_name, is_delayed, symbols, field, (name, *texts), table)


def _export_lists(file: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the addresses of the exports, and those of their names."""
    table = directory(file, EXPORTS)
    if not table:
        return (), ()

    def numbers(count: int, address: int) -> tuple[int, ...]:
        offset = file.get_offset_from_rva(address) if count else 0
        return struct.unpack_from(f"<{count}I", file.__data__, offset)

    start = file.get_offset_from_rva(table.VirtualAddress)
    count, name_count, addresses, names = _EXPORT_COUNTS.unpack_from(file.__data__, start)
    return numbers(count, addresses), numbers(name_count, names)


def _text_at(file: Any, address: int) -> slice:
    start = file.get_offset_from_rva(address)
    return slice(start, max(file.__data__.find(b"\0", start), start))


def _decoded(file: Any, text: slice) -> str:
    return str(file.__data__[text], "utf-8", "surrogateescape")


def _file_name(name: str) -> str:
    """The loader ignores case, and adds ``.dll`` to a name with no ending."""
    return name.lower() if "." in name else f"{name.lower()}.dll"
