"""What the dynamic loader reads from an ELF file."""

import functools
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from wheelyard._binary.formats import BinaryFormat
from wheelyard._binary.malformed import MalformedBinaryError, starts_with
from wheelyard._systems.linux.binary import elf_h
from wheelyard._systems.linux.binary.elf_reader import ElfSection as ElfSection
from wheelyard._systems.linux.binary.elf_reader import Reader, opened
from wheelyard._systems.linux.binary.elf_reader import Segment as Segment
from wheelyard._systems.linux.binary.elf_reader import Symbol as Symbol

MAGIC = b"\x7fELF"
DATA = (elf_h.STT_OBJECT, elf_h.STT_TLS)  # The kinds of symbol that are variables.
# Each binary has its own of these, and some linkers export them.
LINKER_SYMBOLS = {"_init", "_fini", "_end", "_edata", "__bss_start"}


_ISA_NEEDED = struct.pack("<II", 0xC0008002, 4)  # GNU_PROPERTY_X86_ISA_1_NEEDED and its size.
_ISA_LEVEL_BITS = 0xF  # One for each level, from the baseline up to x86-64-v4.
_BUILD_ID_START = 16  # After the note's header and the name "GNU".
_MACHINES = {
    3: "i686",
    8: "mips",
    20: "ppc",
    21: "ppc64le",
    22: "s390x",
    40: "armv7l",
    43: "sparc64",
    62: "x86_64",
    183: "aarch64",
    243: "riscv64",
    258: "loongarch64",
}
# Other architectures that share one of those numbers.
_32_BIT = {"x86_64": "x32", "s390x": "s390", "riscv64": "riscv32", "loongarch64": "loongarch32"}
_BIG_ENDIAN = {"ppc64le": "ppc64", "aarch64": "aarch64_be", "armv7l": "armeb"}
_MUSL = re.compile(r"(libc\.|ld-)musl-[\w-]+\.so\.1|libc\.so")
_GLIBC = re.compile(r"libc\.so\.6|ld-linux[\w-]*\.so\.\d|ld64\.so\.\d")
_MODULE_INIT = re.compile(r"PyInit_|PyModExport_")
_MUSL_MODULE = re.compile(r"-linux-musl\w*\.so$")


@dataclass(frozen=True, eq=False)
class Elf:
    """An executable or a shared library."""

    system: ClassVar[str] = "linux"

    path: Path
    arch: str
    is_program: bool = False
    soname: str = ""
    needed: tuple[str, ...] = ()
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()
    version_needs: dict[str, set[str]] = field(default_factory=dict)
    segments: tuple[Segment, ...] = ()
    interpreter: str = ""
    versions: frozenset[str] = frozenset()  # The symbol versions that it defines.
    filtees: tuple[str, ...] = ()  # Libraries whose definitions win over its own.
    auxiliaries: tuple[str, ...] = ()  # Those of them that may be absent.
    dynamic: Mapping[int, int] = field(default_factory=dict)  # Each dynamic tag's last value.
    entry: int = 0

    @property
    def arches(self) -> tuple[str, ...]:
        return (self.arch,)

    @property
    def search_path(self) -> tuple[str, ...]:
        """Its RUNPATH, or else its RPATH. The loader ignores an RPATH beside a RUNPATH."""
        return self.runpath or self.rpath

    @functools.cached_property
    def libc(self) -> str:
        """``glibc`` or ``musl``. It is empty where nothing shows, as in a static program."""
        names = [*self.needed, self.interpreter.rpartition("/")[2]]
        if any(map(_GLIBC.fullmatch, names)):
            return "glibc"
        if any(map(_MUSL.fullmatch, names)) or _MUSL_MODULE.search(self.path.name):
            return "musl"
        return ""

    @functools.cached_property
    def undefined(self) -> list[Symbol]:
        """The symbols that it looks for elsewhere."""
        with opened(self.path) as reader:
            return reader.symbols(only_undefined=True)

    @functools.cached_property
    def references(self) -> list[Symbol]:
        """The symbols that have to be found elsewhere. Weak ones need not be."""
        return [symbol for symbol in self.undefined if not symbol.weak]

    @property
    def imports(self) -> set[str]:
        return {symbol.name for symbol in self.references}

    @property
    def isa_level(self) -> int:
        """The x86-64 level that its notes ask for, from 1 to 4, or else 0."""
        _, _, rest = self.section(".note.gnu.property").partition(_ISA_NEEDED)
        if not rest or self.arch != "x86_64":
            return 0
        return (rest[0] & _ISA_LEVEL_BITS).bit_length()

    @functools.cached_property
    def symbols(self) -> list[Symbol]:
        """The global dynamic symbols, read at first use."""
        with opened(self.path) as reader:
            return reader.symbols()

    @functools.cached_property
    def variables(self) -> list[Symbol]:
        """The data that it defines, which is a small part of ``symbols``."""
        with opened(self.path) as reader:
            return [symbol for symbol in reader.symbols(kinds=DATA) if symbol.defined]

    @functools.cached_property
    def definitions(self) -> dict[str, str]:
        """Each defined symbol's version. This is much faster than ``symbols``."""
        with opened(self.path) as reader:
            return reader.definitions()

    @functools.cached_property
    def exports(self) -> set[str]:
        return set(self.definitions)

    @functools.cached_property
    def weak_exports(self) -> set[str]:
        """The exports that other binaries may define too: inline code, templates, their data."""
        with opened(self.path) as reader:
            return reader.weak_definitions()

    @property
    def constants(self) -> bytes:
        """Its read-only data, which has its string literals."""
        return self.section(".rodata")

    @functools.cached_property
    def is_module(self) -> bool:
        """Say whether Python can import it."""
        return any(map(_MODULE_INIT.match, self.definitions))

    @functools.cached_property
    def sections(self) -> list[ElfSection]:
        with opened(self.path) as reader:
            return reader.sections()

    def section(self, name: str) -> bytes:
        """Return a section's contents. One that is not there is empty."""
        for section in self.sections:
            if section.name == name:
                with self.path.open("rb") as stream:
                    stream.seek(section.offset)
                    return stream.read(section.size)
        return b""

    def is_constant(self, symbol: Symbol) -> bool:
        """Say whether one of its definitions lies in memory that is never written."""
        return symbol.kind == elf_h.STT_OBJECT and any(
            0 <= symbol.address - segment.address < segment.size
            for segment in self.segments
            if segment.kind == elf_h.PT_LOAD and not segment.flags & elf_h.PF_W
        )

    def empty_pointers(self) -> set[str]:
        """Return its exported variables of a pointer's size that have no value in the file."""
        with opened(self.path) as reader:
            variables = reader.variables_of_size(8 if reader.is_64_bit else 4)
        loaded = [segment for segment in self.segments if segment.kind == elf_h.PT_LOAD]
        return {
            name
            for name, address in variables.items()
            if not any(0 <= address - segment.address < segment.size for segment in loaded)
        }

    @property
    def build_id(self) -> str:
        return self.section(".note.gnu.build-id")[_BUILD_ID_START:].hex()

    @property
    def debug_file(self) -> str:
        """Where debuggers look for its symbols, below their folder. Empty without a build ID."""
        build_id = self.build_id
        return f".build-id/{build_id[:2]}/{build_id[2:]}.debug" if build_id else ""


def require(path: Path) -> Elf:
    """Read a file that has to be a loadable ELF file."""
    binary = read(path)
    if binary is None:
        raise MalformedBinaryError(path, "it is no executable or shared library")
    return binary


def read(path: Path) -> Elf | None:
    """Read a loadable ELF file. Any other file, an object file or GPU code too, gives ``None``."""
    if not starts_with(path, MAGIC):
        return None
    with opened(path) as reader:
        header = reader.header
        if header.kind not in (elf_h.ET_EXEC, elf_h.ET_DYN) or header.machine not in _MACHINES:
            return None
        if reader.is_debug_file:
            return None
        version_needs: dict[str, set[str]] = {}
        for version, library in reader.versions().values():
            version_needs.setdefault(library, set()).add(version)
        # The versions that it defines itself come with no library.
        defined_versions = frozenset(version_needs.pop("", ()))
        is_pie = reader.tags.get(elf_h.DT_FLAGS_1, 0) & elf_h.DF_1_PIE
        return Elf(
            path,
            _arch(reader),
            is_program=bool(reader.interpreter or is_pie or header.kind == elf_h.ET_EXEC),
            soname="".join(reader.texts(elf_h.DT_SONAME)[:1]),
            needed=tuple(reader.texts(elf_h.DT_NEEDED)),
            rpath=_entries(reader.texts(elf_h.DT_RPATH)),
            runpath=_entries(reader.texts(elf_h.DT_RUNPATH)),
            version_needs=version_needs,
            versions=defined_versions,
            segments=tuple(reader.segments),
            interpreter=reader.interpreter,
            filtees=tuple(reader.texts(elf_h.DT_FILTER, elf_h.DT_AUXILIARY)),
            auxiliaries=tuple(reader.texts(elf_h.DT_AUXILIARY)),
            dynamic=reader.tags,
            entry=header.entry,
        )


def _entries(search_paths: list[str]) -> tuple[str, ...]:
    return tuple(":".join(search_paths).split(":")) if search_paths else ()


def _arch(reader: Reader) -> str:
    arch = _MACHINES[reader.header.machine]
    if not reader.is_64_bit:
        arch = _32_BIT.get(arch, arch)
    if reader.order == ">":
        arch = _BIG_ENDIAN.get(arch, arch)
    if arch == "armv7l" and not reader.header.flags & elf_h.EF_ARM_ABI_FLOAT_HARD:
        return "armel"
    return arch


def _sections_of(path: Path) -> list[ElfSection]:
    binary = read(path)
    return binary.sections if binary else []


FORMAT = BinaryFormat(
    magics=(MAGIC,),
    read=read,
    module_file=re.compile(r".*\.(abi3t?|cpython-3[\w-]+)\.so"),
    sections=_sections_of,
    debug_sections=(".debug_", ".zdebug_", ".symtab", ".strtab"),
)
