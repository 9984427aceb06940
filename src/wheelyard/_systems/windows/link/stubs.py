"""Writes the object file of the backends' empty functions. A link may have no compiler at hand."""

import struct
from collections.abc import Sequence

# Each architecture's number and its instruction that returns.
_MACHINES = {
    "x86_64": (0x8664, b"\xc3"),
    "arm64": (0xAA64, struct.pack("<I", 0xD65F03C0)),
}
ARCHES = tuple(_MACHINES)

_HEADER = struct.Struct("<HH4xII4x")  # The machine, the sections, the symbols' offset and number.
_SECTION = struct.Struct("<8s8xII12xI")  # Its name, size, offset and flags.
_SYMBOL = struct.Struct("<8sIhHBx")  # Its name, value, section, type and storage class.
_CODE = 0x6050_0020  # It may be read and run, and is aligned to 16 bytes.
_FUNCTION = 0x20
_EXTERNAL = 2


def object_file(functions: Sequence[str], arch: str) -> bytes:
    """Return a COFF object in which each function is a name for one instruction."""
    machine, code = _MACHINES[arch]
    symbols = []
    names = b""
    for function in functions:
        # A long name is four zeros, and its offset in a table that starts with its own size.
        name = struct.pack("<4xI", 4 + len(names))
        symbols.append(_SYMBOL.pack(name, 0, 1, _FUNCTION, _EXTERNAL))
        names += f"{function}\0".encode()
    code_offset = _HEADER.size + _SECTION.size
    parts = [
        _HEADER.pack(machine, 1, code_offset + len(code), len(symbols)),
        _SECTION.pack(b".text", len(code), code_offset, _CODE),
        code,
        *symbols,
        struct.pack("<I", 4 + len(names)),
        names,
    ]
    return b"".join(parts)
