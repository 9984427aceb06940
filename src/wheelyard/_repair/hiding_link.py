"""The part of a second link that Linux and macOS share: which exports may be hidden.

On those systems a library exports all that it links, unless it is told otherwise.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import mapped
from wheelyard._facts import llvm_names, sdk
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._facts.lookups import Lookups, possible_callers
from wheelyard._link.records import Record
from wheelyard._repair.request import matcher
from wheelyard._repair.second_link import SecondLink


class Exporting(Binary, Protocol):
    """A binary with Itanium's C++ names."""

    @property
    def weak_exports(self) -> set[str]: ...
    @property
    def constants(self) -> bytes: ...


E = TypeVar("E", bound=Exporting)


class HidingLink(SecondLink[E]):
    """A second link that hides each name which nothing can reach."""

    @property
    def is_sdk(self) -> bool:
        return self.verdict.is_sdk

    @property
    def own(self) -> Sequence[E]:
        """The project's binaries, as opposed to a shared LLVM that it ships."""
        return self.binaries

    @functools.cached_property
    def holders(self) -> list[E]:
        return list(filter(formats.holds_llvm, self.own))

    @functools.cached_property
    def lookups(self) -> Lookups:
        callers = [*self.own, *possible_callers(self.loaded_from_outside)]
        return Lookups(self.wheel.files(), callers, self.holders)

    @functools.cached_property
    def names(self) -> LlvmNames:
        names = LlvmNames(self.lookups.headers)
        names.add(self.own, self.holders, self.llvm_folders)
        if not self.has_install:
            names.guessed |= self._from_unknown_archives() - names.llvms
        return names

    def _from_unknown_archives(self) -> set[str]:
        """Return the exports that are spelled as LLVM's, where no recorded archive could tell."""
        names: set[str] = set()
        for binary in self.holders:
            # An aggregate library takes MLIR's C API as loose objects.
            is_recorded = binary in self.records
            may_be_llvms = llvm_names.is_c_api if is_recorded else llvm_names.namespace_by_spelling
            names.update(filter(may_be_llvms, binary.exports))
        return names

    @functools.cached_property
    def verdict(self) -> sdk.SdkVerdict:
        called = {}
        for binary in self.own:
            record = self.records.get(binary)
            # LLVM calls its loaders too, so the finished library cannot tell who brought one in.
            if record and not binary.is_program and sdk.loader_among(binary.exports):
                called[binary.path] = _loader_called_by(_own_objects(record))
        setting = self.request.settings.sdk
        return sdk.decide(
            setting, self.wheel.files(), self.own, called=called, lookups=self.lookups
        )

    def looked_up(self, binary: E) -> set[str]:
        """Return the exports that something may reach without linking them."""
        if self.verdict.is_open:
            return binary.exports
        listed = filter(matcher(self.request.settings.keep), binary.exports)
        return self.lookups.among(binary.exports).union(listed, self.names.unsure)


def _own_objects(record: Record) -> list[Path]:
    """Return the object files and archives that the project itself gave to a link."""
    own = set(record.inputs) - set(record.llvm_inputs)
    return sorted(path for path in own if path.suffix in (".o", ".a") and path.is_file())


def _loader_called_by(objects: Sequence[Path]) -> str:
    """Return the plain name of a loader of plugins that one of these files refers to."""
    for path in objects:
        with mapped(path) as data:
            for start, plain in sdk.LOADERS.items():
                if data.find(start.encode()) >= 0:
                    return plain
    return ""
