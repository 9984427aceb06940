"""Finds the files of one Linux wheel that can move to a companion, and says why others cannot."""

import collections
import functools
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import deflate

from wheelyard._binary.formats import Binary
from wheelyard._core import files
from wheelyard._facts import closure
from wheelyard._repair.request import matcher
from wheelyard._systems.linux.binary import strip
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.split.direct_uses import DirectUses
from wheelyard._systems.platforms import Platform
from wheelyard._wheel import archive, packing, split_names
from wheelyard._wheel.unpacked import UnpackedWheel

SMALLEST = 100_000  # Unpacked bytes. The file that takes its place would save next to nothing.
_ZIP_HEADERS = 76  # A member's two headers, which each hold its name too.


@dataclass(frozen=True)
class Movable:
    """A binary, under each name that it has in one folder. Wheels hold symlinks as copies."""

    members: tuple[str, ...]
    sha256: str

    def new_name(self, companion: str) -> str:
        """Return its file name in a companion, which no whole wheel or other companion has."""
        stem = Path(self.members[0]).name.partition(".")[0]
        return split_names.moved_name(stem, [companion, self.sha256, *self.members])


@dataclass(frozen=True)
class Need:
    """One binary of the wheel asks the loader for another, by that name."""

    user: str
    name: str
    library: str


class Survey:
    """One unpacked wheel. Without a ``platform``, wheelyard has no compiler for it."""

    def __init__(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> None:
        self.file = file
        self.tree = tree
        self._platform = platform
        self._is_kept = matcher(keep)

    @functools.cached_property
    def binaries(self) -> dict[str, Elf]:
        found = [binary for binary in self.tree.binaries() if isinstance(binary, Elf)]
        return {self.tree.member(binary.path): binary for binary in found}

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
    def needs(self) -> set[Need]:
        paths: dict[Binary, str] = {
            binary: self.tree.install_path(binary.path) for binary in self.binaries.values()
        }
        found = set()
        for loaded in closure.Resolver(paths).closures(list(paths)):
            for link in loaded.links:
                user = self.tree.member(link.binary.path)
                found.add(Need(user, link.name, self.tree.member(link.library.path)))
        return found

    @functools.cached_property
    def movable(self) -> list[Movable]:
        sizes = {member: binary.path.stat().st_size for member, binary in self.binaries.items()}
        return self._movable_among(member for member, size in sizes.items() if size >= SMALLEST)

    def programs_needing(self, libraries: Collection[str]) -> list[Movable]:
        """Return the programs of any size that load one of these libraries, and can move."""
        programs = [member for member, binary in self.binaries.items() if binary.is_program]
        return self._movable_among(
            member
            for member in programs
            if not set(self.libraries_of(member)).isdisjoint(libraries)
        )

    def libraries_of(self, member: str) -> list[str]:
        """Return all of the wheel's libraries that a binary needs, directly or not."""
        found = [member]
        for user in found:  # The list grows as it is read.
            found += sorted({need.library for need in self.needs if need.user == user} - {*found})
        return found[1:]

    def _movable_among(self, members: Iterable[str]) -> list[Movable]:
        copies = collections.defaultdict(list)
        for member in members:
            binary = self.binaries[member]
            if not self.reason_to_stay(member):
                copies[binary.path.parent, files.sha256(binary.path)].append(member)
        return [Movable(tuple(members), sha256) for (_, sha256), members in copies.items()]

    def binary(self, movable: Movable) -> Elf:
        return self.binaries[movable.members[0]]

    def uses_python(self, movable: Movable) -> bool:
        binary = self.binary(movable)
        return binary.is_module or any(name.startswith(("Py", "_Py")) for name in binary.imports)

    def reason_to_stay(self, member: str) -> str | None:
        """Say why nothing could stand in for a file at its old path."""
        binary = self.binaries.get(member)
        if self._is_kept(member):
            return "it is to be kept"
        if binary is None:
            return "only a shared library or a program can lead on to a file of another name"
        if self._platform is None or binary.arch != self._platform.arch:
            return "only binaries for glibc on x86_64 and aarch64 are moved"
        if not self._platform.can_build_here:
            return "the compiler that makes its stand-in runs only on Linux"
        if strip.trailing_data(binary.path):
            return "it has data at its end, which it may look for by its own name"
        if binary.is_program:
            reason = self._reason_of_program(member, binary, self._platform)
        else:
            reason = self._reason_of_library(member, binary)
        return reason or self._used_by_path.get(member) or self._direct_uses.of_name(member)

    @functools.cached_property
    def _direct_uses(self) -> DirectUses:
        return DirectUses(self.tree, self.binaries, {need.library for need in self.needs})

    @functools.cached_property
    def _used_by_path(self) -> dict[str, str]:
        """Say why each such binary stays. It must not be edited, so its libraries stay too."""
        reasons = {}
        for member in self.binaries:
            if reason := self._direct_uses.of_path(member):
                reasons[member] = reason
        for user, reason in list(reasons.items()):
            for library in self.libraries_of(user):
                reasons.setdefault(library, f"{user} needs it, and {reason}")
        return reasons

    def _reason_of_program(self, member: str, binary: Elf, platform: Platform) -> str | None:
        is_linked = any(need.library == member for need in self.needs)
        if is_linked or binary.soname or ".so" in binary.path.suffixes:
            return "it is both a program and a library"
        if platform.is_foreign:
            return "under QEMU, no test could start it through a launcher"
        return None

    def _reason_of_library(self, member: str, binary: Elf) -> str | None:
        if not binary.dynamic:
            return "it is no library that the loader could open"
        if binary.filtees:
            return "it is a filter"
        for need in sorted(self.needs, key=lambda need: need.user):
            if need.library != member:
                continue
            user = self.binaries[need.user]
            if need.name in user.filtees:
                return f"it is a filtee of {need.user}"
            if strip.trailing_data(user.path):
                return f"{need.user} links it, and has data at its end that an edit would move"
            rivals = [o for o in self.needs if (o.user, o.name) == (need.user, need.name)]
            if len(rivals) > 1:
                return f"{need.user} may load another file as {need.name}"
        return None
