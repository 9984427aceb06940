"""Where dyld looks for a library."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from wheelyard._facts.loader_rules import Loader, SearchEntry, normalized, without_dots
from wheelyard._systems.macos.tags import PART_OF_MACOS

if TYPE_CHECKING:
    from wheelyard._binary.formats import Binary
    from wheelyard._facts.code import Code
    from wheelyard._facts.loader_rules import Paths
    from wheelyard._systems.macos.macho import MachO, Slice

RPATH = "@rpath/"
LOADER_PATH = "@loader_path"
_VARIABLE = re.compile(r"@(loader|executable)_path(?=/|$)")
# What a run path such as /usr/lib finds on every Mac. No folder can be listed to learn that,
# since these exist only in dyld's shared cache.
_IN_SHARED_CACHE = re.compile(
    r"/System/.*|/usr/lib/swift/libswift\w+\.dylib|/usr/lib/lib(System(\.B)?|objc(\.A)?"
    r"|c\+\+(\.1|abi)?|z(\.1)?|bz2(\.1\.0)?|lzma(\.5)?|compression|iconv(\.2)?|charset(\.1)?"
    r"|xml2(\.2)?|xslt(\.1)?|expat(\.1)?|sqlite3|curl(\.4)?|edit(\.3)?|ncurses(\.5\.4)?|ffi"
    r"|resolv(\.9)?|icucore(\.A)?|xar(\.1)?|archive(\.2)?)\.dylib"
)


class Dyld(Loader):
    """Loads the code for ``arch``. Without one, a file needs what any of its slices does."""

    # The second kind is a framework's.
    libpython = re.compile(r"libpython3[\d.]*[tdm]?(-[0-9a-f]{8})?\.dylib|Python[3T]?")
    is_depth_first = True

    def __init__(self, arch: str = "") -> None:
        self._arch = arch

    def on(self, arch: str) -> Dyld:
        return Dyld(arch)

    def search(
        self, binary: Binary, start: Binary, inherited: list[SearchEntry], paths: Paths
    ) -> tuple[list[SearchEntry], list[SearchEntry]]:
        """A file's own run paths come first, then those of the files that loaded it."""
        own = [
            SearchEntry(binary, text, _expanded(text, binary, start, paths))
            for part in self._slices(binary)
            for text in part.rpaths
        ]
        return [*own, *inherited], [*own, *inherited]

    def fixed_path(self, name: str, binary: Binary, start: Binary, paths: Paths) -> str | None:
        return None if name.startswith(RPATH) else _expanded(name, binary, start, paths)

    def in_folder(self, folder: str, name: str, cpu_folders: Sequence[str]) -> list[str]:
        return [f"{folder}/{name.removeprefix(RPATH)}"]

    def needs(self, binary: Binary) -> tuple[str, ...]:
        names = (library.name for part in self._slices(binary) for library in part.libraries)
        return tuple(dict.fromkeys(names))

    def may_be_absent(self, binary: Binary, name: str) -> bool:
        return all(name not in part.needed for part in self._slices(binary))

    def answers_to(self, library: Binary, asked: str) -> list[str]:
        """Return the install names. ``@loader_path/libx.dylib`` is none: it differs by user."""
        names = (part.name for part in self._slices(library))
        return [name for name in names if not is_relative(name)]

    def is_systems(self, path: str) -> bool:
        return path.startswith("/usr/lib/") and bool(_IN_SHARED_CACHE.fullmatch(path))

    def is_portable(self, entry: str) -> bool:
        return is_relative(entry) or f"{entry}/".startswith(PART_OF_MACOS)

    def asked_of_system(self, name: str, tried: Sequence[str]) -> list[str]:
        """The system's libraries are known by their paths, to which a run path may lead."""
        return [name, *filter(_IN_SHARED_CACHE.fullmatch, tried)]

    def is_preloaded(self, library: str, code: Code) -> bool:
        name = posixpath.basename(library)
        return not is_relative(library) and super().is_preloaded(name, code)

    def _slices(self, binary: Binary) -> list[Slice]:
        return [part for part in cast("MachO", binary).slices if self._arch in ("", part.arch)]


LOADER = Dyld()


def is_relative(text: str) -> bool:
    """Say whether a name or a run path starts from a binary's own folder."""
    return bool(_VARIABLE.match(text))


def is_searched(name: str) -> bool:
    """Say whether the run paths are tried for a name. Since macOS 12 they are for a bare one."""
    return name.startswith(RPATH) or not name.startswith(("/", "@"))


def _expanded(text: str, binary: Binary, start: Binary, paths: Paths) -> str:
    if variable := _VARIABLE.match(text):
        if variable[0] == LOADER_PATH:
            text = posixpath.dirname(paths[binary]) + text[variable.end() :]
        elif start.is_program:
            text = posixpath.dirname(paths[start]) + text[variable.end() :]
        else:  # The program is Python, which is nowhere near.
            return text
    return normalized(without_dots(text))
