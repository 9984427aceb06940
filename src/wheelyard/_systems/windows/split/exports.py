"""Reads a DLL's exports with their numbers, which a forwarding DLL has to keep."""

from dataclasses import dataclass
from pathlib import Path

from wheelyard._systems.windows import pe, pe_tables
from wheelyard._systems.windows.pe_layout import EXECUTABLE

_ORDINALS = 2**16


@dataclass(frozen=True)
class Exports:
    """What a stand-in has to repeat. An export's *ordinal* is ``first`` plus its index."""

    first: int
    own: list[int]  # The indexes of those that the DLL defines.
    forwarded: list[int]
    names: list[tuple[bytes, int]]  # With their indexes, in the order that the loader searches.
    has_data: bool


def read(path: Path) -> Exports:
    with pe.opened(path) as file:
        table = pe_tables.export_table(file)
        count = len(table.addresses)
        if table.first + count > _ORDINALS or any(index >= count for index in table.indexes):
            raise ValueError("an export has no valid ordinal")
        names = [bytes(file.__data__[pe_tables.text_at(file, name)]) for name in table.names]
        code = [
            range(section.VirtualAddress, section.VirtualAddress + section.Misc_VirtualSize)
            for section in file.sections
            if section.Characteristics & EXECUTABLE
        ]
    own = []
    forwarded = []
    has_data = False
    for index, address in enumerate(table.addresses):
        if address in table.forwards:
            forwarded.append(index)
        elif address:
            own.append(index)
            has_data |= not any(address in span for span in code)
    named = zip(names, table.indexes, strict=True)
    in_use = [(name, index) for name, index in named if table.addresses[index]]
    return Exports(table.first, own, forwarded, in_use, has_data)
