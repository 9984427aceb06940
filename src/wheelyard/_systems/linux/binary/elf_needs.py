"""Changes the order of an ELF file's needs, which patchelf cannot."""

import struct
from collections.abc import Sequence
from pathlib import Path

from wheelyard._systems.linux.binary import elf_h, elf_reader

_CLASS, _BYTE_ORDER = 4, 5  # Places in the file's first bytes.
_WORDS = {1: "I", 2: "Q"}
_BYTE_ORDERS = {1: "<", 2: ">"}


def reorder(file: Path, wanted: Sequence[str]) -> None:
    """Sort the needs as ``wanted`` is. Any that it lacks come first."""
    with elf_reader.opened(file) as reader:
        names = reader.texts(elf_h.DT_NEEDED)
        table = next(row for row in reader.section_headers() if row.kind == elf_h.SHT_DYNAMIC)
    ranks = [wanted.index(name) if name in wanted else -1 for name in names]
    with file.open("r+b") as stream:
        ident = stream.read(elf_h.EI_NIDENT)
        layout = struct.Struct(_BYTE_ORDERS[ident[_BYTE_ORDER]] + _WORDS[ident[_CLASS]] * 2)
        stream.seek(table.offset)
        rows = list(layout.iter_unpack(stream.read(table.size)))
        places = [place for place, (tag, _) in enumerate(rows) if tag == elf_h.DT_NEEDED][
            : len(names)
        ]
        for place, (_, source) in zip(places, sorted(zip(ranks, places, strict=True)), strict=True):
            stream.seek(table.offset + place * layout.size)
            stream.write(layout.pack(*rows[source]))
