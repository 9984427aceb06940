"""Finds the files of one wheel that can move to a companion, and says why others cannot."""

import abc
import collections
import functools
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import deflate

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._facts import closure
from wheelyard._repair.request import matcher
from wheelyard._split import aliases
from wheelyard._split.direct_uses import DirectUses
from wheelyard._systems import protocol
from wheelyard._systems.platforms import Platform
from wheelyard._wheel import archive, packing, sharing, split_names
from wheelyard._wheel.unpacked import UnpackedWheel

SMALLEST = 100_000  # Unpacked bytes. The file that takes its place would save next to nothing.
_ZIP_HEADERS = 76  # A member's two headers, which each hold its name too.


@dataclass(frozen=True)
class Movable:
    """A binary, under each name that it has in one folder. Wheels hold symlinks as copies."""

    members: tuple[str, ...]
    sha256: str  # As ``StandIns.digest`` gives it.

    def new_name(self, companion: str) -> str:
        """Return its file name in a companion, which no whole wheel or other companion has."""
        stem = Path(self.members[0]).name.partition(".")[0]
        return split_names.moved_name(stem, [companion, self.sha256, *self.members])


@dataclass(frozen=True)
class Dependency:
    """One binary of the wheel asks the loader for another, by that name."""

    user: str
    name: str
    library: str


class Survey(abc.ABC):
    """One unpacked wheel. Without a ``platform``, wheelyard has no compiler for it."""

    _has_symlinks = True  # Then equal files in one folder may be the names of one file.

    def __init__(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> None:
        self.file = file
        self.tree = tree
        self._platform = platform
        self._is_kept = matcher(keep)
        self._digest = functools.cache(self._read_digest)

    @property
    @abc.abstractmethod
    def binaries(self) -> Mapping[str, Binary]:
        """The binaries of its system's format, by their names in the wheel."""

    @functools.cached_property
    def packed_sizes(self) -> Mapping[str, int]:
        """About what each member will take in a wheel."""
        sizes = {}
        with archive.opened(self.file) as zipped:
            for member in zipped.infolist():
                size = member.compress_size
                if member.compress_type == zipfile.ZIP_STORED and size >= SMALLEST:
                    size = len(deflate.deflate_compress(zipped.read(member), packing.LEVELS[0]))
                sizes[member.filename] = size + _ZIP_HEADERS + 2 * len(member.filename)
        return sizes

    @functools.cached_property
    def needs(self) -> set[Dependency]:
        paths: dict[Binary, str] = {
            binary: self.tree.install_path(binary.path) for binary in self.binaries.values()
        }
        found = set()
        for loaded in closure.Resolver(paths).closures(list(paths)):
            for link in loaded.links:
                user = self.tree.member(link.binary.path)
                found.add(Dependency(user, link.name, self.tree.member(link.library.path)))
        return found

    @functools.cached_property
    def linked(self) -> set[str]:
        """The members that another binary of the wheel needs."""
        return {need.library for need in self.needs}

    @functools.cached_property
    def movable(self) -> list[Movable]:
        sizes = {member: binary.path.stat().st_size for member, binary in self.binaries.items()}
        return self._movable_among(member for member, size in sizes.items() if size >= SMALLEST)

    def programs_needing(self, libraries: Collection[str]) -> list[Movable]:
        """Return the programs of any size that load one of these libraries, and can move."""
        programs = [member for member, binary in self.binaries.items() if binary.is_program]
        users = [member for member in programs if set(self.libraries_of(member)) & set(libraries)]
        return self._movable_among(users)

    def libraries_of(self, member: str) -> list[str]:
        """Return all of the wheel's libraries that a binary needs, directly or not."""
        found = [member]
        for user in found:  # The list grows as it is read.
            needed = {need.library for need in self.needs if need.user == user}
            found += sorted(needed.difference(found))
        return found[1:]

    def _movable_among(self, members: Iterable[str]) -> list[Movable]:
        """Return the files that can move, each with the names of its copies in its folder."""
        found = []
        for names in dict.fromkeys(map(self.names_of, members)):
            if free := tuple(name for name in names if not self.reason_to_stay(name)):
                found.append(Movable(free, self._digest(free[0])))
        return found

    def names_of(self, member: str) -> tuple[str, ...]:
        """Return a binary's member, with those that were symbolic links to the same file."""
        return self._names.get(member, (member,))

    @functools.cached_property
    def _names(self) -> dict[str, tuple[str, ...]]:
        copies = collections.defaultdict(list)
        for member, binary in self.binaries.items():
            if self._may_be_a_link(binary):
                copies[binary.path.parent, self._digest(member)].append(member)
        return {member: tuple(names) for names in copies.values() for member in names}

    def _read_digest(self, member: str) -> str:
        binary = self.binaries[member]
        return protocol.named(binary.system).stand_ins.digest(binary)

    def _may_be_a_link(self, binary: Binary) -> bool:
        if not self._has_symlinks:
            return False
        # Equal programs can always be one file, since each run has its own variables.
        return binary.is_program or aliases.is_alias(binary.path.name, binary.soname)

    def binary(self, movable: Movable) -> Binary:
        return self.binaries[movable.members[0]]

    def packed_size(self, movable: Movable) -> int:
        """Return about what one copy of a file takes in a wheel."""
        return self.packed_sizes[movable.members[0]]

    def is_large(self, movable: Movable) -> bool:
        """Say whether a file is worth sharing."""
        return self.binary(movable).path.stat().st_size >= sharing.LARGE

    def uses_python(self, movable: Movable) -> bool:
        return formats.uses_python(self.binary(movable))

    def reason_to_stay(self, member: str) -> str | None:
        """Say why no stand-in could serve at a file's path."""
        if reason := self._own_reason(member):
            return reason
        if not self.binaries[member].is_program:
            # If it stayed under one name and moved under another, it would be loaded twice.
            for name in self.names_of(member):
                if reason := self._own_reason(name):
                    return f"it is also named {name}, and {reason}"
        return None

    def _own_reason(self, member: str) -> str | None:
        if self._is_kept(member):
            return "it is to be kept"
        if member not in self.binaries:
            return "only a shared library or a program can lead on to a file of another name"
        return (
            self._reason_of_system(member)
            or self._used_by_path.get(member)
            or self._direct_uses.of_name(member)
        )

    @functools.cached_property
    def _used_by_path(self) -> dict[str, str]:
        """The reason to stay of each binary that code uses by its path.

        A copy of such a binary needs its real libraries too, so those stay as well.
        """
        reasons = {}
        for member in self.binaries:
            if reason := self._direct_uses.of_path(member):
                reasons[member] = reason
        for user, reason in list(reasons.items()):
            for library in self.libraries_of(user):
                reasons.setdefault(library, f"{user} needs it, and {reason}")
        return reasons

    @property
    @abc.abstractmethod
    def _direct_uses(self) -> DirectUses[Any]:
        """The system's search for code that needs a binary itself."""

    @abc.abstractmethod
    def _reason_of_system(self, member: str) -> str | None:
        """Say why the system has no stand-in for one of ``binaries``."""

    @abc.abstractmethod
    def symbols_size(self, movable: Movable) -> int:
        """Return the unpacked bytes of the symbols that a file's stand-in has to list."""
