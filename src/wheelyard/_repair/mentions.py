"""Finds the names that a wheel seems to look up at run time, with ctypes, dlsym or dlopen."""

import re
from collections.abc import Sequence

from wheelyard._binary.elf import Elf
from wheelyard._binary.loader import WHOLE_LLVM
from wheelyard._wheel.unpacked import UnpackedWheel

_TEXT_FILES = (".py", ".mlir", ".ll")
_IN_TEXT = re.compile(rb"""[.@"']([A-Za-z_]\w{3,})""")
_LOADER_CALL = re.compile(r"^dl(v?sym|open)$|DynamicLibrary")
_C_STRING = re.compile(rb"[A-Za-z_./][\w.+/-]{3,}")


class Mentions:
    """Names in the wheel's Python code, and whole strings in its own binaries."""

    def __init__(self, tree: UnpackedWheel, binaries: Sequence[Elf]) -> None:
        self._code = b"\n".join(p.read_bytes() for p in tree.files() if p.suffix in _TEXT_FILES)
        # Only a binary that calls the loader can look a name up. LLVM's own strings do not count.
        callers = (
            binary
            for binary in binaries
            if not WHOLE_LLVM.fullmatch(binary.soname)
            and any(not one.defined and _LOADER_CALL.search(one.name) for one in binary.symbols)
        )
        strings = {text for binary in callers for text in binary.section(".rodata").split(b"\0")}
        whole = filter(_C_STRING.fullmatch, strings)
        self._strings = {text.decode().rpartition("/")[2] for text in whole}
        self.symbols = {name.decode() for name in set(_IN_TEXT.findall(self._code))} | self._strings

    def names_exactly(self, library: Elf) -> bool:
        """Say whether the library's whole file name is spelled out."""
        name = library.path.name
        return name in self._strings or bool(re.search(rb"%b[\"']" % _escaped(name), self._code))

    def may_name(self, library: Elf) -> bool:
        """Say whether its name may be spelled out, or be put together from its stem."""
        stem = _escaped(library.path.name.partition(".")[0].removeprefix("lib"))
        pattern = rb"lib%b\b|[\"']%b(\.so|[\"'])" % (stem, stem)
        return self.names_exactly(library) or bool(re.search(pattern, self._code))


def _escaped(name: str) -> bytes:
    return re.escape(name.encode(errors="surrogateescape"))
