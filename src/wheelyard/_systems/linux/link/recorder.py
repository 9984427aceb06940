"""Runs the linker for a project's build, and keeps what is needed to repeat that link.

The build's own Python runs a copy of this file, so it uses only Python 3.9's standard library.

Usage: recorder.py BUILD_FOLDER RECORDS_FOLDER LLVM_FOLDER LINKER ARGUMENT...
"""

from __future__ import annotations

import contextlib
import json
import mmap
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

RECORD = "link.json"
INPUTS = "inputs"
_ELF64_LITTLE = b"\x7fELF\x02\x01"
_SHT_NOBITS = 8
_BUILD_ID_START = 16  # After the note's header and the name "GNU".
# Stripping a file, or changing its RPATH as CMake does when it installs, touches only these.
# GNU strip also merges the build attributes, which come with the C library's start-up files.
_EDITED_LATER = re.compile(
    r"\.(dyn|symtab|strtab|shstrtab|z?debug|comment|gnu\.hash|hash|gnu\.build\.attributes)"
)


def sections_of(file: Path) -> tuple[str, dict[str, int]]:
    """Return an ELF file's build ID, and the CRC-32 of each section that installing keeps."""
    build_id = ""
    checksums = {}
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[: len(_ELF64_LITTLE)] != _ELF64_LITTLE:
            return "", {}
        table, row_size, count, names_row = struct.unpack_from("<Q10xHHH", data, 40)
        rows = [struct.unpack_from("<II16xQQ", data, table + n * row_size) for n in range(count)]
        for name_offset, kind, offset, size in rows[1:]:
            start = rows[names_row][2] + name_offset
            name = data[start : data.find(b"\0", start)].decode("latin-1")
            if name == ".note.gnu.build-id":
                build_id = data[offset + _BUILD_ID_START : offset + size].hex()
            if kind != _SHT_NOBITS and not _EDITED_LATER.match(name):
                checksums[name] = zlib.crc32(data[offset : offset + size])
    return build_id, checksums


def value_of(option: str, arguments: list[str]) -> str | None:
    """Return the last value of an option, given as `-o X` or as `--option=X`."""
    value = None
    for number, argument in enumerate(arguments):
        if argument == option:
            value = arguments[number + 1]
        elif argument.startswith(f"{option}="):
            value = argument.partition("=")[2]
    return value


def _expanded(arguments: list[str]) -> list[str]:
    """Read response files in, since compilers and Ninja delete them after the link."""
    words = []
    for argument in arguments:
        if argument.startswith("@") and Path(argument[1:]).is_file():
            words += _expanded(shlex.split(os.fsdecode(Path(argument[1:]).read_bytes())))
        else:
            words.append(argument)
    return words


def _files_read(depfile: Path) -> list[Path]:
    """lld ends its dependency file with a rule `NAME:` for each input, escaped as for Make."""
    lines = os.fsdecode(depfile.read_bytes()).splitlines()
    names = [line[:-1] for line in lines if line.endswith(":")]
    return [Path.cwd() / re.sub(r"\\([ #])", r"\1", name).replace("$$", "$") for name in names]


def _record(arguments: list[str], inputs: list[Path], build: Path, records: Path) -> None:
    build_id, checksums = sections_of(Path(value_of("-o", arguments) or "a.out"))
    if not build_id:
        return
    folder = Path(tempfile.mkdtemp(dir=records))
    stamps = {}
    # Hard links, since a backend may delete its build tree, and compilers their temporary objects.
    for path in {Path(os.path.normpath(path)) for path in inputs}:
        if path.is_relative_to(build):
            name = path.relative_to(build).as_posix()
            kept = folder / INPUTS / name
            kept.parent.mkdir(parents=True, exist_ok=True)
            os.link(path.resolve(), kept)
            stamps[name] = kept.stat().st_mtime_ns
    record = {"cwd": str(Path.cwd()), "arguments": arguments, "sections": checksums}
    (folder / RECORD).write_text(json.dumps({**record, "inputs": stamps}), "utf-8")
    shutil.rmtree(records / build_id, ignore_errors=True)
    folder.rename(records / build_id)


def main(build: str, records: str, llvm: str, linker: str, *given: str) -> int:
    arguments = _expanded(list(given))
    with tempfile.TemporaryDirectory() as scratch:
        # CMake may ask for a dependency file itself, and lld writes only one.
        theirs = value_of("--dependency-file", arguments)
        depfile = Path(theirs or Path(scratch, "inputs.d"))
        status = subprocess.call([linker, *given, f"--dependency-file={depfile}"])
        if status:
            return status
        # The link has worked. Without a record, it simply is not repeated.
        with contextlib.suppress(OSError, ValueError, struct.error):
            inputs = _files_read(depfile)
            static = [path.resolve() for path in inputs if path.suffix in (".a", ".o")]
            if any(path.is_relative_to(llvm) for path in static):
                _record(arguments, inputs, Path(build), Path(records))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
