"""Finds the names that a wheel looks up at run time, or offers to code that is compiled later."""

import functools
import re
from collections.abc import Iterable, Sequence

from wheelyard._binary.elf import Elf
from wheelyard._binary.loader import WHOLE_LLVM
from wheelyard._wheel.unpacked import UnpackedWheel

HEADERS = (".h", ".hpp", ".hh", ".hxx", ".cuh", ".inc")
_CODE = (".py", ".mlir", ".ll")
_BUILD_FILES = (".cmake", ".pc", ".json", ".toml", ".cfg", ".sh")
_OBJECTS = (".o", ".a")
_IN_CODE = re.compile(rb"""[.@"']([A-Za-z_]\w{3,})""")
_IN_OBJECT = re.compile(rb"\0((?:_Z|LLVM|mlir)\w+)(?=\0)")
_WORD = re.compile(rb"[A-Za-z_]\w+")
_LOADER_CALL = re.compile(r"^dl(v?sym|m?open)$|DynamicLibrary")
_LIBRARY_NAME_END = re.compile(rb"\.so(?:\.\w+)*(?=\0)")
_LAST_WORD = re.compile(rb"[\w.+-]*\Z")
_LONGEST_FILE_NAME = 255
_C_STRING = re.compile(rb"[A-Za-z_./%$][\w.+/%$-]{3,}")
# The fixed start of a file name that code completes: "libnet_%s.so", f"libnet_{kind}.so".
_TEMPLATE = re.compile(r"(?:^|[\"'/])(lib[\w+-]{2,}?)(?:[%{*]|(?<=[_-])(?:$|[\"']))", re.MULTILINE)


class Mentions:
    """Names in the wheel's code, headers and binaries. Each kind is read at first use."""

    def __init__(self, tree: UnpackedWheel, binaries: Sequence[Elf]) -> None:
        self._files = tree.files()
        self._binaries = binaries
        self.by_bundled: dict[Elf, set[str]] = {}  # What each bundled library may open.

    def add_bundled(self, libraries: Iterable[Elf]) -> None:
        """Also count the names that these libraries may give to ``dlopen``."""
        for library in libraries:
            if "dlopen" in library.imports and (names := library_names(library)):
                self.by_bundled[library] = names
                self.opened_libraries |= names

    @functools.cached_property
    def symbols(self) -> set[str]:
        """What ctypes, ``dlsym``, JIT code or a shipped object file may ask for."""
        found = set(_IN_CODE.findall(self._code))
        for path in self._files:
            if path.suffix in _OBJECTS:
                found.update(_IN_OBJECT.findall(path.read_bytes()))
        return {name.decode() for name in found} | self._strings

    @functools.cached_property
    def opened_libraries(self) -> set[str]:
        """The file names that the wheel's binaries may give to ``dlopen``."""
        names = {text for text in self._strings if text.endswith(".so") or ".so." in text}
        # One binary may hold the name, and another make the call.
        if any("dlopen" in binary.imports for binary in self._binaries):
            names.update(*map(library_names, self._binaries))
        return names

    @functools.cached_property
    def declared(self) -> set[str]:
        """The identifiers in the wheel's headers."""
        return {word.decode() for word in set(_WORD.findall(self._read(HEADERS)))}

    @functools.cached_property
    def is_linked_against(self) -> bool:
        """Say whether the wheel ships what others need to build against its libraries."""
        return any(path.suffix in (*HEADERS, *_OBJECTS, ".cmake", ".pc") for path in self._files)

    def names_exactly(self, name: str) -> bool:
        """Say whether a library's whole file name is spelled out."""
        if name in self._strings or name in self.opened_libraries:
            return True
        return bool(re.search(rb"%b[\"']" % _escaped(name), self._code_and_build_files))

    def preloads(self, name: str) -> bool:
        """Say whether Python code may load a library before anything needs it."""
        return b"ctypes" in self._code and bool(re.search(rb"%b[\"']" % _escaped(name), self._code))

    def may_name(self, name: str) -> bool:
        """Say whether a library's name is spelled out, or may be put together from its parts."""
        stem = _escaped(name.partition(".")[0].removeprefix("lib"))
        pattern = rb"lib%b\b|[\"']%b(\.so|[\"'])" % (stem, stem)
        return (
            self.names_exactly(name)
            or name.startswith(self._templates)
            or bool(re.search(pattern, self._code))
        )

    def _read(self, suffixes: Sequence[str]) -> bytes:
        return b"\n".join(path.read_bytes() for path in self._files if path.suffix in suffixes)

    @functools.cached_property
    def _code(self) -> bytes:
        return self._read(_CODE)

    @functools.cached_property
    def _code_and_build_files(self) -> bytes:
        return self._code + self._read(_BUILD_FILES)

    @functools.cached_property
    def _templates(self) -> tuple[str, ...]:
        lines = [text for text in self._strings if text.startswith("lib")]
        lines += [text.decode() for text in re.findall(rb"[\"'/]lib[\w+-]+[%{*\"']", self._code)]
        return tuple(_TEMPLATE.findall("\n".join(lines)))

    @functools.cached_property
    def _strings(self) -> set[str]:
        """Whole strings in binaries that call the loader. LLVM's own libraries do not count."""
        found: set[bytes] = set()
        for binary in self._binaries:
            calls_loader = any(_LOADER_CALL.search(symbol.name) for symbol in binary.undefined)
            if calls_loader and not WHOLE_LLVM.fullmatch(binary.soname):
                found.update(binary.section(".rodata").split(b"\0"))
        return {text.decode().rpartition("/")[2] for text in filter(_C_STRING.fullmatch, found)}


def library_names(binary: Elf) -> set[str]:
    """Return the library names that end a string. A linker may store one as a message's end."""
    if WHOLE_LLVM.fullmatch(binary.soname):
        return set()
    data = binary.section(".rodata") + binary.section(".data")
    names = set()
    for end in _LIBRARY_NAME_END.finditer(data):
        start = max(0, end.start() - _LONGEST_FILE_NAME)
        if word := _LAST_WORD.search(data, start, end.end()):
            names.add(word[0].decode())
    # Tools such as llvm-config only print LLVM's names, which must not stay for that.
    return {name for name in names if not name.startswith(("libLLVM", "libMLIR", "."))}


def _escaped(name: str) -> bytes:
    return re.escape(name.encode(errors="surrogateescape"))
