"""What a split has in common on systems where each import names its library.

There a stand-in passes every symbol on, so no binary is edited, and no compiler is needed.
"""

import abc
import filecmp
import fnmatch
import functools
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._facts import built_texts
from wheelyard._facts.lookups import HEADERS
from wheelyard._split.direct_uses import AnyBinary, DirectUses
from wheelyard._split.path_values import LIBRARY_ENDING
from wheelyard._split.survey import Dependency, Survey
from wheelyard._wheel.unpacked import UnpackedWheel

_LONGEST_NAME = 255
_FILE_NAME = re.compile(rb"[\w.+%{}*-]*\Z")
_PLACEHOLDER = re.compile(r"%l?\w|\{\w*\}")
_OF_EVERY_LIBRARY = re.compile(r"^lib|\.\w+$|[\W\d_]")
# Files that are named after a binary for the sake of compilers, debuggers and people.
_NOT_FOR_THE_BINARY = {
    *(".a", ".lib", ".exp", ".def", ".tbd", ".la", ".pdb", ".ilk", ".dsym"),
    *(".py", ".pyi", ".md", ".pc", ".cmake", *HEADERS),
}


class UneditedSurvey(Survey):
    """The survey of a wheel whose binaries go on linking the stand-ins."""

    @functools.cached_property
    def needs(self) -> set[Dependency]:
        """The links by name alone, since Python code may bring any folder within reach."""
        found = set()
        for user, binary in self.binaries.items():
            for name in self._linked_names(binary):
                for member, library in self.binaries.items():
                    if library is not binary and _answers_to(library, name):
                        found.add(Dependency(user, name, member))
        return found

    @abc.abstractmethod
    def _linked_names(self, binary: Binary) -> Iterable[str]:
        """Return the names of all libraries that a binary links, be it weakly or late."""


def _answers_to(library: Binary, name: str) -> bool:
    return name == library.soname or posixpath.basename(name).lower() == library.path.name.lower()


class UsesInStrings(DirectUses[AnyBinary]):
    """Finds file names in the binaries' data and instructions. Case is ignored."""

    def __init__(
        self, tree: UnpackedWheel, binaries: Mapping[str, AnyBinary], linked: Collection[str]
    ) -> None:
        super().__init__(tree, binaries, linked)
        self._names_in = functools.cache(self._read_names)
        self._constants_near = functools.cache(self._read_constants)

    @abc.abstractmethod
    def _strings(self, binary: AnyBinary) -> bytes:
        """Return a binary's data, without the tables that name what it links."""

    @abc.abstractmethod
    def _code(self, binary: AnyBinary) -> Iterator[tuple[str, bytes]]:
        """Yield a binary's instructions, with their architecture."""

    @abc.abstractmethod
    def _knows_its_path(self, binary: AnyBinary) -> bool:
        """Say whether a binary may ask the loader for its own path."""

    @abc.abstractmethod
    def _needs_the_real_file(self, user: AnyBinary) -> bool:
        """Say whether a binary that spells a library's name may need more than a stand-in."""

    def of_name(self, member: str) -> str | None:
        binary = self._binaries[member]
        if not self._knows_its_path(binary):
            return None
        if neighbour := next(self._named_after(binary), None):
            return f"it may find {neighbour.name} from its own file name"
        # LLVM asks where it is only for its caller.
        if not formats.holds_llvm(binary) and binary.path.name.lower() in self._names_in(binary):
            return "it may act on its own file name"
        return None

    def _of_binaries(self, library: AnyBinary) -> str | None:
        if library.is_program:
            return None
        for member, user in self._binaries.items():
            if user is library or not self._needs_the_real_file(user):
                continue
            if self._spells(user, library.path.name) and not _are_copies(user.path, library.path):
                return f"{member} names it, and may need the file itself"
        return None

    def _named_after(self, binary: AnyBinary) -> Iterator[Path]:
        """Yield the data that a binary may find from its own name, as ``core.cfg``."""
        name = binary.path.name.lower()
        start = name.partition(".")[0] + "."
        beside = [path for path in binary.path.parent.iterdir() if _starts(path, start)]
        for path in sorted({*beside, *(file for file in self._files if _starts(file, f"{name}."))}):
            is_data = path.is_dir() or formats.read(path) is None
            if is_data and path.suffix.lower() not in _NOT_FOR_THE_BINARY:
                yield path

    def _spells(self, user: AnyBinary, name: str) -> bool:
        """Say whether a binary has a name: whole, as a pattern, or in its instructions."""
        if any(fnmatch.fnmatchcase(name.lower(), pattern) for pattern in self._names_in(user)):
            return True
        text = name.encode(errors="surrogateescape")
        near = self._constants_near(user, text[: built_texts.START])
        return any(built_texts.covers(constants, text) for constants in near)

    def _read_constants(self, binary: AnyBinary, start: bytes) -> list[bytes]:
        near = (built_texts.constants_near(code, arch, start) for arch, code in self._code(binary))
        return [constants for found in near for constants in found]

    def _read_names(self, binary: AnyBinary) -> set[str]:
        """Return the libraries' names among its strings. ``core_%s.dll`` becomes ``core_*.dll``."""
        data = self._strings(binary).lower()
        endings = {library.path.suffix.lower() for library in self._binaries.values()}
        names = set()
        for ending in filter(LIBRARY_ENDING.fullmatch, endings):
            for stem in _stems_before(ending, data):
                names.add(_PLACEHOLDER.sub("*", stem) + ending)
        # What follows a part that code supplies, as in folder + name + "_rt.dll".
        names = {f"*{name}" if name.startswith(("_", "-")) else name for name in names}
        return {name for name in names if _OF_EVERY_LIBRARY.sub("", name)}


def _stems_before(ending: str, data: bytes) -> Iterator[str]:
    """Yield the file name before each occurrence of an ending, in ASCII and in UTF-16."""
    for encoding, width in (("ascii", 1), ("utf-16-le", 2)):
        for found in re.finditer(re.escape(ending.encode(encoding)), data):
            before = data[max(0, found.start() - width * _LONGEST_NAME) : found.start()]
            low_bytes = before[len(before) % width :: width]
            stem = _FILE_NAME.search(low_bytes)
            assert stem is not None, "it also matches an empty name"
            yield stem[0].decode()


def _starts(path: Path, start: str) -> bool:
    return path.name.lower().startswith(start)


def _are_copies(first: Path, second: Path) -> bool:
    return filecmp.cmp(first, second, shallow=False)
