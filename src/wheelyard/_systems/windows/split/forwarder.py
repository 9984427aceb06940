"""Writes a DLL that has no code, and forwards each export to the real one.

    export 1, "answer"  ->  "core-3f1c09a27b64.split.#1"
    export 2, no name   ->  "core-3f1c09a27b64.split.#2"

It also imports one symbol from the real DLL. Windows follows a forward only when the symbol is
asked for, and by then no longer searches the stand-in's folder. The import loads it in time.
"""

import struct
from dataclasses import dataclass, field

from wheelyard._systems.windows import pe, pe_tables
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.pe_layout import WRITABLE
from wheelyard._systems.windows.pe_tables import IMPORT_ROW
from wheelyard._systems.windows.split import exports
from wheelyard._systems.windows.split.exports import Exports

_PAGE = 0x1000
_FILE_ALIGNMENT = 0x200
_HEADERS_SIZE = 0x400
_DOS_HEADER = struct.pack("<2s58xI", b"MZ", 64)  # Its last field says where the real one is.
_FILE_HEADER = struct.Struct("<4sHH12xHH")
_SECTION = struct.Struct("<8s4I12xI")
_EXPORT_DIRECTORY = struct.Struct("<12x7I")
_DIRECTORIES = 16
_EXECUTABLE_DLL = 0x2022  # That can also be loaded above 2 GB.
_RELOCATABLE_WITHOUT_HANDLERS = 0x0540  # DYNAMIC_BASE, NX_COMPAT and NO_SEH.
_HIGH_ENTROPY = 0x20
_READ_ONLY_DATA = 0x4000_0040


@dataclass
class _Section:
    name: bytes
    address: int
    flags: int = _READ_ONLY_DATA
    data: bytearray = field(default_factory=bytearray)

    def add(self, part: bytes) -> int:
        """Append bytes, and return their address."""
        self.data += part
        return self.address + len(self.data) - len(part)

    def following(self, name: bytes, flags: int = _READ_ONLY_DATA) -> "_Section":
        return _Section(name, self.end, flags)

    @property
    def end(self) -> int:
        return self.address + len(self.data) + -len(self.data) % _PAGE


def make(dll: Pe, new_name: str) -> bytes:
    """Return the stand-in for ``dll``, which will be in the same folder as ``new_name``."""
    with pe.opened(dll.path) as file:
        machine, is_wide = file.FILE_HEADER.Machine, pe_tables.is_64_bit(file)
        header = file.OPTIONAL_HEADER
        oldest = (header.MajorSubsystemVersion, header.MinorSubsystemVersion)
    exported = exports.read(dll.path)
    edata = _export_section(exported, dll.path.name, new_name)
    directories = {pe_tables.EXPORTS: (edata.address, len(edata.data))}

    idata = edata.following(b".idata", _READ_ONLY_DATA | WRITABLE)
    word = struct.Struct("<Q" if is_wide else "<I")
    by_ordinal = 1 << (8 * word.size - 1)  # The highest bit.
    ordinal = exported.first + exported.own[0]
    symbols = word.pack(by_ordinal | ordinal) + word.pack(0)
    asked = idata.add(symbols)
    filled_in = idata.add(symbols)  # The loader writes the address over this copy.
    name = idata.add(new_name.encode() + bytes(4 - len(new_name) % 4))
    rows = IMPORT_ROW.pack(asked, name, filled_in) + bytes(IMPORT_ROW.size)
    directories[pe_tables.IMPORTS] = (idata.add(rows), len(rows))
    directories[pe_tables.IMPORT_ADDRESSES] = (filled_in, len(symbols))

    # Nothing in it holds an address. A block of two empty entries says that it may load anywhere.
    reloc = idata.following(b".reloc")
    directories[pe_tables.RELOCATIONS] = (reloc.add(struct.pack("<II4x", _PAGE, 12)), 12)

    optional = _optional_header(dll, oldest, reloc.end, is_wide=is_wide)
    for index in range(_DIRECTORIES):
        optional += struct.pack("<II", *directories.get(index, (0, 0)))
    sections = (edata, idata, reloc)
    headers = _DOS_HEADER
    headers += _FILE_HEADER.pack(b"PE\0\0", machine, len(sections), len(optional), _EXECUTABLE_DLL)
    headers += optional
    body = b""
    for section in sections:
        data = section.data + bytes(-len(section.data) % _FILE_ALIGNMENT)
        place = (len(section.data), section.address, len(data), _HEADERS_SIZE + len(body))
        headers += _SECTION.pack(section.name, *place, section.flags)
        body += data
    return headers.ljust(_HEADERS_SIZE, b"\0") + body


def _export_section(exported: Exports, own_name: str, new_name: str) -> _Section:
    """Return ``.edata``: the directory, its three tables, and the texts that those point at."""
    indexes = sorted([*exported.own, *exported.forwarded])
    count, name_count = indexes[-1] + 1, len(exported.names)
    section = _Section(b".edata", _PAGE)
    section.add(bytes(_EXPORT_DIRECTORY.size))
    places = [section.add(bytes(size)) for size in (4 * count, 4 * name_count, 2 * name_count)]
    name = section.add(own_name.encode() + b"\0")
    addresses = [0] * count
    for index in indexes:
        # By ordinal, since the loader would take a name's last dot for the end of the DLL's.
        addresses[index] = section.add(f"{new_name}.#{exported.first + index}\0".encode())
    names = [section.add(text + b"\0") for text, _ in exported.names]
    tables = _EXPORT_DIRECTORY.pack(name, exported.first, count, name_count, *places)
    tables += struct.pack(f"<{count + name_count}I", *addresses, *names)
    tables += struct.pack(f"<{name_count}H", *(index for _, index in exported.names))
    section.data[: len(tables)] = tables
    return section


def _optional_header(dll: Pe, oldest: tuple[int, int], image_size: int, *, is_wide: bool) -> bytes:
    """Return the optional header up to its directories, with no entry point."""
    if is_wide:
        header = struct.pack("<HBB20xQ", 0x20B, *dll.toolset, 0x1_8000_0000)
    else:
        header = struct.pack("<HBB24xI", 0x10B, *dll.toolset, 0x1000_0000)
    header += struct.pack("<IIHH4xHH4x", _PAGE, _FILE_ALIGNMENT, *oldest, *oldest)
    traits = _RELOCATABLE_WITHOUT_HANDLERS | (_HIGH_ENTROPY if is_wide else 0)
    gui_subsystem = 2
    header += struct.pack("<II4xHH", image_size, _HEADERS_SIZE, gui_subsystem, traits)
    stack_and_heap = (0x10_0000, _PAGE, 0x10_0000, _PAGE)  # Only a program's count.
    return header + struct.pack(f"<4{'Q' if is_wide else 'I'}4xI", *stack_and_heap, _DIRECTORIES)
