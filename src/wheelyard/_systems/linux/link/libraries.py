"""Chooses which of its libraries a binary still has to load after a second link.

With --as-needed, a linker leaves out a library that only dropped code called. That saves bundling
libxml2 for LLVM's sake. But a library may also be there for its constructors, for a binary that
does not link it itself, or for a JIT that looks its functions up by name.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath

from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf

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
    own = {member.soname or member.path.name for member in members}
    optional = set(filter(_MAY_BE_DROPPED.fullmatch, binary.needed))
    strings = set(binary.constants.split(b"\0"))
    for library in outside:
        if library.soname in optional:
            names = {name for name in library.exports if len(name) >= _SHORTEST_NAME}
            if looked_up(names) or not strings.isdisjoint(map(str.encode, names)):
                optional.remove(library.soname)
    optional.update(filter(loader.LLVM_LIBRARY.fullmatch, binary.needed))
    return [name for name in binary.needed if name in own or name not in optional]


def keeping(sonames: Collection[str], arguments: Sequence[str]) -> list[str]:
    """Return the words that link these libraries again, whether or not any code calls them."""
    stems = {name.partition(".so")[0] for name in sonames}
    words = [word for word in arguments if _stem_of(word) in stems]
    return ["--push-state", "--no-as-needed", *dict.fromkeys(words), "--pop-state"] if words else []


def _stem_of(word: str) -> str:
    """Return `libz` for `-lz`, `-l:libz.so.1` and `/usr/lib/libz.so`."""
    if re.match(r"-l[^:]", word):
        return f"lib{word.removeprefix('-l')}"
    path = word.removeprefix("-l:")
    stem, is_shared, _ = PurePosixPath(path).name.partition(".so")
    return stem if is_shared and not path.startswith("-") else ""
