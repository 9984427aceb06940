"""Chooses which of its libraries a binary still has to load after a second link.

With --as-needed, a linker leaves out a library that only dropped code called. That saves bundling
libxml2 for LLVM's sake. But a library may also be there for its constructors, for a binary that
does not link it itself, or for a JIT that looks its functions up by name.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath

from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.link import processes

# What LLVM's dropped code may have been alone in using. zlib is not listed, since every system has
# it and so it costs nothing.
_MAY_BE_DROPPED = re.compile(
    r"lib(m|dl|rt|pthread|util|atomic|gcc_s|stdc\+\+|c\+\+(abi)?|unwind|zstd|lzma|iconv|icu\w+"
    r"|xml2|ffi|edit|tinfow?|ncursesw?|z3|curl|pfm)\.so.*|ld(64|-[\w-]+)\.so.*"
)
_SHORTEST_NAME = 5  # LLVM's tables have words such as `raw` and `PC`, which libtinfo exports.


def staying(
    binary: Elf,
    members: Sequence[Elf],
    outside: Sequence[Elf],
    looked_up: Callable[[Collection[str]], set[str]],
) -> list[str]:
    """Return the needed libraries that may not go. ``members`` are the wheel's binaries."""
    own = set(map(processes.name_of, members))
    known = [*members, *outside]
    optional = set(filter(_MAY_BE_DROPPED.fullmatch, binary.needed))
    borrowed = _borrowed_through(binary, known)
    bundled = [library for library in outside if library.soname in optional]
    strings = set(binary.constants.split(b"\0")) if bundled else set()
    for library in bundled:
        names = {name for name in library.exports if len(name) >= _SHORTEST_NAME}
        is_spelled = looked_up(names) or not strings.isdisjoint(map(str.encode, names))
        if is_spelled or not borrowed.isdisjoint(library.exports):
            optional.discard(library.soname)
    if borrowed.difference(*(each.exports for each in known)):  # Those are the system's.
        optional &= {library.soname for library in outside}
    optional.update(filter(loader.LLVM_LIBRARY.fullmatch, binary.needed))
    return [name for name in binary.needed if name in own or name not in optional]


def _borrowed_through(binary: Elf, known: Sequence[Elf]) -> set[str]:
    """Return what a binary's users import, and none of the libraries that they name has."""
    borrowed: set[str] = set()
    for user in known:
        if processes.name_of(binary) in processes.linked_by(user, known):
            # A name with a version comes from a library that the user links itself.
            names = {symbol.name for symbol in user.references if not symbol.library}
            linked = [each.exports for each in known if processes.name_of(each) in user.needed]
            borrowed |= names.difference(*linked)
    return {name for name in borrowed if not name.startswith(("Py", "_Py"))}


def words_for(
    sonames: Collection[str], arguments: Sequence[str], inputs: Collection[Path]
) -> dict[str, str]:
    """Return the word that links each of these libraries: the command's own, if it has one."""
    by_stem = {_stem_of(word): word for word in reversed(arguments)}
    # A file may have another name than its soname, as `libfoo.so` has for `libfoo-1.2.so.0`.
    shared = filter(None, (elf.read(path) for path in inputs if _is_shared(path)))
    file_names = {library.soname: library.path.name for library in shared}
    return {
        name: by_stem.get(file_names.get(name, name).partition(".so")[0], f"-l:{name}")
        for name in sonames
    }


def _stem_of(word: str) -> str:
    """Return `libz` for `-lz`, `-l:libz.so.1` and `/usr/lib/libz.so`."""
    if re.match(r"-l[^:]", word):
        return f"lib{word.removeprefix('-l')}"
    path = word.removeprefix("-l:")
    stem, is_shared, _ = PurePosixPath(path).name.partition(".so")
    return stem if is_shared and not path.startswith("-") else ""


def _is_shared(path: Path) -> bool:
    return ".so" in path.suffixes and path.is_file()
