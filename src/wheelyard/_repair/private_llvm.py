"""Finds the LLVM in a wheel, replaces its shared libraries, and picks the symbols to rename."""

import concurrent.futures
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from wheelyard._binary import elf, formats, loader, policy, static_archive
from wheelyard._binary.elf import Elf
from wheelyard._binary.policy import Policy
from wheelyard._repair import isolate, llvm_names, relink, tidy
from wheelyard._repair.dependencies import DependencyGraph, MachineResolver, are_twins
from wheelyard._repair.mentions import Mentions
from wheelyard._repair.relink import CannotRelinkError, Relinked, Relinker
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._repair.tools import Tools
from wheelyard._util import console
from wheelyard._wheel.unpacked import UnpackedWheel

LLVM_LIBRARY = re.compile(r"lib(LLVM|MLIR)[\w-]*\.so[.\w]*")


@dataclass
class PrivateLlvm:
    """The steps of a repair that concern LLVM. ``external`` are libraries that stay out."""

    job: RepairContext
    tree: UnpackedWheel
    request: Request
    tools: Tools
    resolver: MachineResolver
    mentions: Mentions
    policy: Policy
    external: Sequence[Elf]

    def __post_init__(self) -> None:
        self.static = list(filter(formats.holds_llvm, self.resolver.own))
        self.shared: list[Elf] = []
        self.relinked = Relinked()
        self.is_sdk = False
        self._mark = isolate.mark_of(self.tree)
        self._keep = matcher(self.request.settings.keep)
        self._runtime_names: set[str] | None = None
        self._selected: set[str] = set()

    @property
    def is_present(self) -> bool:
        return bool(self.static or self.shared)

    def prepare(self, raw: DependencyGraph) -> None:
        """Tell the resolver what takes the place of LLVM's shared libraries, and of copies."""
        self.shared = _shared_in(raw)
        if not self.is_present:
            console.detail("the wheel holds no LLVM, so this is a plain repair")
            return
        self.is_sdk = self._is_sdk(raw)
        if not self.is_sdk:
            self._drop_copies()
        graph = self.resolver.graph() if self.resolver.replacements else raw
        self.static = [binary for binary in self.static if binary in graph.binaries]
        if self.static:
            largest = max(self.static, key=lambda binary: binary.path.stat().st_size)
            more = f" and {len(self.static) - 1} more" if len(self.static) > 1 else ""
            console.detail(f"LLVM or MLIR is static in {largest.path.name}{more}")
        self.shared = _shared_in(graph)
        shrink = self.job.settings.shrink
        if (shrink.targets or shrink.icf) and self.request.tag is None and not self.shared:
            console.warn("--targets and --icf do nothing here: they apply to a shared LLVM")
        if not self.shared:
            self._selected = self._select(graph)
            return
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            selecting = pool.submit(self._select_while_linking, graph)
            try:
                self.relinked = self._relink(graph)
            finally:
                self.tools.is_waiting.set()
            self.resolver.replacements.update(self.relinked.libraries.items())
            self._selected = selecting.result()

    def _select_while_linking(self, graph: DependencyGraph) -> set[str]:
        """Any earlier, this would hold the interpreter's lock and keep the linker from starting."""
        self.tools.is_waiting.wait()
        return self._select(graph)

    def rebuild_own_copies(self, raw: DependencyGraph) -> set[str]:
        """Link an SDK's own libLLVM anew, in place, if it is too new. Return the sonames."""
        copies = [binary for binary in self.static if loader.WHOLE_LLVM.fullmatch(binary.soname)]
        if not (self._are_too_new(copies, raw) and self._is_sdk(raw, quietly=True)):
            return set()
        # Of the copies that symbolic links turned into, others load the one named by its soname.
        ranked = sorted(copies, key=lambda copy: copy.path.name == copy.soname)
        chosen = {copy.soname: copy for copy in ranked}
        try:
            rebuilt = self._relinker(raw, list(chosen.values())).whole()
            if rebuilt.aliases or rebuilt.unversioned:
                raise CannotRelinkError("the wheel takes part of the C++ runtime from them")
        except CannotRelinkError as reason:
            console.warn(f"the wheel's LLVM libraries cannot be linked anew: {reason}")
            return set()
        for copy in [copy for copy in copies if are_twins(copy, chosen[copy.soname])]:
            shutil.copyfile(rebuilt.libraries[chosen[copy.soname]].path, copy.path)
            self.job.report.add("rebuilt", self.tree.member(copy.path))
        return set(chosen)

    def new_symbol_names(self, graph: DependencyGraph) -> dict[str, str]:
        """Rename all that LLVM's libraries export, and what the others have of its types."""
        if self.is_sdk or not self.is_present:
            return {}
        successors = self.relinked.libraries.values()
        libraries = [binary for binary in graph.outside if binary in (*self.shared, *successors)]
        libraries += [own for own in self.static if loader.WHOLE_LLVM.fullmatch(own.soname)]
        names = set(self._selected)
        for library in libraries:
            names.update(name for name in library.definitions if not self._is_runtime(name))
        for library in (*self.external, *filter(self._is_from_earlier_repair, graph.own)):
            names -= library.exports
            names.difference_update(symbol.name for symbol in library.undefined)
        if names:
            names -= self.mentions.symbols
        stays = matcher([*self.request.settings.keep, *relink.LOOKED_UP])
        names = {name for name in names if not stays(name)}
        return isolate.marked_symbols(names, self._mark)

    def _select(self, graph: DependencyGraph) -> set[str]:
        """Return the names to isolate in all but LLVM's own libraries."""
        if self.is_sdk:
            return set()
        found = [binary for binary in graph.binaries if binary in graph.own]
        for binary in found:
            linked = graph.libraries_of(binary).values()
            found += [library for library in linked if library not in (*found, *self.shared)]
        others = [
            binary
            for binary in found
            if not (
                loader.WHOLE_LLVM.fullmatch(binary.soname) or self._is_from_earlier_repair(binary)
            )
        ]
        static = [binary for binary in self.static if binary in others]
        return llvm_names.select(others, static, self._archived(static), self.mentions)

    def _is_from_earlier_repair(self, library: Elf) -> bool:
        """Such a private library has the names that it should."""
        return library.soname == f"libmlir-{self._mark}.so"

    def _is_runtime(self, name: str) -> bool:
        if self._runtime_names is not None:
            return name in self._runtime_names
        return name in elf.LINKER_SYMBOLS or llvm_names.is_standard(name)

    def _archived(self, static: Sequence[Elf]) -> set[str]:
        """Return the names in the install's archives, if the wheel exports any static LLVM."""
        llvm = self.request.llvm
        if llvm is None or not any(map(llvm_names.exports_llvm, static)):
            return set()
        names: set[str] = set()
        for archive in relink.archives_in(llvm.libraries):
            names.update(static_archive.defined_symbols(archive))
        return names

    def _is_sdk(self, raw: DependencyGraph, *, quietly: bool = False) -> bool:
        if self.request.settings.sdk is not None:
            return self.request.settings.sdk
        reason = self._shared_with_others(raw)
        if sign := tidy.sign_of_sdk(self.tree.files()):
            reason = f"{self.tree.member(sign)} suggests an SDK"
        if reason and not quietly:
            console.detail(
                f"keeping all of LLVM under its own names, since {reason}; set repair.sdk = false"
                " (--no-sdk) if nothing else uses this wheel's LLVM"
            )
        return bool(reason)

    def _shared_with_others(self, raw: DependencyGraph) -> str:
        """Say why a library that stays out has to use the same LLVM as the wheel, if it has."""
        for library in self.shared:
            if library in self.external:
                return f"a library that stays out uses {library.soname} too"
        unread = [need.file for need in self.resolver.unread()]
        if unread:
            taken = {name for binary in raw.own for name in binary.imports if "4llvm" in name}
            taken |= {name for binary in raw.own for name in binary.imports if "4mlir" in name}
            for binary in (*raw.binaries, *self.external):
                taken -= binary.exports
            if taken:
                return f"the wheel seems to take part of LLVM from {unread[0]}"
        return ""

    def _drop_copies(self) -> None:
        resolver = self.resolver
        if not self.mentions.is_linked_against:
            libraries = [
                binary
                for binary in resolver.own
                if binary in self.static or any(map(LLVM_LIBRARY.fullmatch, binary.needed))
                if not self._keep(binary.path.name)
            ]
            resolver.replacements.update(tidy.duplicates(libraries, self.mentions).items())
        llvm = self.request.llvm
        if llvm is None:
            return
        for binary in self.static:
            if binary in resolver.replacements or self.mentions.names_exactly(binary.path.name):
                continue
            path = tidy.original_of(binary, llvm)
            original = resolver.adopt(path) if path else None
            if original and original.exports == binary.exports:
                resolver.replacements[binary] = original

    def _relink(self, graph: DependencyGraph) -> Relinked:
        relinker = self._relinker(graph, self.shared)
        sonames = ", ".join(library.soname for library in self.shared)
        try:
            if self.is_sdk:
                raise CannotRelinkError("others link against this wheel")
            result = relinker.only_what_is_used(self._looked_up, self.job.settings.shrink)
            self._runtime_names = relinker.runtime_names
            return result
        except CannotRelinkError as reason:
            size = console.megabytes(sum(library.path.stat().st_size for library in self.shared))
            count = len(self.shared)
            console.warn(f"bundling {count} LLVM libraries whole ({size} unpacked): {reason}")
        if not self._are_too_new(self.shared, graph):
            return Relinked()
        try:
            return relinker.whole()
        except CannotRelinkError as reason:
            console.warn(f"{sonames} cannot be linked anew for an older system: {reason}")
            return Relinked()

    def _relinker(self, graph: DependencyGraph, libraries: Sequence[Elf]) -> Relinker:
        folders = self.request.folders
        target = self._target(graph, libraries)
        return Relinker(self.tools, self.resolver, graph, libraries, target, folders, self._mark)

    def _target(self, graph: DependencyGraph, libraries: Sequence[Elf]) -> Policy:
        """With no tag asked for, aim at the locked compiler's, if the rest of the wheel has it."""
        usual = policy.for_glibc(self.job.settings.glibc, self.policy.arch)
        if self.request.tag or self.request.options.plat or self.policy.libc != "glibc":
            return self.policy
        sonames = {library.soname for library in libraries}
        rest = [binary for binary in graph.own if binary.soname not in sonames]
        return usual if usual and all(map(usual.admits, rest)) else self.policy

    def _are_too_new(self, libraries: Sequence[Elf], graph: DependencyGraph) -> bool:
        return bool(libraries) and not all(map(self._target(graph, libraries).admits, libraries))

    def _looked_up(self, names: set[str]) -> set[str]:
        listed = filter(self._keep, names) if self.request.settings.keep else ()
        found = (names & self.mentions.symbols).union(listed)
        for library in self.external:
            found |= names & library.imports
        return found


def _shared_in(graph: DependencyGraph) -> list[Elf]:
    return [library for library in graph.outside if LLVM_LIBRARY.fullmatch(library.soname)]
