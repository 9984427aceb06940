"""Reads a DLL's exports with their numbers, which a forwarding DLL has to keep."""

import struct
from dataclasses import dataclass
from pathlib import Path

from wheelyard._systems.windows import pe, pe_tables
from wheelyard._systems.windows.pe_layout import EXECUTABLE

# The first ordinal; how many addresses and names; where the addresses, names and indexes are.
_DIRECTORY = struct.Struct("<16x6I")


@dataclass(frozen=True)
class Exports:
    """An export's *ordinal* is ``first`` plus its index. One may have no name, or several."""

    first: int
    own: list[int]  # The indexes of those that the DLL defines.
    forwarded: list[int]
    names: list[tuple[bytes, int]]  # With their indexes, in the order that the loader searches.
    has_data: bool


def read(path: Path) -> Exports:
    with pe.opened(path) as file:
        table = pe_tables.directory(file, pe_tables.EXPORTS)
        if not table:
            return Exports(1, [], [], [], has_data=False)
        data = file.__data__

        def numbers(count: int, kind: str, address: int) -> tuple[int, ...]:
            offset = file.get_offset_from_rva(address) if count else 0
            return struct.unpack_from(f"<{count}{kind}", data, offset)

        def text(address: int) -> bytes:
            start = file.get_offset_from_rva(address)
            return bytes(data[start : data.find(b"\0", start)])

        fields = _DIRECTORY.unpack_from(data, file.get_offset_from_rva(table.VirtualAddress))
        first, count, name_count, addresses_at, names_at, indexes_at = fields
        # An ordinal that is not used has the address 0.
        addresses = {at: a for at, a in enumerate(numbers(count, "I", addresses_at)) if a}
        texts = range(table.VirtualAddress, table.VirtualAddress + table.Size)
        own = {index: address for index, address in addresses.items() if address not in texts}
        code = [
            range(section.VirtualAddress, section.VirtualAddress + section.Misc_VirtualSize)
            for section in file.sections
            if section.Characteristics & EXECUTABLE
        ]
        names = map(text, numbers(name_count, "I", names_at))
        named = list(zip(names, numbers(name_count, "H", indexes_at), strict=True))
        if first + count > 2**16 or any(index >= count for _, index in named):
            raise ValueError("an export has no valid ordinal")
        return Exports(
            first,
            list(own),
            [index for index in addresses if index not in own],
            [(name, index) for name, index in named if index in addresses],
            has_data=not all(any(address in span for span in code) for address in own.values()),
        )
