"""Answers "what can look names up?": which of LLVM's symbols a wheel reaches without a reference.

    lib.LLVMContextCreate, "LLVMContextCreate", @LLVMContextCreate    in Python or in IR
    LLVMContextRef LLVMContextCreate(void);     in C or C++, or anywhere beside ctypes or cffi
    extern fn LLVMContextCreate                 in a file of any other kind
    "declare ptr @LLVMContextCreate()"          IR within a binary's string
    f"LLVMInitialize{arch}Target"               beside ctypes or cffi: all names of that form
    dlsym(self, "LLVMContextCreate")            a string in a binary: a name, its start, or a format

None of the wheel's code is run, so a name that may be looked up counts as one that is.
"""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from wheelyard._binary import formats
from wheelyard._binary.malformed import mapped
from wheelyard._facts import llvm_names
from wheelyard._facts.headers import Headers

HEADERS = (".h", ".hpp", ".hh", ".hxx", ".cuh", ".inc")
_C_CODE = {*HEADERS, ".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".pxd"}
_CONFIG = (".json", ".toml", ".yaml", ".yml")
_PYTHON = (".py", ".pyi", ".pyx")
_IR = (".mlir", ".ll")
_OBJECTS = (".o", ".a")
_LLVMS_LIBRARY = re.compile(r"lib(LLVM|MLIR|mlir_)")

_MAY_JOIN_NAMES = re.compile(rb"\b(?:ctypes|cffi|getattr|hasattr)\b")
# A lookup by a name that is not written there: `getattr(lib, name)`, and beside ctypes `lib[name]`.
_COMPUTED_ATTRIBUTE = re.compile(rb"""attr\([^,\n]+,(?!\s*["']\w+["']\s*[,)])""")
_COMPUTED_ITEM = re.compile(rb"""[\w)]\[(?:[A-Za-z_]|["'][^]\n]*(?:[+%]|format|join))""")
_IN_CODE = re.compile(rb"""[.@"']([A-Za-z_]\w{3,})""")
# One pattern for each prefix: a search for a fixed start is many times faster than for a choice.
_C_NAMES = [re.compile(rb"%b\w+" % start) for start in (b"LLVM", b"mlir")]
_C_CALLS = [re.compile(rb"%b\w+(?=\s*\()" % start) for start in (b"LLVM", b"mlir")]
_C_STRINGS = [
    re.compile(rb"%b[\w%%]+(?=\0)" % start) for start in (b"LLVM", b"mlir", b"llvm_", b"_Z")
]
_IN_IR = re.compile(rb'@"?((?:LLVM|mlir|_Z)\w+)')
_INTERNAL_C = re.compile(r"(?!mlir[A-Z])[a-z]\w{4}", re.ASCII)
_LONGEST_NAME = 200
_WHOLE_STRING = re.compile(rb"[A-Za-z_][\w%]{3,}")
# Where Python, printf or a macro puts in the rest of a name.
_HOLE = r"\$?\{[^{}\n]*\}|%(?:\(\w+\))?[sd]"
# A string literal with such a start, and whether something is appended to it.
_LITERALS = [
    re.compile(rf"""({start}(?<=["']{start})(?:\w|{_HOLE})*)["'](\s*[+%]|\.join)?""".encode())
    for start in ("LLVM", "mlir")
]
_PASTED = re.compile(rb"\b((?:LLVM|mlir)\w*)\s*##")
# Any file that includes one of LLVM's C++ headers refers to one of these.
_ABI_CHECKS = ("_ZN4llvm23EnableABIBreakingChecksE", "_ZN4llvm24DisableABIBreakingChecksE")

B = TypeVar("B", bound=formats.Binary)


class Constants(Protocol):
    """A binary of any format."""

    @property
    def path(self) -> Path: ...
    @property
    def constants(self) -> bytes: ...


class Lookups:
    """What the ``files`` of a wheel may ask for. Each kind is read at first use.

    ``binaries`` are those whose strings count: the wheel's own, and libraries that they load. The
    ``holders`` have LLVM linked in, so most of their strings are LLVM's.
    """

    def __init__(
        self, files: Sequence[Path], binaries: Sequence[Constants], holders: Collection[Constants]
    ) -> None:
        self._files = files
        self._binaries = binaries
        self._holders = holders
        self.headers = Headers([path for path in files if path.suffix in HEADERS])

    def among(self, names: Collection[str]) -> set[str]:
        """Return those of ``names`` that something may look up."""
        found = self._spelled.intersection(names)
        if self._composed:
            found.update(filter(llvm_names.is_c_api, filter(self._composed.match, names)))
        return found

    def read_binaries(self) -> None:
        """Read the binaries' strings now, before those files are replaced."""
        _ = self._strings, self._within_strings

    def called_from_python(self, names: Collection[str]) -> set[str]:
        """Return those of the C ``names`` that Python code may call through ctypes or cffi."""
        if not (names and self._calls_c):
            return set()
        spelled = {name.decode() for source in self._python for name in _IN_CODE.findall(source)}
        return spelled.intersection(names)

    def may_open(self, file_name: str) -> bool:
        """Say whether Python code may open a library through ctypes or cffi."""
        return self._calls_c and self.is_in_python(file_name.partition(".")[0].removeprefix("lib"))

    def is_in_python(self, text: str) -> bool:
        return any(text.encode() in source for source in self._python)

    @functools.cached_property
    def loads_globally(self) -> bool:
        """Whether Python code offers a library's symbols to all that is loaded later."""
        return any(b"RTLD_GLOBAL" in source for source in self._python)

    @functools.cached_property
    def _spelled(self) -> set[str]:
        found: set[bytes] = set()
        for source in (*self._python, *self._read(_IR)):
            found.update(_IN_CODE.findall(source))
            found.update(_find(_C_CALLS, source))  # Python may hold C code in a string.
        found.update(_find(_C_NAMES, self._c_code))
        for data in self._read(_OBJECTS):
            found.update(_find(_C_STRINGS, data))
        # A prototype for cffi, or a source in the project's own language, may be in any file.
        for path in self._data_files():
            if self._calls_c or path.suffix not in _PYTHON:
                with mapped(path) as contents:
                    for pattern in _C_NAMES:
                        found.update(pattern.findall(contents))
        names = {name.decode() for name in found} | self._strings | self._within_strings
        if self._c_code:
            names.update(_ABI_CHECKS)
        return names

    @functools.cached_property
    def _composed(self) -> re.Pattern[str] | None:
        """Matches the names that start as one of the code's templates does."""
        templates = {template.decode() for template in _PASTED.findall(self._c_code)}
        templates |= self._native_templates
        templates.update(_templates_in(self._c_code, lambda: False))
        for source in (*self._python, *self._read(_CONFIG)) if self._calls_c else ():
            templates.update(_templates_in(source, functools.partial(self._may_join, source)))
        patterns = sorted(
            r"\w*".join(map(re.escape, re.split(_HOLE, template))) for template in templates
        )
        return re.compile("|".join(patterns)) if patterns else None

    def _may_join(self, source: bytes) -> bool:
        """Say whether a plain "LLVM" in this file may become part of a name, there or elsewhere."""
        return bool(_MAY_JOIN_NAMES.search(source)) or self._computes_names

    @functools.cached_property
    def _computes_names(self) -> bool:
        return any(
            _COMPUTED_ATTRIBUTE.search(source)
            or (_uses_c(source) and _COMPUTED_ITEM.search(source))
            for source in self._python
        )

    @functools.cached_property
    def _native_templates(self) -> set[str]:
        """The strings that a binary may complete, by ``snprintf`` or by appending to them."""
        found = set()
        for text in self._strings:
            if llvm_names.is_c_api(text) or (text.startswith(("LLVM", "mlir")) and "%" in text):
                found.add(text)
        return found

    @functools.cached_property
    def _strings(self) -> set[str]:
        found: set[bytes] = set()
        for binary in self._binaries:
            data = binary.constants
            found.update(_find(_C_STRINGS, data))  # A linker may store one as another's end.
            if binary not in self._holders:
                found.update(filter(_WHOLE_STRING.fullmatch, set(data.split(b"\0"))))
        return {text.decode() for text in found}

    @functools.cached_property
    def _within_strings(self) -> set[str]:
        """The names in code that a binary holds as text, for a JIT to compile."""
        found: set[bytes] = set()
        for binary in self._binaries:
            # The messages of LLVM's assertions name its C functions too.
            patterns = [_IN_IR] if binary in self._holders else [_IN_IR, *_C_NAMES]
            found.update(_find(patterns, binary.constants))
        return {name.decode() for name in found}

    @functools.cached_property
    def _calls_c(self) -> bool:
        return any(map(_uses_c, self._python))

    @functools.cached_property
    def _python(self) -> list[bytes]:
        return list(self._read(_PYTHON))

    @functools.cached_property
    def _c_code(self) -> bytes:
        """The headers and sources, and templates of them such as ``driver.c.in``."""
        paths = [path for path in self._files if not _C_CODE.isdisjoint(path.suffixes[-2:])]
        return b"\n".join(path.read_bytes() for path in paths)

    def _read(self, suffixes: Sequence[str]) -> Iterator[bytes]:
        return (path.read_bytes() for path in self._files if path.suffix in suffixes)

    def _data_files(self) -> Iterator[Path]:
        """Yield the files that are neither native code nor the wheel's metadata."""
        for path in self._files:
            is_metadata = any(folder.suffix == ".dist-info" for folder in path.parents[:3])
            is_native = path.suffix in _OBJECTS or formats.read(path)
            if path.stat().st_size and not (is_metadata or is_native):
                yield path


def possible_callers(libraries: Iterable[B]) -> list[B]:
    """Return the libraries from outside a wheel whose strings count: all but LLVM's own.

    Those spell the names that they define, and so does a library with an LLVM of its own.
    """
    return [
        library
        for library in libraries
        if not (_LLVMS_LIBRARY.match(library.path.name) or formats.holds_llvm(library))
    ]


def spelled_by(binary: Constants, names: Collection[str]) -> set[str]:
    """Return those of LLVM's C symbols that LLVM itself looks up, as ORC does ``llvm_orc_*``.

    They have C linkage, are no part of the C API, and end a string of the library's own.
    """
    candidates = set(filter(_INTERNAL_C.match, names))
    if not candidates:
        return set()
    starts = {name[: len("llvm_")].encode() for name in candidates}
    data = binary.constants
    found = set()
    for start in starts:
        at = data.find(start)
        while at >= 0:
            text = data[at : at + _LONGEST_NAME].partition(b"\0")[0]
            found.add(text.decode("latin-1"))
            at = data.find(start, at + 1)
    return candidates & found


def _find(patterns: Iterable[re.Pattern[bytes]], data: bytes) -> Iterator[bytes]:
    for pattern in patterns:
        yield from pattern.findall(data)


def _templates_in(source: bytes, may_join: Callable[[], bool]) -> Iterator[str]:
    """Yield the string literals that may start a name. ``may_join`` decides for a plain "LLVM"."""
    for pattern in _LITERALS:
        for text, is_joined in pattern.findall(source):
            if is_joined or len(text) > len("LLVM") or may_join():
                yield text.decode("latin-1")


def _uses_c(source: bytes) -> bool:
    return b"ctypes" in source or b"cffi" in source
