"""Runs GCC's LTO once for equal objects: ``lto_launcher.py RESULTS BUILD LTO_WRAPPER OBJECT...``

In a link with ``-flto``, GCC's lto-wrapper compiles the objects' bytecode into new objects, and
prints their names. ccache does not cover that compile, so each Python's build would repeat it.
Its inputs are the objects on its command line, and the options in its environment. Libraries are
not among them: the linker reads those afterwards, and always runs.

It runs by itself under the build's own Python, so it may import only the standard library.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# With any other option the optimiser runs, since it may read a profile or write a report.
_PLAIN_OPTION = re.compile(
    r"-[DILOUm].*|-W[^,]+|-w|-g(\d|gdb\d?|dwarf-?\d?)?|-std=.*|-s|-pipe|-pthread|-pedantic"
    r"|-(no-)?pie|-rdynamic|-(shared|static)(-lib.*)?|--sysroot=.*"
    r"|-f(no-.*|lto(=.*|-partition=.*)?|use-ld=.*|linker-output=.*|fat-lto-objects|pic|PIC|pie|PIE"
    r"|visibility.*|(function|data)-sections|stack-(clash-)?protect.*|cf-protection.*|exceptions"
    r"|wrapv|openmp|(debug|file|macro)-prefix-map=.*|diagnostics-color.*)"
)
_TAKE_A_VALUE = ("-o", "-dumpdir", "-D", "-I", "-L", "-U", "-isystem", "-u", "-z")
_OPTIONS = "COLLECT_GCC_OPTIONS"
# These choose the programs that it runs, and what those put into an object.
_VARIABLES = ("COLLECT_GCC", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH")


def main(results: Path, build: str, command: list[str]) -> int:
    key = _key(build, command)
    if key and (results / key).is_dir():
        print(*_restore(results / key), sep="\n")
        return 0
    # Make's jobserver is on open descriptors.
    done = subprocess.run(command, stdout=subprocess.PIPE, close_fds=False)
    if key and done.returncode == 0:
        _keep([Path(os.fsdecode(line)) for line in done.stdout.splitlines()], results / key)
    sys.stdout.buffer.write(done.stdout)
    return done.returncode


def _key(build: str, command: list[str]) -> str | None:
    """Digest all that the optimiser reads, or return ``None`` if that is not known."""
    options = shlex.split(os.environ[_OPTIONS])
    if not _are_plain(options) or os.environ.get("COLLECT_AS_OPTIONS"):
        return None
    wrapper, *objects = command
    if objects[0].startswith("@"):
        objects = shlex.split(os.fsdecode(Path(objects[0][1:]).read_bytes()))
    # Each Python's build has a folder of its own.
    words = [word.replace(build, "") for word in (str(Path.cwd()), *options, *objects)]
    contents = [hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in objects]
    variables = [os.environ.get(name) for name in _VARIABLES]
    return hashlib.sha256(json.dumps([wrapper, words, contents, variables]).encode()).hexdigest()


def _are_plain(options: list[str]) -> bool:
    """Say whether no option has the optimiser read or write another file."""
    remaining = iter(options)
    program_folders = 0
    for option in remaining:
        if option in _TAKE_A_VALUE:
            next(remaining, None)
        elif option == "-B":
            next(remaining, None)
            program_folders += 1
        elif not _PLAIN_OPTION.fullmatch(option):
            return False
    return program_folders == 1  # The locked compiler's. Another may hold an assembler.


def _keep(made: list[Path], result: Path) -> None:
    """Copy the new objects in order, all or none, since links run side by side."""
    result.parent.mkdir(exist_ok=True)
    partial = Path(tempfile.mkdtemp(dir=result.parent))
    for number, file in enumerate(made):
        shutil.copyfile(file, partial / f"{number:06}{''.join(file.suffixes)}")
    with contextlib.suppress(OSError):  # An equal link was quicker.
        partial.rename(result)


def _restore(result: Path) -> list[str]:
    """Return copies, which GCC deletes. They are named as its own: ``ccXXXXXX.ltrans0.o``."""
    copies = []
    for file in sorted(result.iterdir()):
        descriptor, copy = tempfile.mkstemp("".join(file.suffixes), "cc")
        os.close(descriptor)
        copies.append(shutil.copyfile(file, copy))
    return copies


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
