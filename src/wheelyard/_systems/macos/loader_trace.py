"""Checks what the processes of a command really loaded, from dyld's own trace.

The test's Python is conda-forge's. Its run path reaches libraries that users' Pythons lack, and
Homebrew has more, so a wheel can work here by luck.
"""

import collections
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._config import exclusions
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._systems.macos.tags import PART_OF_MACOS

# As in `dyld[412]: <UUID> /usr/lib/libz.1.dylib`. dyld writes the two parts separately, so two
# processes can mix their lines. Such a line is lost, which can hide a fault but not invent one.
_LOADED = re.compile(r"^dyld\[(\d+)\]: <[^>]*> (/.*)$", re.MULTILINE)
# Parts of Python, which opens them by itself.
_RUNTIME_PARTS = {"lib-dynload", "ossl-modules"}


def variables(trace: Path) -> dict[str, str]:
    """Return the variables that make each process add its loads to a file."""
    return {"DYLD_PRINT_LIBRARIES": "1", "DYLD_PRINT_TO_FILE": str(trace)}


def read(trace: Path, folders: Sequence[Path]) -> list[set[Path]]:
    """Return the files that each of the test's processes loaded.

    One that loaded nothing from ``folders`` is another program, such as a compiler.
    """
    text = trace.read_text("utf-8", "replace") if trace.exists() else ""
    processes = collections.defaultdict(set)
    for process, path in _LOADED.findall(text):
        processes[process].add(Path(path))
    return [loaded for loaded in processes.values() if _has_any_in(folders, loaded)]


def _has_any_in(folders: Sequence[Path], loaded: set[Path]) -> bool:
    return any(path.is_relative_to(folder) for path in loaded for folder in folders)


def check(
    title: str,
    processes: Sequence[set[Path]],
    folder: Path,
    own_files: Collection[Path],
    excluded: Sequence[str],
) -> None:
    """Fail for each library from outside ``folder`` that neither macOS nor ``excluded`` has."""
    problems: set[str] = set()
    for loaded in processes:
        problems.update(_outsiders(loaded, folder, own_files, excluded))
    if problems:
        raise WheelyardError(
            f"{title} worked only because of libraries that neither the wheel, its dependencies nor"
            f" macOS provides:{bullets(sorted(problems))}",
            "bundle them. List one that users must have, or that is optional, in repair.exclude.",
        )


def _outsiders(
    loaded: set[Path], folder: Path, own_files: Collection[Path], excluded: Sequence[str]
) -> Iterator[str]:
    """Describe each outside library: one of the wheel's binaries needs it, or it was opened."""
    # A JIT may have deleted what it loaded.
    files = [path for path in loaded if not _is_system(str(path)) and path.is_file()]
    binaries = list(filter(None, map(formats.read, files)))
    inside = [binary for binary in binaries if binary.path.is_relative_to(folder)]
    names_inside = {name for binary in inside for name in _names(binary)}
    for library in binaries:
        if library in inside or library.is_program:
            continue
        names = _names(library)
        if any(exclusions.excludes(excluded, name) for name in (str(library.path), *names)):
            continue
        users = [binary for binary in binaries if names & _needs(binary)]
        if not users and _RUNTIME_PARTS.isdisjoint(library.path.parts):
            yield f"{library.path} was opened at run time"
        # Python may have its own copy of a library that the wheel or a dependency also brings.
        if names.isdisjoint(names_inside):
            for user in users:
                if user.path in own_files:
                    yield f"{user.path.name} needs {library.path.name}, and got {library.path}"


def _is_system(path: str) -> bool:
    return path.startswith(PART_OF_MACOS)


def _names(library: Binary) -> set[str]:
    """Return both names: libz.1.3.dylib as in the trace, and libz.1.dylib as users link it."""
    return {library.path.name, posixpath.basename(library.soname)} - {""}


def _needs(binary: Binary) -> set[str]:
    return {posixpath.basename(name) for name in binary.needed if not _is_system(name)}
