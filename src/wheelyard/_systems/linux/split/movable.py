"""Says which binaries of a Linux wheel cannot move to a companion, and why."""

import functools

from wheelyard._split.survey import Movable, Survey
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
        sections = self.binaries[movable.members[0]].sections
        return sum(section.size for section in sections if section.name in (".dynsym", ".dynstr"))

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
            rivals = [o for o in self.needs if (o.user, o.name) == (need.user, need.name)]
            if len(rivals) > 1:
                return f"{need.user} may load another file as {need.name}"
        return None
