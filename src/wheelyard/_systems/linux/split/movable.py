"""Says which binaries of a Linux wheel cannot move to a companion, and why."""

import collections
import functools

from wheelyard._split.survey import Dependency, Movable, Survey
from wheelyard._systems.linux.binary import strip
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.split.direct_uses import LinuxUses
from wheelyard._systems.platforms import Platform


class LinuxSurvey(Survey):
    @functools.cached_property
    def binaries(self) -> dict[str, Elf]:
        found = [binary for binary in self.tree.binaries() if isinstance(binary, Elf)]
        return {self.tree.member(binary.path): binary for binary in found}

    def symbols_size(self, movable: Movable) -> int:
        binary = self.binaries[movable.members[0]]
        sizes = {section.name: section.size for section in binary.sections}
        rows_for_each = 2 if binary.versions else 1  # A symbol with a version has a decoy too.
        return rows_for_each * sizes.get(".dynsym", 0) + sizes.get(".dynstr", 0)

    def _reason_of_system(self, member: str) -> str | None:
        binary = self.binaries[member]
        if self._platform is None or binary.arch != self._platform.arch:
            return "only binaries for glibc on x86_64 and aarch64 are moved"
        if not self._platform.can_compile_here:
            return "the compiler that makes its stand-in runs only on Linux"
        if strip.trailing_data(binary.path):
            return "it has data at its end, which it may look for by its own name"
        if binary.is_program:
            return self._reason_of_program(member, binary, self._platform)
        return self._reason_of_library(member, binary)

    @functools.cached_property
    def _direct_uses(self) -> LinuxUses:
        return LinuxUses(self.tree, self.binaries, self.linked)

    def _reason_of_program(self, member: str, binary: Elf, platform: Platform) -> str | None:
        if member in self.linked or binary.soname or ".so" in binary.path.suffixes:
            return "it is both a program and a library"
        if platform.is_emulated:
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
        for need in sorted(self.needs, key=lambda need: (need.user, need.name)):
            if rival := self._rival(member, need):
                return f"{need.user} may load either it or {rival} as {need.name}"
        return None

    def _rival(self, member: str, need: Dependency) -> str | None:
        """Return another file that can meet a need, if this one can too.

        The loader takes one that is loaded already and has that soname, before it searches at all.
        A package may choose a variant that way, and a link to a new name would overrule it.
        """
        candidates = self._answering_to[need.name] | {need.library}
        if member not in candidates:
            return None
        return min(candidates.difference(self.names_of(member)), default=None)

    @functools.cached_property
    def _answering_to(self) -> dict[str, set[str]]:
        """The members with each soname or file name."""
        members = collections.defaultdict(set)
        for member, binary in self.binaries.items():
            members[binary.soname].add(member)
            members[binary.path.name].add(member)
        return members
