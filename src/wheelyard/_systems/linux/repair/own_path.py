"""Finds what depends on a binary's own name, place or bytes."""

import filecmp
import re
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import spelling

_ASKS_THE_LOADER = re.compile(r"^(dladdr1?|dlinfo)$|getMainExecutable|_current_exe")
_ASKS_THE_KERNEL = re.compile(rb"/proc/(self|%\w+)/(exe|maps)")
# Files that are named after a binary for the sake of compilers, debuggers and people.
_NOT_FOR_THE_BINARY = (".a", ".la", ".debug", ".dwp", ".h", ".pyi", ".md", ".pc", ".cmake")


def is_known(binary: Elf) -> bool:
    """Say whether a binary asks which file it is."""
    return (
        any(map(_ASKS_THE_LOADER.search, binary.imports))
        or bool(_ASKS_THE_KERNEL.search(spelling.data_of(binary)))
        or spelling.builds(binary, b"/proc/self/exe")
    )


def is_app_image(binary: Elf) -> bool:
    """Say whether a program is an AppImage.

    That finds its contents from the end of its section table, which an edit moves.
    """
    with binary.path.open("rb") as stream:
        return stream.read(16)[8:].startswith(b"AI\x02")


def neighbour_by_name(binary: Elf, files: Sequence[Path]) -> Path | None:
    """Return a file or folder that a binary may find from its own name, as ``tool.cfg``."""
    name = binary.path.name
    stem = name.partition(".")[0]
    candidates = [path for path in binary.path.parent.iterdir() if path.name.startswith(stem)]
    candidates += [file for file in files if file.name.startswith(f"{name}.")]
    for path in sorted(set(candidates) - {binary.path}):
        if _follows_from_name(path, binary) and is_known(binary):
            return path
    return None


def _follows_from_name(path: Path, binary: Elf) -> bool:
    if path.suffix in _NOT_FOR_THE_BINARY:
        return False
    if path.is_file() and filecmp.cmp(path, binary.path, shallow=False):
        return False  # A symbolic link became this copy.
    name = binary.path.name
    ending = path.name.removeprefix(name if path.name.startswith(name) else name.partition(".")[0])
    is_data = path.is_dir() or formats.read(path) is None
    if is_data and ending.startswith(".") and path.suffix != ".py":
        return True
    # Such as tool-real, which has to be spelled out: most are simply members of one family.
    text = ending.encode(errors="surrogateescape")
    is_stored = re.search(rb"(?:\0|%s)" + re.escape(text) + rb"\0", spelling.data_of(binary))
    return len(text) > 3 and bool(is_stored or spelling.builds(binary, text))
