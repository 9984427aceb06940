"""Compiles one file with a precompiled header: ``pch_launcher.py FOLDER CLANG ARGUMENT...``

ccache runs this on a miss. So ccache hashes the plain command, and hits as often as without it.
A file only gets a header that it includes anyway, which keeps it right at any commit.
That header is read before the file's first line. So a file is compiled plainly if it defines a
macro ahead of the header that the header mentions, as in `#define WIDE` and `#include "api.h"`.

It runs by itself under the build's own Python, so it may import only the standard library.
"""

from __future__ import annotations

import functools
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

HEADERS_FILE = "headers.txt"  # In the folder. A file gets the first of these that it includes.
_SOURCES = (".cpp", ".cc", ".cxx")
_OF_LLVM = re.compile(r"/include/(llvm|mlir|clang)/")
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT")  # Each takes a value.
_LINE_MARKER = re.compile(r'# \d+ "(.*)"')
_DIRECTIVE = re.compile(r"#(define|undef) (\w+)")


def main(folder: Path, command: list[str]) -> int:
    """Return the compiler's exit code."""
    # A project may put its own ccache in front of ours, and only that one has to run this.
    os.environ["CCACHE_DISABLE"] = "1"
    os.environ.pop("CCACHE_PREFIX", None)
    if _compile_with_header(folder, command):
        return 0
    # Whatever went wrong, the plain command's result and messages are the ones that count.
    return subprocess.call(command)


def _compile_with_header(folder: Path, command: list[str]) -> bool:
    source = command[-1]
    if not (source.endswith(_SOURCES) and {"-c", "-MD", *_OUTPUT_OPTIONS} <= set(command)):
        return False
    outputs = {option: command[command.index(option) + 1] for option in _OUTPUT_OPTIONS}
    dropped = {source, "-c", "-MD", *outputs, *outputs.values()}
    compiler = [word for word in command if word not in dropped]
    # Written apart, the dependency file does not name the precompiled header, which will be gone.
    if _run([*compiler, "-M", "-MF", outputs["-MF"], "-MT", outputs["-MT"], source]).returncode:
        return False
    header = _first_included(folder, Path(outputs["-MF"]))
    precompiled = _precompiled(folder, compiler, header) if header else None
    if header is None or precompiled is None:
        return False
    if _changes_its_meaning(compiler, source, header, precompiled):
        return False
    done = _run([*compiler, "-include-pch", str(precompiled), "-c", "-o", outputs["-o"], source])
    if done.returncode:
        return False
    sys.stderr.buffer.write(done.stderr)
    return True


def _first_included(folder: Path, depfile: Path) -> str | None:
    """Return the header's path as the compiler found it."""
    paths = _dependencies(depfile)
    by_clean_path = {f"/{os.path.normpath(path)}": path for path in reversed(paths)}
    for name in (folder / HEADERS_FILE).read_text("utf-8").splitlines():
        for clean, path in by_clean_path.items():
            if clean.endswith(f"/{name}"):
                return path
    return None


def _dependencies(depfile: Path) -> list[str]:
    words = re.split(r"(?<!\\)\s+", os.fsdecode(depfile.read_bytes()))
    return [word.replace("\\ ", " ") for word in words]


def _changes_its_meaning(compiler: list[str], source: str, header: str, precompiled: Path) -> bool:
    """Say whether a source file sets a macro before a header which that header mentions."""
    own_files = set(os.fsdecode(precompiled.with_suffix(".files").read_bytes()).split("\0"))
    toolchain = f"{Path(_full_name(compiler[0])).parents[1]}{os.sep}"
    defined_for_header = set()
    changed = set()
    command = [*compiler, "-E", "-dD", source]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        for file, directive, name in _directives_before(header, child.stdout or ()):
            # The header sees its own files and <command line> either way, and the standard
            # library's headers may come in any order.
            if file in own_files or file.startswith(("<", toolchain)):
                defined_for_header.add(name)
            elif directive == "define" or name in defined_for_header:
                changed.add(name)
            else:
                changed.discard(name)
        child.kill()  # The rest of the file does not matter.
    return not changed.isdisjoint(precompiled.with_suffix(".words").read_text("ascii").split())


def _directives_before(header: str, lines: Iterable[bytes]) -> Iterator[tuple[str, str, str]]:
    """Yield the file, the word `define` or `undef`, and the macro, from `clang -E -dD`."""
    file = ""
    for line in (os.fsdecode(line) for line in lines if line.startswith(b"#")):
        if marker := _LINE_MARKER.match(line):
            file = _full_name(marker[1])
            if file == _full_name(header):
                return
        elif directive := _DIRECTIVE.match(line):
            yield file, directive[1], directive[2]


@functools.cache
def _full_name(file: str) -> str:
    """Return one spelling for a file. Names such as <built-in> are clang's, and stay."""
    return file if file.startswith("<") else os.path.abspath(file)  # noqa: PTH100 (no disk access)


def _describe(precompiled: Path, depfile: Path) -> None:
    """Note beside a precompiled header which files it was made from, and every word in them."""
    files = [name for name in _dependencies(depfile) if Path(name).is_file()]
    words = {word for name in files for word in re.findall(rb"\w+", Path(name).read_bytes())}
    precompiled.with_suffix(".files").write_bytes(os.fsencode("\0".join(map(_full_name, files))))
    precompiled.with_suffix(".words").write_bytes(b" ".join(words))


def _precompiled(folder: Path, compiler: list[str], header: str) -> Path | None:
    """Return the header as compiled with these flags, which its first user has to wait for."""
    flags = compiler
    shared = compiler
    if _OF_LLVM.search(header):
        # Each of LLVM's libraries has its own include folders and NAME_EXPORTS, which these ignore.
        flags = [word for word in compiler if not word.endswith("_EXPORTS")]
        shared = [word for word in flags if not word.startswith("-I")]
    name = hashlib.sha256(repr([Path(header).resolve(), shared]).encode()).hexdigest()[:16]
    source = folder / f"{name}.h"
    precompiled = folder / f"{name}.pch"
    with source.with_suffix(".lock").open("w") as lock:
        if sys.platform != "win32":
            os.lockf(lock.fileno(), os.F_LOCK, 0)
        if not source.exists():  # One that does not compile is tried only once.
            source.touch()
            options = ("-include", header, "-fpch-instantiate-templates", "-x", "c++-header", "-c")
            depfile = source.with_suffix(".d")
            outputs = ("-MD", "-MF", str(depfile), "-MT", "pch", "-o", str(precompiled))
            if _run([*flags, *options, *outputs, str(source)]).returncode == 0:
                _describe(precompiled, depfile)
    return precompiled if precompiled.with_suffix(".words").exists() else None


def _run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, stderr=subprocess.PIPE, check=False)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
