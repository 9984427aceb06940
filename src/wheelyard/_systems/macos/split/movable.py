"""Says which binaries of a macOS wheel cannot move to a companion, and why."""

import functools
import re
from collections.abc import Iterator

from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import mapped
from wheelyard._facts import llvm_names
from wheelyard._split.direct_uses import can_only_load, replaces_operator_new
from wheelyard._split.survey import Movable
from wheelyard._split.unedited import UneditedSurvey, UsesInStrings
from wheelyard._systems.macos import code_signature
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.edit import writing
from wheelyard._systems.macos.macho import MachO, Slice

_ARCHES = ("arm64", "x86_64")
_ASKS_DYLD = re.compile(r"^(dladdr|_dyld_get_image_name)$|getMainExecutable")


class MacSurvey(UneditedSurvey):
    @functools.cached_property
    def binaries(self) -> dict[str, MachO]:
        found = [binary for binary in self.tree.binaries() if isinstance(binary, MachO)]
        return {self.tree.member(binary.path): binary for binary in found}

    def symbols_size(self, movable: Movable) -> int:
        return 0  # Linkers follow the re-export.

    def _linked_names(self, binary: Binary) -> list[str]:
        assert isinstance(binary, MachO)
        return [library.name for part in binary.slices for library in part.libraries]

    @functools.cached_property
    def _direct_uses(self) -> "_MacUses":
        return _MacUses(self.tree, self.binaries, self.linked)

    def _reason_of_system(self, member: str) -> str | None:
        binary = self.binaries[member]
        if not all(part.kind == mh.MH_DYLIB and part.name for part in binary.slices):
            return "only a dylib can be re-exported, and no program or bundle"
        if not all(part.for_macos and part.arch in _ARCHES for part in binary.slices):
            return "only dylibs for macOS on arm64 and x86_64 are moved"
        if ".framework/" in member:
            return "a framework's signature covers the files in its folder"
        if writing.would_lose_payload(binary):
            return "it has data at its end, which it may look for by its own name"
        if any(_has_signer(binary, part) for part in binary.slices):
            return "a program that trusts its signer would refuse the stand-in"
        return None


def _has_signer(binary: MachO, part: Slice) -> bool:
    with mapped(binary.path) as data:
        return part.signature is not None and code_signature.has_signer(data, part.signature)


class _MacUses(UsesInStrings[MachO]):
    def of_name(self, member: str) -> str | None:
        library = self._binaries[member]
        if name := _replaced_by(library):
            return f"it takes the place of {name}, as a library to preload does"
        # RTLD_LOCAL hides only the file that is opened, and none that this re-exports.
        is_merged = any(part.flags & mh.MH_WEAK_DEFINES for part in library.slices)
        is_opened = member not in self._linked
        if is_merged and is_opened and any(map(llvm_names.has_llvm_type, library.exports)):
            return "behind a stand-in, dyld would merge its weak symbols with another LLVM's"
        return super().of_name(member)

    def _strings(self, binary: MachO) -> bytes:
        return binary.strings()

    def _code(self, binary: MachO) -> Iterator[tuple[str, bytes]]:
        for part in binary.slices:
            for code in binary.contents(part, "__text"):
                yield part.arch, code

    def _knows_its_path(self, binary: MachO) -> bool:
        return any(map(_ASKS_DYLD.search, binary.imports))

    def _needs_the_real_file(self, user: MachO) -> bool:
        return not can_only_load(user)


def _replaced_by(library: MachO) -> str | None:
    """Say what a library replaces. dyld takes that only from the very file that is preloaded."""
    if any(section.name == "__interpose" for part in library.slices for section in part.sections):
        return "functions of other libraries"
    if "malloc" in library.exports:
        return "malloc"
    if replaces_operator_new(library.exports):
        return "operator new"
    return None
