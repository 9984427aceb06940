"""Turns a resolved wheel into one edit for each of its binaries, and reports the changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import needs_of
from wheelyard._facts.file_names import checksum_of
from wheelyard._repair import isolate
from wheelyard._repair.report import Report
from wheelyard._repair.request import Request, matcher
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.loader import LLVM_LIBRARY
from wheelyard._systems.linux.repair import editing, libpython, own_path, relink
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.editing import ElfEdit
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.layout import Placements
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.other_entries import EntryFinder
from wheelyard._systems.linux.repair.private_llvm import PrivateLlvm
from wheelyard._systems.linux.repair.rewiring import Rewiring
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class ElfPlanner:
    """Plans one wheel. ``stubs`` maps each generated library to the name that it leads on to."""

    tree: UnpackedWheel
    request: Request
    resolver: ElfMachineResolver
    graph: DependencyGraph
    mentions: Mentions
    llvm: PrivateLlvm
    stubs: Mapping[Elf, str]

    def edits(self, report: Report) -> dict[Elf, ElfEdit]:
        graph = self.graph
        llvm_names = self.llvm.new_symbol_names(graph)
        isolated = {binary: renames_in(binary, llvm_names) for binary in graph.binaries}
        others = EntryFinder(self.tree, self.request, self.resolver, graph, self.mentions).find()
        for stub, name in self.stubs.items():
            others[stub].siblings += self.resolver.external.folders([name])
        placements = Placements(
            self.tree,
            graph,
            cast(Mapping[Elf, str], self.resolver.paths),
            self.mentions,
            self._keeps_name,
            isolated={binary for binary, names in isolated.items() if names},
            links_siblings={binary for binary in graph.binaries if others[binary].siblings},
            lib_sdir=self.request.options.lib_sdir,
        ).placements()
        rewiring = Rewiring(self.tree, graph, placements)
        lazy_names = self._lazy_names()
        edits = {}
        for binary, placement in placements.items():
            paths = {} if self._checksum_of(binary) else rewiring.paths(binary)
            edits[binary] = edit = ElfEdit(
                binary,
                placement.file,
                placement.soname,
                rewiring.search_path(binary, others[binary], gets_paths=bool(paths)),
                is_runpath=rewiring.uses_runpath(binary),
                strips=self._may_strip(binary),
                symbols=isolated[binary] | renames_in(binary, lazy_names),
                replaced_needs=self._plain_names(binary) | rewiring.needed(binary),
                paths=paths,
            )
            edit.symbols |= self.llvm.relinked.aliases.get(binary, {})
            edit.aliases = self.llvm.aliases_of(binary)
            edit.removed_needs += [name for user, name in self.resolver.unlinked if user is binary]
            edit.unversioned = self.llvm.relinked.unversioned.get(binary, [])
            if edit.unversioned and relink.CXX_RUNTIME not in binary.needed:
                edit.added_needs.append(relink.CXX_RUNTIME)
        libpython.unlink(graph, self.resolver, edits, self.request)
        for edit in edits.values():
            self._refuse_to_spoil(edit)
        self._report(edits, report)
        return edits

    def _may_strip(self, binary: Elf) -> bool:
        is_wanted = self.request.settings.strip and not self._checksum_of(binary)
        return is_wanted and editing.can_strip(binary)

    def _checksum_of(self, binary: Elf) -> Path | None:
        return checksum_of(binary) if binary in self.graph.own else None

    def _refuse_to_spoil(self, edit: ElfEdit) -> None:
        """Refuse to edit a file whose bytes something relies on."""
        if not edit.needs_patchelf:
            return
        if checksum := self._checksum_of(edit.binary):
            reason = f"{checksum.name} would no longer match it"
        elif own_path.is_app_image(edit.binary):
            reason = "as an AppImage, it would no longer find its contents"
        else:
            return
        raise WheelyardError(
            f"{edit.binary.path.name} has to be edited, and {reason}.",
            "link it with a relative RPATH to libraries that are in the wheel, or statically.",
        )

    def _keeps_name(self, name: str) -> bool:
        """Say whether a library's name must stay, whatever the wheel's own code does."""
        # A library that stays out finds the wheel's copy of what it needs only by its name.
        if any(name in needs_of(library) for library in self.llvm.external):
            return True
        is_sdks = self.llvm.is_sdk and LLVM_LIBRARY.fullmatch(name)
        return bool(is_sdks) or matcher(self.request.settings.keep)(name)

    def _lazy_names(self) -> dict[str, str]:
        """Give the stubs' functions private names, so that they never hide the real ones."""
        names = {name for stub in self.stubs for name in stub.exports}
        return isolate.marked_symbols(names - elf.LINKER_SYMBOLS, isolate.mark_of(self.tree))

    def _plain_names(self, binary: Elf) -> dict[str, str]:
        """Map each need that is a path on the build machine to its file name."""
        return {name: Path(name).name for name in binary.needed if name.startswith("/")}

    def _report(self, edits: Mapping[Elf, ElfEdit], report: Report) -> None:
        member = self.tree.member
        for copy in (binary for binary in self.graph.own if binary not in edits):
            report.add("dropped", member(copy.path), self.resolver.replacements[copy].path.name)
        for edit in edits.values():
            self._report_file(edit, report)
            self._report_contents(edit, report)
        for need in self.resolver.left_out:
            user = edits.get(cast(Elf, need.binary))
            if user and need.name not in (*user.removed_needs, *user.replaced_needs):
                report.add("excluded", member(user.file), need.name)
        if stripped := sum(edit.strips for edit in edits.values()):
            console.detail(f"binaries stripped: {stripped}")
        renamed: dict[str, str] = {}
        for edit in edits.values():
            renamed |= edit.symbols
        report.add_symbols(renamed)

    def _report_file(self, edit: ElfEdit, report: Report) -> None:
        """Say where a new or moved file came from."""
        binary = edit.binary
        name = self.tree.member(edit.file)
        successors = self.llvm.relinked.libraries
        if replaced := [old.soname for old in successors if successors[old] is binary]:
            # "rebuilt" is what --json calls a relink of a whole library.
            action = "rebuilt" if binary.soname in replaced else "relinked"
            report.add(action, name, ", ".join(replaced))
        elif binary in self.stubs:
            report.add("generated", name, self.stubs[binary])
        elif binary not in self.graph.own:
            report.add("bundled", name, str(binary.path))
        elif edit.file != binary.path:
            is_moved = edit.file.parent != binary.path.parent
            report.add("moved" if is_moved else "renamed", name, self.tree.member(binary.path))

    def _report_contents(self, edit: ElfEdit, report: Report) -> None:
        binary = edit.binary
        name = self.tree.member(edit.file)
        if edit.changes_search_path and binary in self.graph.own:
            old_path = ":".join(binary.search_path)
            report.add("search-path", name, old_path, ":".join(edit.search_path))
        if edit.soname != binary.soname:
            report.add("soname", name, binary.soname, edit.soname)
        if edit.strips:
            report.add("stripped", name)
        for old, new in edit.replaced_needs.items():
            report.add("needed", name, old, new)
        for old in edit.removed_needs:
            report.add("unlinked" if libpython.is_libpython(old) else "needed", name, old)
        for new in [*edit.added_needs, *edit.paths.values()]:
            report.add("needed", name, new=new)


def renames_in(binary: Elf, names: Mapping[str, str]) -> dict[str, str]:
    """Return the part of ``names`` that a binary defines or uses."""
    if not names:
        return {}
    present = [*binary.definitions, *(symbol.name for symbol in binary.undefined)]
    return {name: names[name] for name in present if name in names}
