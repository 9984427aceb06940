"""Finds the binaries that look for files from their real path.

An installer may link each file to a folder of its own wheel, as uv's ``--link-mode symlink`` does.
The real path of a moved binary is then in the companion's folder, which has no other file.
"""

import filecmp
import re
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._facts.lookups import HEADERS
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import own_path, spelling

_ASKS_THE_LOADER = {"dladdr", "dladdr1", "dlinfo"}
_RESOLVES_IN_C = re.compile(r"^(__)?(realpath|readlink(at)?)(_chk)?$")
_RESOLVES_OTHERWISE = re.compile(r"^canonicalize_file_name$|canonicalE|read_symlinkE|fs9real_path")
_MAPPED_FILES = b"/proc/self/maps"  # The kernel lists them by their real paths.
_FOR_STACK_TRACES = "llvm-symbolizer"  # Every program with LLVM looks for it, and does without.
_SHORTEST_BUILT = 4  # Fewer letters turn up in instructions by chance.


def is_resolved_by(library: Elf) -> bool:
    """Say whether a library may follow the symbolic links in the path that it was loaded from."""
    # LLVM itself calls dladdr, realpath and readlink, but never on a library's path.
    has_llvm = formats.holds_llvm(library)
    if not has_llvm and spelling.stores(library, _MAPPED_FILES):
        return True
    if library.imports.isdisjoint(_ASKS_THE_LOADER):
        return False
    if any(map(_RESOLVES_OTHERWISE.search, library.imports)):
        return True
    return not has_llvm and any(map(_RESOLVES_IN_C.search, library.imports))


def looked_for_by(program: Elf, files: Sequence[Path]) -> str | None:
    """Return the name of a file or folder that a program may look for from its own path.

    The kernel gives a program only its real path.
    """
    if not own_path.is_known(program):
        return None
    others = [file for file in files if not filecmp.cmp(file, program.path, shallow=False)]
    names = {file.name for file in others}
    near = {file.name for file in others if file.parent == program.path.parent}
    if formats.holds_llvm(program):
        # It has a word for every common folder, so only files count.
        names.discard(_FOR_STACK_TRACES)
        names -= _only_in_assertions(program, names)
    else:
        folders = _folders_near(program.path)
        names |= folders
        near |= folders
    if stored := spelling.path_steps(program) & names:
        return min(stored)
    # Each name takes a pass over the code, which is too slow for all of a wheel's files.
    return min((name for name in near & names if _builds(program, name)), default=None)


def _only_in_assertions(program: Elf, names: set[str]) -> set[str]:
    """Return the headers that a program spells only at the end of a path, as ``__FILE__`` does."""
    headers = {
        name for name in names & spelling.path_steps(program) if Path(name).suffix in HEADERS
    }
    return {name for name in headers if not spelling.stores(program, b"\0%b\0" % name.encode())}


def _folders_near(file: Path) -> set[str]:
    """Return the names of the folders beside a file, and of those beside the file's folder."""
    paths = [*file.parent.iterdir(), *file.parent.parent.iterdir()]
    return {path.name for path in paths if path.is_dir() and path != file.parent}


def _builds(program: Elf, name: str) -> bool:
    text = name if len(name) >= _SHORTEST_BUILT else f"/{name}"
    return spelling.builds(program, text.encode(errors="surrogateescape"))
