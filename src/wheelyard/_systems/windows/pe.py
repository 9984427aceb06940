"""Reads what Windows' loader reads from a PE file, with pefile."""

import contextlib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from wheelyard._binary.formats import BinaryFormat
from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with

MAGIC = b"MZ"
_MACHINES = {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}
_PE_MAGIC = b"PE\0\0"
_PE_HEADER_POINTER = slice(60, 64)
_LONGEST_SECTION_NAME = 8  # The linker cuts a longer one short.
# Indexes of data directories.
_EXPORTS = 0
_IMPORTS = 1
_DOT_NET = 14
# By default pefile stops short of the number of symbols that compilers have.
_MAX_IMPORTS = 1 << 18
_MAX_EXPORTS = 1 << 17


@dataclass(frozen=True, eq=False)
class Pe:
    """A program or a DLL. ``taken`` maps each DLL that it needs to the symbols that it takes."""

    system: ClassVar[str] = "windows"
    soname: ClassVar[str] = ""  # The loader knows a DLL by its file's name alone.
    build_id: ClassVar[str] = ""
    search_path: ClassVar[tuple[str, ...]] = ()

    path: Path
    arches: tuple[str, ...]
    is_program: bool
    toolset: tuple[int, int]
    taken: dict[str, set[str]]

    @property
    def needed(self) -> tuple[str, ...]:
        return tuple(self.taken)

    @property
    def is_module(self) -> bool:
        return self.path.suffix == ".pyd"

    @property
    def imports(self) -> set[str]:
        return set().union(*self.taken.values())

    @functools.cached_property
    def exports(self) -> set[str]:
        with _opened(self.path, _EXPORTS) as file:
            table = getattr(file, "DIRECTORY_ENTRY_EXPORT", None)
            return _names(table.symbols) if table else set()

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""
        with _opened(self.path) as file:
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
    with _opened(path, _IMPORTS) as file:
        for section in file.sections:
            end = section.PointerToRawData + section.SizeOfRawData
            if section.SizeOfRawData and end > file_size:
                raise ValueError("a section ends past the file")
        header = file.OPTIONAL_HEADER
        if len(header.DATA_DIRECTORY) > _DOT_NET and header.DATA_DIRECTORY[_DOT_NET].Size:
            return None  # A .NET assembly is bytecode.
        machine = file.FILE_HEADER.Machine
        return Pe(
            path,
            arches=(_MACHINES.get(machine, f"machine {machine:#x}"),),
            is_program=not file.FILE_HEADER.IMAGE_FILE_DLL,
            toolset=(header.MajorLinkerVersion, header.MinorLinkerVersion),
            taken=_imports_by_dll(file),
        )


def _imports_by_dll(file: Any) -> dict[str, set[str]]:
    imports: dict[str, set[str]] = {}
    for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()):
        names = _names(symbol for symbol in entry.imports if not symbol.import_by_ordinal)
        imports.setdefault(entry.dll.decode("latin-1").lower(), set()).update(names)
    return imports


def _names(symbols: Any) -> set[str]:
    return {symbol.name.decode("latin-1") for symbol in symbols if symbol.name}


@contextlib.contextmanager
def _opened(path: Path, *directories: int) -> Iterator[Any]:
    import pefile  # It is slow to import, and most runs meet no PE file.

    pefile.MAX_IMPORT_SYMBOLS = _MAX_IMPORTS
    try:
        with mapped(path) as data:
            file = pefile.PE(data=data, fast_load=True, max_symbol_exports=_MAX_EXPORTS)
            file.parse_data_directories(directories=list(directories))
            yield file
    except (pefile.PEFormatError, AttributeError, TypeError) as error:
        raise MalformedBinaryError(path, error) from None


FORMAT = BinaryFormat((MAGIC,), read, re.compile(r".*\.pyd"))
