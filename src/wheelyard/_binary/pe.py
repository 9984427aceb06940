"""Reads what Windows' loader reads from a PE file, with pefile."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from wheelyard._binary.malformed import MalformedBinaryError, mapped, starts_with

MAGIC = b"MZ"
_MACHINES = {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}
_EXPORTS, _IMPORTS, _DOT_NET = 0, 1, 14


@dataclass(frozen=True, eq=False)
class Pe:
    """A program or a DLL. ``taken`` maps each DLL that it needs to the symbols that it takes."""

    system: ClassVar[str] = "windows"
    soname: ClassVar[str] = ""  # The loader knows a DLL by its file's name alone.
    build_id: ClassVar[str] = ""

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
        return {name for names in self.taken.values() for name in names}

    @functools.cached_property
    def exports(self) -> set[str]:
        with _opened(self.path, _EXPORTS) as file:
            table = getattr(file, "DIRECTORY_ENTRY_EXPORT", None)
            return _names(table.symbols) if table else set()

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""
        with _opened(self.path) as file:
            found = (one for one in file.sections if one.Name.rstrip(b"\0") == name.encode())
            return b"".join(one.get_data() for one in found)


def read(path: Path) -> Pe | None:
    """Read a PE file with native code. Any other file gives ``None``."""
    if not starts_with(path, MAGIC):
        return None
    with mapped(path) as data:
        at = int.from_bytes(data[60:64], "little")
        if data[at : at + 4] != b"PE\0\0":
            return None
    with _opened(path, _IMPORTS) as file:
        header, size = file.OPTIONAL_HEADER, path.stat().st_size
        if any(
            one.SizeOfRawData and one.PointerToRawData + one.SizeOfRawData > size
            for one in file.sections
        ):
            raise ValueError("a section ends past the file")
        if any(entry.Size for entry in header.DATA_DIRECTORY[_DOT_NET:][:1]):
            return None
        taken: dict[str, set[str]] = {}
        for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()):
            names = _names(one for one in entry.imports if not one.import_by_ordinal)
            taken.setdefault(entry.dll.decode("latin-1").lower(), set()).update(names)
        machine = file.FILE_HEADER.Machine
        return Pe(
            path,
            (_MACHINES.get(machine, f"machine {machine:#x}"),),
            not file.FILE_HEADER.IMAGE_FILE_DLL,
            (header.MajorLinkerVersion, header.MinorLinkerVersion),
            taken,
        )


def _names(symbols: Any) -> set[str]:
    return {one.name.decode("latin-1") for one in symbols if one.name}


@contextlib.contextmanager
def _opened(path: Path, *directories: int) -> Iterator[Any]:
    import pefile  # It is slow to import, and most runs meet no PE file.

    pefile.MAX_IMPORT_SYMBOLS = 1 << 18  # By default it stops short of what compilers have.
    try:
        with mapped(path) as data:
            file = pefile.PE(data=data, fast_load=True, max_symbol_exports=1 << 17)
            file.parse_data_directories(directories=list(directories))
            yield file
    except (pefile.PEFormatError, AttributeError, TypeError) as error:
        raise MalformedBinaryError(path, error) from None
