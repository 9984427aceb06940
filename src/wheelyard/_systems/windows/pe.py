"""Reads what Windows' loader reads from a PE file. pefile parses the headers."""

import contextlib
import functools
import re
import struct
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

from wheelyard._binary.formats import BinaryFormat
from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with
from wheelyard._systems.windows import pe_tables

MAGIC = b"MZ"
_MACHINES = {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}
_PE_MAGIC = b"PE\0\0"
_PE_HEADER_POINTER = slice(60, 64)
_LONGEST_SECTION_NAME = 8  # The linker cuts a longer one short.
_CODEVIEW = 2
_HYBRID_CODE_FIELD = 200  # CHPEMetadataPointer, in the load config.
_PDB_RECORD = struct.Struct("<4s16sI")  # "RSDS", the GUID and the age. The path follows.


@dataclass(frozen=True)
class Pdb:
    """The file of symbols that the linker wrote for a binary."""

    path: str  # On the machine that linked it.
    guid: bytes
    age: int

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name

    @property
    def key(self) -> str:
        """The name of the PDB file's folder on a symbol server."""
        return f"{uuid.UUID(bytes_le=self.guid).hex.upper()}{self.age:X}"


@dataclass(frozen=True, eq=False)
class Pe:
    """A program or a DLL. The names of the DLLs that it needs are in lower case."""

    system: ClassVar[str] = "windows"
    soname: ClassVar[str] = ""  # The loader knows a DLL by its file's name alone.
    search_path: ClassVar[tuple[str, ...]] = ()

    path: Path
    arches: tuple[str, ...]
    is_program: bool
    toolset: tuple[int, int]
    taken: dict[str, set[str]]  # The symbols that it takes from each DLL as it loads.
    delayed: dict[str, set[str]]  # The symbols that it takes at their first call: /DELAYLOAD.
    forwarded: dict[str, set[str]]  # Other DLLs' symbols that it exports as its own.
    load_flags: int  # /DEPENDENTLOADFLAG. Unless it is 0, it says where its DLLs are looked for.
    pdb: Pdb | None

    @property
    def needed(self) -> tuple[str, ...]:
        return tuple(self.taken)

    @property
    def linked(self) -> tuple[str, ...]:
        """The DLLs that it imports from, at its own load or at a first call."""
        return (*self.taken, *self.delayed)

    @property
    def build_id(self) -> str:
        return self.pdb.key if self.pdb else ""

    @property
    def is_module(self) -> bool:
        return self.path.suffix.lower() == ".pyd"

    @property
    def imports(self) -> set[str]:
        return set().union(*self.taken.values())

    @functools.cached_property
    def exports(self) -> set[str]:
        with opened(self.path) as file:
            return pe_tables.exports(file)

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""
        with opened(self.path) as file:
            return b"".join(
                section.get_data()
                for section in file.sections
                if section.Name.rstrip(b"\0") == name.encode()[:_LONGEST_SECTION_NAME]
            )


def read(path: Path) -> Pe | None:
    """Read a PE file with native code. Any other file gives ``None``."""
    if not starts_with(path, MAGIC):
        return None
    with mapped(path) as data:
        offset = int.from_bytes(data[_PE_HEADER_POINTER], "little")
        if data[offset : offset + len(_PE_MAGIC)] != _PE_MAGIC:
            return None
    file_size = path.stat().st_size
    with opened(path, pe_tables.DEBUG) as file:
        for section in file.sections:
            end = section.PointerToRawData + section.SizeOfRawData
            if section.SizeOfRawData and end > file_size:
                raise ValueError("a section ends past the file")
        imports = list(pe_tables.imports(file))
        taken = _by_dll(entry for entry in imports if not entry.is_delayed)
        if pe_tables.directory(file, pe_tables.DOT_NET) and taken.keys() <= {"mscoree.dll"}:
            return None  # A .NET assembly is bytecode, unless it was built from C++/CLI.
        header = file.OPTIONAL_HEADER
        return Pe(
            path,
            arches=(_arch(file),),
            is_program=not file.FILE_HEADER.IMAGE_FILE_DLL,
            toolset=(header.MajorLinkerVersion, header.MinorLinkerVersion),
            taken=taken,
            delayed=_by_dll(entry for entry in imports if entry.is_delayed),
            forwarded=pe_tables.forwarded(file),
            load_flags=_number(file, load_flags_span(file)),
            pdb=_pdb(file),
        )


def load_flags_span(file: Any) -> slice:
    """Return where in the file ``load_flags`` is."""
    return _in_load_config(file, 78 if pe_tables.is_64_bit(file) else 54, size=2)


def _in_load_config(file: Any, offset: int, size: int) -> slice:
    """Locate a field. That structure starts with its length, and an old one lacks later fields."""
    config = pe_tables.directory(file, pe_tables.LOAD_CONFIG)
    if not config or (file.get_dword_at_rva(config.VirtualAddress) or 0) < offset + size:
        return slice(0)
    start = file.get_offset_from_rva(config.VirtualAddress) + offset
    return slice(start, start + size)


def _number(file: Any, span: slice) -> int:
    return int.from_bytes(file.__data__[span], "little")


def _arch(file: Any) -> str:
    """Name the CPU. ARM64EC claims to be x86-64, and runs only on Arm. ARM64X serves as arm64."""
    machine = file.FILE_HEADER.Machine
    arch = _MACHINES.get(machine, f"machine {machine:#x}")
    has_hybrid_code = arch == "x86_64" and _number(
        file, _in_load_config(file, _HYBRID_CODE_FIELD, size=8)
    )
    return "arm64ec" if has_hybrid_code else arch


def _by_dll(entries: Iterable[pe_tables.Import]) -> dict[str, set[str]]:
    symbols: dict[str, set[str]] = {}
    for entry in entries:
        symbols.setdefault(entry.dll, set()).update(entry.symbols)
    return symbols


def _pdb(file: Any) -> Pdb | None:
    for entry in getattr(file, "DIRECTORY_ENTRY_DEBUG", ()):
        start = entry.struct.PointerToRawData
        record = file.__data__[start : start + entry.struct.SizeOfData]
        if entry.struct.Type == _CODEVIEW and record.startswith(b"RSDS"):
            _, guid, age = _PDB_RECORD.unpack_from(record)
            path = record[_PDB_RECORD.size :].partition(b"\0")[0].decode(errors="replace")
            return Pdb(path, guid, age)
    return None


@contextlib.contextmanager
def opened(path: Path, *directories: int) -> Iterator[Any]:
    """Parse a file's headers, and these of its data directories."""
    import pefile  # It is slow to import, and most runs meet no PE file.

    try:
        with mapped(path) as data:
            file = pefile.PE(data=data, fast_load=True)
            file.parse_data_directories(directories=list(directories))
            yield file
    except (pefile.PEFormatError, AttributeError, TypeError) as error:
        raise MalformedBinaryError(path, error) from None


FORMAT = BinaryFormat((MAGIC,), read, re.compile(r".*\.pyd"))
