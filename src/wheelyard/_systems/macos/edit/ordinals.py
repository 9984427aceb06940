"""Renumbers the libraries that a slice's symbols come from, after a link has been removed.

Each imported symbol names its library by an *ordinal*, the place of its load command. Say that a
module links libpython (1) and libSystem (2), and the first link goes. libSystem's symbols then need
the ordinal 1, and Python's the special one that means "any library".

Ordinals occur in four tables. No ordinal grows, so each is overwritten where it stands.
"""

import struct
from collections.abc import Mapping

from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos import export_trie
from wheelyard._systems.macos.edit.image import Image
from wheelyard._systems.macos.export_trie import number_at
from wheelyard._systems.macos.macho import Slice

ANY_LIBRARY = -2  # What `-undefined dynamic_lookup` gives a symbol.

# An opcode of dyld's binding has its kind in four bits, and a small operand in the other four.
_SET_ORDINAL = 0x10
_SET_LARGE_ORDINAL = 0x20
_SET_SPECIAL_ORDINAL = 0x30
_SET_SYMBOL = 0x40
_THREADED = 0xD0
# How many LEB128 numbers follow the other opcodes that have any.
_NUMBERS_AFTER = {
    0x60: 1,  # SET_ADDEND_SLEB
    0x70: 1,  # SET_SEGMENT_AND_OFFSET_ULEB
    0x80: 1,  # ADD_ADDR_ULEB
    0xA0: 1,  # DO_BIND_ADD_ADDR_ULEB
    0xC0: 2,  # DO_BIND_ULEB_TIMES_SKIPPING_ULEB
}
# For each format of chained imports: the size of a row, and of the ordinal that starts it.
_IMPORT_ROWS = {1: (4, 1), 2: (8, 1), 3: (16, 2)}


def renumber(image: Image, part: Slice, ordinals: Mapping[int, int]) -> None:
    """Replace each ordinal that is a key of ``ordinals``."""
    for command in image.of_kind(mh.LC_DYLD_INFO, mh.LC_DYLD_INFO_ONLY):
        bound, bound_size, lazy, lazy_size = struct.unpack_from("<16xII8xII", command)
        _in_opcodes(image.data, bound, bound + bound_size, ordinals)
        _in_opcodes(image.data, lazy, lazy + lazy_size, ordinals)
    for command in image.of_kind(mh.LC_DYLD_CHAINED_FIXUPS):
        _in_chained_imports(image.data, struct.unpack_from("<8xI", command)[0], ordinals)
    _in_symbol_table(image.data, part, ordinals)
    _in_exports(image.data, part, ordinals)


def _in_opcodes(data: bytearray, place: int, end: int, ordinals: Mapping[int, int]) -> None:
    while place < end:
        start = place
        kind, operand = data[start] & 0xF0, data[start] & 0x0F
        place += 1
        if kind == _SET_SYMBOL:
            place = data.index(0, place) + 1
        elif kind == _SET_LARGE_ORDINAL:
            operand, place = number_at(data, place)
        numbers = 1 if data[start] == _THREADED else _NUMBERS_AFTER.get(kind, 0)
        for _ in range(numbers):
            _, place = number_at(data, place)
        if kind not in (_SET_ORDINAL, _SET_LARGE_ORDINAL) or operand not in ordinals:
            continue
        new = ordinals[operand]
        if new == ANY_LIBRARY:  # That takes one byte, so a longer opcode becomes several of it.
            data[start:place] = bytes([_SET_SPECIAL_ORDINAL | (new & 0x0F)]) * (place - start)
        elif kind == _SET_ORDINAL:
            data[start] = _SET_ORDINAL | new
        else:
            _put_number(data, start + 1, place, new)


def _in_chained_imports(data: bytearray, start: int, ordinals: Mapping[int, int]) -> None:
    table, count, form = struct.unpack_from("<8xI4xII", data, start)
    row_size, width = _IMPORT_ROWS[form]
    if start + table + count * row_size > len(data):
        raise ValueError("its imports end past the file")
    for row in range(start + table, start + table + count * row_size, row_size):
        old = int.from_bytes(data[row : row + width], "little")
        if old in ordinals:
            data[row : row + width] = (ordinals[old] % 256**width).to_bytes(width, "little")


def _in_symbol_table(data: bytearray, part: Slice, ordinals: Mapping[int, int]) -> None:
    table, count, _, _ = part.symbols
    for row in range(table, table + count * mh.SYMBOL.size, mh.SYMBOL.size):
        kind, old = data[row + 4], data[row + 7]  # The high byte of its description.
        if not kind & (mh.N_TYPE | mh.N_STAB) and old in ordinals:
            data[row + 7] = ordinals[old] % 256


def _in_exports(data: bytearray, part: Slice, ordinals: Mapping[int, int]) -> None:
    """Renumber the exports that are single symbols of another library."""
    start, size = part.trie
    for name, entry in export_trie.entries(bytes(data[start : start + size])):
        flags, place = number_at(data, start + entry)
        old, end = number_at(data, place)
        if flags & mh.EXPORT_REEXPORT and old in ordinals:
            if ordinals[old] == ANY_LIBRARY:
                raise ValueError(f"it re-exports {name.decode('latin-1')} from Python")
            _put_number(data, place, end, ordinals[old])


def _put_number(data: bytearray, start: int, end: int, value: int) -> None:
    """Write a ULEB128 number that fills the place of a larger one."""
    for place in range(start, end):
        data[place] = value & 0x7F | (0x80 if place < end - 1 else 0)
        value >>= 7
