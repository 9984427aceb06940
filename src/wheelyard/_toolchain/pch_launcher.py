"""Compiles one file with a precompiled header: ``pch_launcher.py FOLDER CLANG ARGUMENT...``

ccache runs this on a miss. So ccache hashes the plain command, and hits as often as without it.
A file only gets a header that it includes anyway, which keeps it right at any commit.

It runs by itself under the build's own Python, so it may import only the standard library.
"""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

HEADERS_FILE = "headers.txt"  # In the folder. A file gets the first of these that it includes.
_SOURCES = (".cpp", ".cc", ".cxx")
_OF_LLVM = re.compile(r"/include/(llvm|mlir|clang)/")
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT")  # Each takes a value.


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
    if precompiled is None:
        return False
    done = _run([*compiler, "-include-pch", str(precompiled), "-c", "-o", outputs["-o"], source])
    if done.returncode:
        return False
    sys.stderr.buffer.write(done.stderr)
    return True


def _first_included(folder: Path, depfile: Path) -> str | None:
    """Return the header's path as the compiler found it."""
    words = re.split(r"(?<!\\)\s+", os.fsdecode(depfile.read_bytes()))
    paths: list[str] = [word.replace("\\ ", " ") for word in words]
    by_clean_path = {f"/{os.path.normpath(path)}": path for path in reversed(paths)}
    for name in (folder / HEADERS_FILE).read_text("utf-8").splitlines():
        for clean, path in by_clean_path.items():
            if clean.endswith(f"/{name}"):
                return path
    return None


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
            _run([*flags, *options, "-o", str(precompiled), str(source)])
    return precompiled if precompiled.exists() else None


def _run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, stderr=subprocess.PIPE, check=False)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
