"""Writes a dylib that has no code, and re-exports the real one, as ``-reexport_library`` does.

It has the real one's install name and versions, so binaries that link either accept it.
"""

import hashlib
import struct
from pathlib import Path

from wheelyard._binary.malformed import mapped
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.edit import writing
from wheelyard._systems.macos.edit.commands import SliceEdit
from wheelyard._systems.macos.edit.image import joined
from wheelyard._systems.macos.loader import LOADER_PATH
from wheelyard._systems.macos.macho import MachO, Slice, kind_of

_PAGE = 0x4000
_MAGIC_AND_CPU = 12  # The size of those fields of the header.
_FLAGS = 0x1 | 0x4 | mh.MH_TWOLEVEL  # With MH_NOUNDEFS and MH_DYLDLINK.
_READ, _EXECUTE = 1, 4
_ONLY_INSTRUCTIONS = 0x8000_0400
_SEGMENT = struct.Struct("<16s4Q3I4x")
_SECTION = struct.Struct("<16s16sQQI12xI12x")
_DYLIB = struct.Struct("<4I")  # Where its name is, a time stamp, and its two versions.
_SYSTEM_LIBRARY = "/usr/lib/libSystem.B.dylib"  # dyld refuses a file that does not link it.
_VERSION_1 = 0x1_0000
_STRINGS = b" ".ljust(16, b"\0")  # The symbols' names, of which there are none.


def write(library: MachO, new_name: str, output: Path) -> None:
    """Write the stand-in for ``library``, which will be in the same folder as ``new_name``."""
    with mapped(library.path) as data:
        starts = [data[part.start : part.start + _MAGIC_AND_CPU] for part in library.slices]
    pairs = zip(starts, library.slices, strict=True)
    output.write_bytes(joined([_slice(start, part, new_name) for start, part in pairs]))
    sign(output)


def sign(file: Path) -> None:
    """Give each slice that needs one a new ad hoc signature."""
    binary = macho.read(file)
    assert binary is not None
    unchanged = [SliceEdit(part, {}, part.rpaths, part.name) for part in binary.slices]
    writing.apply(writing.MachOEdit(binary, file, unchanged, may_strip=False))


def _slice(magic_and_cpu: bytes, real: Slice, new_name: str) -> bytearray:
    (own_name,) = (command for command in real.commands if kind_of(command) == mh.LC_ID_DYLIB)
    _, _, *versions = _DYLIB.unpack_from(own_name, mh.COMMAND.size)
    # Tools take the first section's place for the end of the room for load commands.
    no_code = _SECTION.pack(b"__text", b"__TEXT", _PAGE, 0, _PAGE, _ONLY_INSTRUCTIONS)
    access = _READ | _EXECUTE
    text = _SEGMENT.pack(b"__TEXT", 0, _PAGE, 0, _PAGE, access, access, 1) + no_code
    tables = _SEGMENT.pack(b"__LINKEDIT", _PAGE, _PAGE, _PAGE, len(_STRINGS), _READ, _READ, 0)
    oldest = (mh.LC_BUILD_VERSION, mh.LC_VERSION_MIN_MACOSX)
    commands = [
        _command(mh.LC_SEGMENT_64, text),
        _command(mh.LC_SEGMENT_64, tables),
        _dylib(mh.LC_ID_DYLIB, _install_name(real), *versions),
        _command(mh.LC_DYLD_INFO_ONLY, bytes(40)),
        _command(mh.LC_SYMTAB, struct.pack("<4I", _PAGE, 0, _PAGE, len(_STRINGS))),
        _command(mh.LC_DYSYMTAB, bytes(72)),
        _command(mh.LC_UUID, hashlib.sha256(f"{new_name} {real.arch}".encode()).digest()[:16]),
        *(command for command in real.commands if kind_of(command) in oldest),
        _dylib(mh.LC_REEXPORT_DYLIB, f"{LOADER_PATH}/{new_name}", *versions),
        _dylib(mh.LC_LOAD_DYLIB, _SYSTEM_LIBRARY, _VERSION_1, _VERSION_1),
    ]
    listed = b"".join(commands)
    header = magic_and_cpu + struct.pack("<4I4x", mh.MH_DYLIB, len(commands), len(listed), _FLAGS)
    return bytearray((header + listed).ljust(_PAGE, b"\0") + _STRINGS)


def _install_name(real: Slice) -> str:
    """Return the stand-in's install name.

    Before macOS 12, dyld drops a file if a loaded one has the same absolute install name.
    """
    return f"{real.name}.stand-in" if real.name.startswith("/") else real.name


def _dylib(kind: int, name: str, *versions: int) -> bytes:
    fields = _DYLIB.pack(mh.COMMAND.size + _DYLIB.size, 1, *versions)
    return _command(kind, fields + name.encode(errors="surrogateescape") + b"\0")


def _command(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return mh.COMMAND.pack(kind, mh.COMMAND.size + len(body)) + body
