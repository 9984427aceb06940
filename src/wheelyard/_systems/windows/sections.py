"""Divides a PE file into the parts that `check-size` names."""

import dataclasses
from pathlib import Path

from wheelyard._binary.formats import Region
from wheelyard._systems.windows import pe, pe_layout

_SYMBOLS = "COFF symbols"  # MinGW leaves them after the last section.


def _regions(path: Path) -> list[Region]:
    if pe.read(path) is None:
        return []
    layout = pe_layout.read(path)
    regions = [
        Region(section.name.decode(errors="replace"), section.offset, section.size)
        for section in (*layout.sections, *layout.dwarf)
    ]
    symbols = layout.symbols
    return [*regions, Region(_SYMBOLS, symbols.start, symbols.stop - symbols.start)]


FORMAT = dataclasses.replace(
    pe.FORMAT, sections=_regions, debug_sections=(".debug_", ".zdebug_", _SYMBOLS)
)
