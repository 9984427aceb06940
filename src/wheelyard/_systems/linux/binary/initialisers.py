"""Checks the addresses that the loader calls when an ELF file starts and ends.

A tool that moves sections about can leave one behind, and the file then crashes as it is loaded.
"""

import mmap
import struct
from collections.abc import Iterator

from wheelyard._binary.malformed import mapped
from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf import Elf

_FUNCTIONS = {"DT_INIT": 12, "DT_FINI": 13}
# The tags of each array's address and size.
_ARRAYS = {"DT_PREINIT_ARRAY": (32, 33), "DT_INIT_ARRAY": (25, 27), "DT_FINI_ARRAY": (26, 28)}

# An array's entries are read on these, which are all 64-bit and little-endian.
_ARRAY_ARCHES = ("x86_64", "aarch64", "ppc64le", "riscv64", "loongarch64")
_POINTER = struct.Struct("<Q")
_RELOCATION = struct.Struct("<12xIQ")  # The symbol and the addend.
_PLACEHOLDERS = (0, 2**64 - 1)  # Old startup code marks an array's two ends with these.
_MOST_ENTRIES = 4096  # Each one may cost a search of all relocations.


def outside_code(binary: Elf) -> list[str]:
    """Describe each initialiser, finaliser or entry point that is not in the file's code."""
    if binary.arch == "ppc64":
        return []  # Its function pointers lead to descriptors, which are data.
    names = {section.name for section in binary.sections}
    if ".text" not in names and names & {".debug_info", ".symtab"}:
        return []  # Debug data that was kept aside keeps the headers, and none of the code.
    code = _code_ranges(binary)
    return [
        f"{name} at {address:#x}"
        for name, address in _called_addresses(binary)
        if not _is_within(address, code)
    ]


def _is_within(address: int, spans: list[range]) -> bool:
    return any(address in span for span in spans)


def _code_ranges(binary: Elf) -> list[range]:
    """Return the addresses of the code. An executable segment may hold constants too."""
    segments = [
        range(segment.address, segment.address + segment.size)
        for segment in binary.segments
        if segment.kind == elf_h.PT_LOAD and segment.flags & elf_h.PF_X
    ]
    sections = [section for section in binary.sections if section.flags & elf_h.SHF_EXECINSTR]
    if not sections:
        return segments  # The section table is gone, which the loader does not mind.
    return [
        range(section.address, section.address + section.size)
        for section in sections
        if _is_within(section.address, segments)
    ]


def _called_addresses(binary: Elf) -> Iterator[tuple[str, int]]:
    if binary.is_program and binary.entry:
        yield "the entry point", binary.entry
    for name, tag in _FUNCTIONS.items():
        if tag in binary.dynamic:
            yield name, binary.dynamic[tag]
    if binary.arch not in _ARRAY_ARCHES:
        return
    with mapped(binary.path) as data:
        for name, (address_tag, size_tag) in _ARRAYS.items():
            start = binary.dynamic.get(address_tag, 0)
            size = min(binary.dynamic.get(size_tag, 0), _MOST_ENTRIES * _POINTER.size)
            for address in _pointers(binary, data, range(start, start + size, _POINTER.size)):
                yield f"an entry of {name}", address


def _pointers(binary: Elf, data: mmap.mmap, slots: range) -> Iterator[int]:
    """Yield what each slot holds once it is relocated, unless it is some symbol's address."""
    table = range(0)
    if slots and binary.dynamic.get(elf_h.DT_RELASZ):
        start = _file_offset(binary, binary.dynamic[elf_h.DT_RELA])
        table = range(start, start + binary.dynamic[elf_h.DT_RELASZ], _RELOCATION.size)
    previous = table.start
    for slot in slots:
        # Neighbouring slots nearly always have neighbouring rows, in a table of megabytes.
        row = _find_row(data, table, slot, previous) or _find_row(data, table, slot, table.start)
        if row:
            previous = row
            symbol, address = _RELOCATION.unpack_from(data, row)
            if not symbol:
                yield address
        else:
            (address,) = _POINTER.unpack_from(data, _file_offset(binary, slot))
            if address not in _PLACEHOLDERS:
                yield address


def _find_row(data: mmap.mmap, table: range, slot: int, start: int) -> int | None:
    """Return the offset of the relocation that fills a slot. A row starts with that address."""
    wanted = _POINTER.pack(slot)
    found = data.find(wanted, start, table.stop)
    while found >= 0 and found not in table:  # The same bytes, in the middle of some row.
        found = data.find(wanted, found + 1, table.stop)
    return found if found >= 0 else None


def _file_offset(binary: Elf, address: int) -> int:
    for segment in binary.segments:
        if segment.kind == elf_h.PT_LOAD and 0 <= address - segment.address < segment.size:
            return segment.offset + address - segment.address
    raise ValueError("its initialisers or their relocations lie outside every segment")
