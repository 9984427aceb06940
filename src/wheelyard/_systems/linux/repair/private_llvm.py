"""Finds the LLVM in a wheel, replaces its shared libraries, and picks the symbols to rename.

    the wheel has             an ordinary wheel gets                  an SDK gets
    a need for libLLVM.so     a relinked libmlir-MARK.so              all of libLLVM.so
    a copy of libLLVM.so      the same, and the copy is dropped       the copy
    a static LLVM             no change here: the second link does that
    LLVM's symbols            private names, and aliases if needed    their own names

An SDK's libLLVM is relinked whole if it is too new for the tag. ``prepare`` runs first, and leaves
in ``resolver`` what replaces each library. The planner then asks for the symbols' new names.
"""

import concurrent.futures
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from wheelyard._binary import formats
from wheelyard._core import console
from wheelyard._core.errors import UsageError
from wheelyard._facts import llvm_names, lookups, sdk
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._facts.lookups import Lookups
from wheelyard._repair import isolate
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._systems.linux import loader, policy
from wheelyard._systems.linux.binary import elf, elf_aliases
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.binary.elf_aliases import Aliases
from wheelyard._systems.linux.loader import LLVM_LIBRARY
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair import copies, mlir_runtimes, private_names, relink
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.private_names import Selection
from wheelyard._systems.linux.repair.relink import CannotRelinkError, Relinked, Relinker
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.repair.twins import are_twins
from wheelyard._wheel.unpacked import UnpackedWheel

_COMPONENTS = ("libLLVM", "libMLIRPluginsLib", "libMLIROptLib", "libclang", "libLTO", "liblld")


@dataclass
class PrivateLlvm:
    """The steps of a repair that concern LLVM.

    ``outside`` are the libraries that the raw wheel would bundle, and ``external`` stay out.
    """

    job: RepairContext
    tree: UnpackedWheel
    request: Request
    tools: RepairTools
    resolver: ElfMachineResolver
    mentions: Mentions
    policy: Policy
    outside: Sequence[Elf]
    external: Sequence[Elf]

    def __post_init__(self) -> None:
        self.static = list(filter(formats.holds_llvm, self.resolver.own))
        self.shared: list[Elf] = []
        self.relinked = Relinked()
        self.runtimes: list[Elf] = []  # Copies of MLIR's runtimes, made to fit the tag.
        self._own = [binary for binary in self.resolver.own if not _is_stock(binary)]
        if known := self.request.names:
            self.lookups = known.lookups
        else:
            callers = [*self._own, *lookups.possible_callers([*self.outside, *self.external])]
            self.lookups = Lookups(self.tree.files(), callers, self.static)
        self._verdict = sdk.SdkVerdict()
        self._mark = isolate.mark_of(self.tree)
        self._keep = matcher(self.request.settings.keep)
        self._runtime_names: set[str] | None = None
        self._selected = Selection()
        self._aliased: set[str] = set()

    @property
    def is_sdk(self) -> bool:
        return self._verdict.is_sdk

    @property
    def is_present(self) -> bool:
        return bool(self.static or self.shared)

    def prepare(self, raw: DependencyGraph) -> None:
        """Tell the resolver what takes the place of LLVM's shared libraries, and of copies."""
        self.shared = _shared_in(raw)
        if not self.is_present:
            console.detail("the wheel holds no LLVM, so this is a plain repair")
            self._refuse_idle_flags()
            return
        self._verdict = self._judge(raw)
        _explain(self._verdict)
        if not self.is_sdk:
            self._drop_copies()
        self._fit_runtimes(raw)
        graph = self.resolver.graph() if self.resolver.replacements else raw
        self.static = [binary for binary in self.static if binary in graph.binaries]
        if self.static:
            largest = max(self.static, key=lambda binary: binary.path.stat().st_size)
            more = f" and {len(self.static) - 1} more" if len(self.static) > 1 else ""
            console.detail(f"LLVM or MLIR is static in {largest.path.name}{more}")
        self.shared = _shared_in(graph)
        if self.shared:
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                selecting = pool.submit(self._select_while_linking, graph)
                try:
                    self.relinked = self._relink(graph)
                finally:
                    self.tools.is_waiting.set()
                self._selected = selecting.result()
            self.resolver = self.resolver.replacing(self.relinked.libraries)
        else:
            self._selected = self._select(graph)
        if self._verdict.needs_answer:
            cut = {self.relinked.libraries.get(library, library) for library in self.shared}
            whole = _size_of([*self.static, *self.shared])
            raise self._verdict.question(whole, _size_of([*self.static, *cut]))

    def _refuse_idle_flags(self) -> None:
        shrink = self.job.settings.shrink
        has_flags = (shrink.targets or shrink.icf) and not self.request.is_from_pipeline
        had_second_link = self.request.names is not None
        if has_flags and not had_second_link:
            raise UsageError(
                "--targets and --icf can change nothing here: no LLVM was found in the wheel,"
                " and wheelyard-link recorded none of its links.",
                "if LLVM is linked in, build with CMAKE_C_LINKER_LAUNCHER and"
                " CMAKE_CXX_LINKER_LAUNCHER set to wheelyard-link. If not, leave the flag out.",
            )

    def _select_while_linking(self, graph: DependencyGraph) -> Selection:
        """Run ``_select`` once the linker runs. Sooner, it would hold the GIL and delay that."""
        self.tools.is_waiting.wait()
        return self._select(graph)

    def relink_own_copies(self, raw: DependencyGraph) -> set[str]:
        """Relink an SDK's own libLLVM, in place, if it is too new. Return the sonames."""
        copies = list(filter(_is_stock, self.static))
        if not (self._are_too_new(copies, raw) and self._judge(raw).is_sdk):
            return set()
        # Of the copies that symbolic links turned into, others load the one named by its soname.
        ranked = sorted(copies, key=lambda copy: copy.path.name == copy.soname)
        chosen = {copy.soname: copy for copy in ranked}
        try:
            whole = self._relinker(raw, list(chosen.values())).whole()
            if whole.aliases or whole.unversioned:
                raise CannotRelinkError("the wheel takes part of the C++ runtime from them")
        except CannotRelinkError as reason:
            console.warn(f"the wheel's LLVM libraries cannot be relinked: {reason}")
            return set()
        for copy in [copy for copy in copies if are_twins(copy, chosen[copy.soname])]:
            shutil.copyfile(whole.libraries[chosen[copy.soname]].path, copy.path)
            self.job.report.add("rebuilt", self.tree.member(copy.path))
        return set(chosen)

    def new_symbol_names(self, graph: DependencyGraph) -> dict[str, str]:
        """Map each symbol that becomes private to its new name.

        Those are all exports of LLVM's libraries, and what ``private_names`` picks from the others.
        """
        if self.is_sdk or not self.is_present:
            return {}
        successors = self.relinked.libraries.values()
        libraries = [binary for binary in graph.outside if binary in (*self.shared, *successors)]
        libraries += filter(_is_stock, self.static)
        names = set(self._selected.private)
        for library in libraries:
            names.update(name for name in library.definitions if not self._is_runtime(name))
        # These libraries are not edited, so whatever they define or use keeps its name.
        for library in (*self.external, *filter(self._is_from_earlier_repair, graph.own)):
            names -= library.exports
            names.difference_update(symbol.name for symbol in library.undefined)
        for binary in graph.own:
            names -= llvm_names.aliases_among(binary.exports)
        stays = matcher([*self.request.settings.keep, *relink.LOOKED_UP])
        names = {name for name in names if not stays(name)}
        self._aliased = self._reachable(names, libraries)
        if not all(map(elf_aliases.is_supported, graph.binaries)):
            names -= self._aliased  # It matters more that a name works than that it is private.
            self._aliased = set()
        return isolate.marked_symbols(names, self._mark)

    def aliases_of(self, binary: Elf) -> Aliases | None:
        """Return the renamed symbols of a binary that also keep their first names."""
        names = self._aliased & binary.exports if self._aliased else set()
        if not names:
            return None
        prefix = isolate.marked_symbol("", self._mark)
        return Aliases(prefix, names, names - self._selected.own, isolate.alias_version(self._mark))

    def _reachable(self, names: set[str], libraries: Sequence[Elf]) -> set[str]:
        """Return those of ``names`` that something may ask for, other than the wheel's binaries."""
        if self._verdict.is_open or not names:
            return names
        found = names & (self._selected.own | self._selected.unsure | self.relinked.looked_up)
        for library in libraries:
            if library not in self.relinked.libraries.values():  # The relink has read the others.
                found |= lookups.spelled_by(library, names & library.exports)
        return found | self.lookups.among(names)

    def _select(self, graph: DependencyGraph) -> Selection:
        """Pick the private names of every binary that is not one of LLVM's own libraries."""
        if self.is_sdk:
            return Selection()
        found = [binary for binary in graph.binaries if binary in graph.own]
        for binary in found:  # The list grows as it is read.
            linked = graph.libraries_of(binary).values()
            found += [library for library in linked if library not in (*found, *self.shared)]
        others = [
            binary
            for binary in found
            if not (_is_stock(binary) or self._is_from_earlier_repair(binary))
        ]
        holders = [binary for binary in self.static if binary in others]
        folders = [library.path.parent for library in self.shared]
        folders += self.request.llvm.libraries if self.request.llvm else []
        stock = [*self.shared, *filter(_is_stock, self.static)]
        known = self.request.names
        names = known.llvm_names if known else LlvmNames(self.lookups.headers)
        names.add(others, holders, folders, libraries=stock)
        return private_names.select(others, holders, names, self.lookups.headers)

    def _is_from_earlier_repair(self, library: Elf) -> bool:
        """Say whether a library is the result of an earlier relink, whose names are private."""
        return library.soname == f"libmlir-{self._mark}.so"

    def _is_runtime(self, name: str) -> bool:
        if self._runtime_names is not None:
            return name in self._runtime_names
        return name in elf.LINKER_SYMBOLS or llvm_names.is_standard(name)

    def _judge(self, raw: DependencyGraph) -> sdk.SdkVerdict:
        """Decide whether the wheel is an SDK. The second link's verdict stands, if there is one."""
        sharer = self._shared_with_others(raw)
        if self.request.names and not sharer:
            return self.request.names.verdict
        # LLVM's own libraries, as a build with BUILD_SHARED_LIBS has, define every loader.
        own = [binary for binary in self._own if not self._is_part_of_llvm(binary)]
        setting = self.request.settings.sdk
        return sdk.decide(setting, self.tree.files(), own, sharer=sharer, lookups=self.lookups)

    def _is_part_of_llvm(self, binary: Elf) -> bool:
        return self._is_from_earlier_repair(binary) or binary.soname.startswith(_COMPONENTS)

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
        """Replace each copy that a symbolic link became, and each copy of the install's libLLVM."""
        replacements: dict[Elf, Elf] = {}
        if not self.mentions.is_linked_against:
            libraries = [
                binary
                for binary in self.resolver.own
                if binary in self.static or any(map(LLVM_LIBRARY.fullmatch, binary.needed))
                if not self._keep(binary.path.name)
            ]
            replacements |= copies.duplicates(libraries, self.mentions)
        llvm = self.request.llvm
        for binary in self.static:
            if binary in replacements or self.mentions.names_exactly(binary.path.name):
                continue
            path = copies.original_of(binary, llvm) if llvm else None
            original = self.resolver.adopt(path) if path else None
            if original and original.exports == binary.exports:
                replacements[binary] = original
        self.resolver = self.resolver.replacing(replacements)

    def _fit_runtimes(self, raw: DependencyGraph) -> None:
        """Replace those of MLIR's runtimes that can be made to fit the tag."""
        copies = mlir_runtimes.fitted(raw, self._target(raw, self.shared), self.tools.scratch)
        for library, path in copies.items():
            copy = self.resolver.adopt(path)
            assert copy is not None
            # The copy's RPATH no longer leads to what the runtime needs.
            needs = {(copy, name): found for name, found in raw.libraries_of(library).items()}
            self.resolver = self.resolver.replacing({library: copy}).redirecting(needs)
            self.runtimes.append(copy)

    def _relink(self, graph: DependencyGraph) -> Relinked:
        """Cut the shared libraries down. Failing that, relink them whole if they are too new."""
        if self.is_sdk:
            console.detail(f"{self._bundling_whole}: others link against this wheel")
        else:
            try:
                return self._relink_what_is_used(graph)
            except CannotRelinkError as reason:
                console.warn(f"{self._bundling_whole}: {reason}")
        if not self._are_too_new(self.shared, graph):
            return Relinked()
        relinker = self._relinker(graph, self.shared)
        try:
            result = relinker.whole()
        except CannotRelinkError as reason:
            sonames = ", ".join(library.soname for library in self.shared)
            console.warn(f"{sonames} cannot be relinked for an older system: {reason}")
            return Relinked()
        self.resolver = relinker.resolver
        return result

    def _relink_what_is_used(self, graph: DependencyGraph) -> Relinked:
        relinker = self._relinker(graph, self.shared)
        result = relinker.only_what_is_used(
            self._looked_up, self.job.settings.shrink, for_plugins=self._verdict.is_open
        )
        self._runtime_names = relinker.runtime_names
        self.resolver = relinker.resolver
        return result

    @property
    def _bundling_whole(self) -> str:
        size = console.megabytes(_size_of(self.shared))
        return f"bundling {len(self.shared)} LLVM libraries whole ({size} unpacked)"

    def _relinker(self, graph: DependencyGraph, libraries: Sequence[Elf]) -> Relinker:
        folders = self.request.folders
        target = self._target(graph, libraries)
        return Relinker(self.tools, self.resolver, graph, libraries, target, folders, self._mark)

    def _target(self, graph: DependencyGraph, libraries: Sequence[Elf]) -> Policy:
        """Return the policy that a relink aims at.

        That is the tag that was asked for. With none, it is the locked compiler's, unless the rest
        of the wheel needs a newer one.
        """
        usual = policy.for_glibc(self.job.settings.glibc, self.policy.arch)
        if self.request.tag or self.request.options.plat or self.policy.libc != "glibc":
            return self.policy
        sonames = {library.soname for library in libraries}
        rest = [binary for binary in graph.own if binary.soname not in sonames]
        return usual if usual and all(map(usual.admits, rest)) else self.policy

    def _are_too_new(self, libraries: Sequence[Elf], graph: DependencyGraph) -> bool:
        return bool(libraries) and not all(map(self._target(graph, libraries).admits, libraries))

    def _looked_up(self, names: set[str]) -> set[str]:
        """Return those of LLVM's names that must stay although no binary links them."""
        listed = filter(self._keep, names) if self.request.settings.keep else ()
        found = self.lookups.among(names).union(listed)
        for library in self.external:
            found |= names & library.imports
        return found


def _explain(verdict: sdk.SdkVerdict) -> None:
    if verdict.reason:
        console.detail(
            f"keeping all of LLVM under its own names, since {verdict.reason}; set repair.sdk ="
            " false (--no-sdk) if nothing else uses this wheel's LLVM"
        )
    elif verdict.is_open:
        console.detail(
            f"{verdict.host}, so each component of LLVM that the wheel uses stays whole; set"
            " repair.sdk to false (--no-sdk) if it loads only its own, or to true for all of LLVM"
        )


def _is_stock(binary: Elf) -> bool:
    """Say whether a binary is libLLVM or libMLIR itself."""
    return bool(loader.WHOLE_LLVM.fullmatch(binary.soname))


def _size_of(binaries: Sequence[Elf]) -> int:
    return sum(binary.path.stat().st_size for binary in binaries)


def _shared_in(graph: DependencyGraph) -> list[Elf]:
    return [library for library in graph.outside if LLVM_LIBRARY.fullmatch(library.soname)]
