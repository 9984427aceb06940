"""How GCC, Clang, GNU ld, gold and lld spell a link, and how its output is recognised later.

A build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.
"""

from __future__ import annotations

import mmap
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._link.dialect import Dialect, Fingerprint

_LINKER = re.compile(r"(.+-)?(ld(\.\w+)?|mold)(-[\d.]+)?")

_SHT_NOBITS = 8
_DT_NEEDED = 1
_BUILD_ID_START = 16  # After the note's header and the name "GNU".
# By the file's class: where the header describes the section table, that, a row, a dynamic entry.
_LAYOUTS = {1: (32, "I10xHHH", "II8xII", "II"), 2: (40, "Q10xHHH", "II16xQQ", "QQ")}
# Stripping a file, or changing its RPATH as CMake does when it installs, touches only these.
# GNU strip also merges the build attributes, which come with the C library's start-up files.
_EDITED_LATER = re.compile(
    r"\.(dyn|symtab|strtab|shstrtab|z?debug|comment|gnu\.hash|hash|gnu\.build\.attributes)"
)

_BINARY_STARTS = (b"\x7fELF", b"!<", b"BC\xc0\xde")  # A linker takes any other input for a script.
_READS_FILES = re.compile(r"\b(INPUT|GROUP|STARTUP)\s*\(|\bINCLUDE\s")
_SCRIPT_WORD = re.compile(r'"([^"]+)"|([^\s"(),;]+)')

_THIN = b"!<thin>\n"
_HEADER_SIZE = 60  # Of an archive's member. It starts with the name, and has the size at 48.
_INDEX_WIDTHS = {b"/": 4, b"/SYM64/": 8}
_NAME_TABLE = b"//"


class GnuDialect(Dialect):
    variables = ("PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX")
    # In a container, a hard link to a file of the image would copy it.
    lasting_folders = ("/usr", "/lib", "/lib64", "/opt")

    def output(self, command: Sequence[str]) -> str | None:
        outputs = [value for _, value in _values(command, "-o", "--output")]
        return outputs[-1] if outputs else "a.out"

    def fingerprint(self, file: Path) -> Fingerprint | None:
        with file.open("rb") as stream:
            if stream.read(4) != b"\x7fELF":
                return None
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    return _fingerprint(data)
                except (struct.error, LookupError):
                    return None

    def search_folders(self, command: Sequence[str]) -> dict[int, str]:
        folders = _values(command, "-L", "--library-path")
        return {number: path for number, path in folders if not path.startswith(("=", "$SYSROOT"))}

    def searched_names(self, command: Sequence[str]) -> Iterable[str]:
        for _, name in _values(command, "-l", "--library"):
            yield from [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]

    def named_folders(self, env: Mapping[str, str]) -> list[str]:
        return list(filter(None, env.get("LIBRARY_PATH", "").split(":")))

    def script_words(self, file: Path) -> list[str]:
        """Return the words of a linker script, as in ``INPUT(libncurses.so.6 -ltinfo)``."""
        text = script_in(file)
        words = _SCRIPT_WORD.findall(text) if _READS_FILES.search(text) else []
        return [quoted or bare for quoted, bare in words]

    def files_behind(self, file: Path) -> Iterable[Path]:
        return [file.parent / name for name in _ThinArchive(file).members.values()]

    def pointing_elsewhere(self, file: Path, way: Callable[[Path], str]) -> bytes | None:
        archive = _ThinArchive(file)
        names = {at: way(file.parent / name) for at, name in archive.members.items()}
        return archive.renamed(names) if names != archive.members else None


def script_in(file: Path) -> str:
    """Return the text of an input that is a linker script, without its comments."""
    with file.open("rb") as stream:
        start = stream.read(1024)
        if start.startswith(_BINARY_STARTS) or b"\0" in start:
            return ""
        return re.sub(r"(?s)/\*.*?\*/", " ", os.fsdecode(start + stream.read()))


def is_linker(program: str) -> bool:
    return bool(_LINKER.fullmatch(Path(program).name))


def taken_apart(words: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield each word, and whether a compiler only passes it on. ``-Wl,-z,now`` is two such."""
    return ((word, is_passed_on) for _, word, is_passed_on in _numbered(words))


def _numbered(words: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
    remaining = enumerate(words)
    for number, word in remaining:
        if word == "-Xlinker":
            yield (*next(remaining, (number, "")), True)
        elif word.startswith("-Wl,"):
            yield from ((number, part, True) for part in word.split(",")[1:])
        else:
            yield number, word, False


def _values(command: Sequence[str], short: str, long: str) -> Iterator[tuple[int, str]]:
    """Yield each value of an option, with the number of its word."""
    remaining = _numbered(command)
    for number, word, _ in remaining:
        if word in (short, long):
            yield next(remaining, (number, "", False))[:2]
        elif word.startswith(f"{long}="):
            yield number, word.partition("=")[2]
        elif word.startswith(short):
            yield number, word[len(short) :]


def _fingerprint(data: mmap.mmap) -> Fingerprint:
    """Identify a binary by its build ID, with a checksum of each section that installs leave."""
    order = "<" if data[5] == 1 else ">"
    at, header, row, entry = _LAYOUTS[data[4]]
    table, row_size, count, names_row = struct.unpack_from(order + header, data, at)
    rows = [struct.unpack_from(order + row, data, table + n * row_size) for n in range(count)]

    def text(start: int) -> bytes:
        return data[start : data.find(b"\0", start)]

    spans = {
        text(rows[names_row][2] + name).decode("latin-1"): slice(offset, offset + size)
        for name, kind, offset, size in rows[1:]
        if kind != _SHT_NOBITS
    }
    checksums = {
        name: zlib.crc32(data[span])
        for name, span in spans.items()
        if not _EDITED_LATER.match(name)
    }
    if ".dynamic" in spans:
        entries = struct.iter_unpack(order + entry, data[spans[".dynamic"]])
        needed = [text(spans[".dynstr"].start + at) for tag, at in entries if tag == _DT_NEEDED]
        checksums["of needed libraries"] = zlib.crc32(b"\0".join(needed))
    build_id = data[spans.get(".note.gnu.build-id", slice(0))][_BUILD_ID_START:].hex()
    return Fingerprint(build_id or f"{checksums.get('.text', 0):08x}", checksums)


class _ThinArchive:
    """A thin archive, which holds the paths of its members and not their contents.

        !<thin>
        /       the index: each symbol, with the offset of its member's header
        //      the table of paths: "../a.o/\\n../b.o/\\n"
        /0      a header for the path at offset 0 of the table
        /8      a header for the path at offset 8

    Any other file has no members.
    """

    def __init__(self, file: Path) -> None:
        self.members: dict[int, str] = {}  # The path of each, by where its header is.
        with file.open("rb") as stream:
            self._data = _THIN + stream.read() if stream.read(len(_THIN)) == _THIN else b""
        self._index = self._table = slice(0, 0)
        self._width = 0
        at = len(_THIN)
        while header := self._data[at : at + _HEADER_SIZE]:
            name, size, start = header[:16].rstrip(), int(header[48:58]), at + _HEADER_SIZE
            if name in _INDEX_WIDTHS:
                self._index, self._width = slice(start, start + size), _INDEX_WIDTHS[name]
            elif name == _NAME_TABLE:
                self._table = slice(start, start + size + size % 2)
            else:
                path = self._table.start + int(name[1:].strip(b"/ ").partition(b":")[0])
                self.members[at] = os.fsdecode(self._data[path : self._data.index(b"/\n", path)])
                size = 0
            at = start + size + size % 2

    def renamed(self, paths: Mapping[int, str]) -> bytes:
        """Return the archive with these paths. The index points at headers, which all move."""
        table = headers = b""
        for at, path in paths.items():
            _, colon, inner = self._data[at : at + 16].strip(b"/ ").partition(b":")
            name = b"/%d%s%s" % (len(table), colon, inner)
            headers += name.ljust(16) + self._data[at + 16 : at + _HEADER_SIZE]
            table += os.fsencode(path) + b"/\n"
        table += b"\n" * (len(table) % 2)
        start = bytearray(self._data[: self._table.start])
        start[-12:-2] = (b"%d" % len(table)).ljust(10)
        growth = len(start) + len(table) - self._table.stop
        width, first = self._width, self._index.start
        for number in range(int.from_bytes(start[first : first + width], "big")):
            place = slice(first + width * (number + 1), first + width * (number + 2))
            start[place] = (int.from_bytes(start[place], "big") + growth).to_bytes(width, "big")
        return bytes(start) + table + headers
