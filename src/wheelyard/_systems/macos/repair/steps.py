"""The steps of a repair on macOS, in order: resolve, lay out, plan, edit, check.

Symbols are not renamed, as they are on Linux.
"""

import dataclasses
import plistlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import some
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._facts import llvm_names
from wheelyard._repair import debug_data, launchers, sbom, self_audit, tidy
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.report import Report
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.macos.edit import writing
from wheelyard._systems.macos.edit.writing import MachOEdit
from wheelyard._systems.macos.macho import MachO
from wheelyard._systems.macos.repair import target
from wheelyard._systems.macos.repair.dependencies import Graph, MachOMachineResolver, OutsideFiles
from wheelyard._systems.macos.repair.layout import MachOLayout
from wheelyard._systems.macos.repair.left_out import LeftOut
from wheelyard._systems.macos.repair.plan import MachOPlanner
from wheelyard._systems.macos.tags import FIRST_ON_ARM, MacTag, macos_tag
from wheelyard._wheel.unpacked import UnpackedWheel

_FATAL_RULES = ("minimum-os", "signature", "repeated-command")


def repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
    """Repair in place, or fail. Return the archive of the symbols, if there were any."""
    promised = target.promised_tag(tree, request)
    own, graphs = _resolve(job, tree, request, promised)
    tag = target.choose_tag(tree, graphs, promised)
    layout = MachOLayout(tree, own, graphs, request)
    layout.check_opened_paths()
    external = ExternalLibs(tree, request)
    for binary in layout.files:
        external.check(binary)
    _warn_of_clashes(layout.files)
    cache = job.context.cache
    left_out = {graph.arch: LeftOut(tree, graph, layout, external, cache) for graph in graphs}
    planner = MachOPlanner(graphs, layout, left_out, request.settings.strip)
    edits = [planner.edit_of(binary) for binary in layout.files]

    _report_plan(tree, graphs, layout, edits, job.report)
    sbom.write_for(tree, request.llvm, own, [library.path for library in layout.bundled])
    tidy.restore_executable_bits(tree, layout.own, job.report)
    debug = job.scratch / "debug"
    changed = _write(tree, layout, edits, debug, job.report)
    if request.options.update_tags:
        tree.retag(tag)

    names = (need.file for graph in graphs for need in graph.left_out)
    settings = self_audit.leaving_out(job.settings, request.settings, names)
    result = self_audit.subject(self_audit.tagged(tree, tag), tree.binaries(), settings)
    self_audit.check(result, changed, of_system=_FATAL_RULES)
    _check_links(result, graphs, layout)
    return debug_data.pack(debug)


def outside_libraries(job: RepairContext, tree: UnpackedWheel, request: Request) -> list[MachO]:
    """Return the libraries that a repair would bundle, and those that it would leave out."""
    own, graphs = _resolve(job, tree, request, target.promised_tag(tree, request))
    found = [binary for graph in graphs for binary in graph.binaries if binary not in own]
    links = [link for graph in graphs for link in graph.left_out.values() if link]
    return found + [link.library for link in links if isinstance(link.library, MachO)]


def _resolve(
    job: RepairContext, tree: UnpackedWheel, request: Request, promised: MacTag | None
) -> tuple[list[MachO], list[Graph]]:
    """Return the wheel's binaries, and what they load. Code for another machine is only data."""
    binaries = [binary for binary in tree.binaries() if isinstance(binary, MachO)]
    arches = promised.arches if promised else target.claimed_arches(tree, binaries)
    own = [
        binary
        for binary in binaries
        if any(part.arch in arches and part.for_macos for part in binary.slices)
    ]
    outside = OutsideFiles()
    graphs = [MachOMachineResolver(tree, own, arch, request, outside).graph() for arch in arches]
    settings = dataclasses.replace(job.settings, repair=request.settings)
    as_claimed = self_audit.tagged(tree, macos_tag(FIRST_ON_ARM, arches))
    raw = self_audit.subject(as_claimed, own, settings)
    return own, target.loadable(graphs, raw, promised)


def _warn_of_clashes(binaries: Iterable[MachO]) -> None:
    if names := [binary.path.name for binary in binaries if _may_clash(binary)]:
        console.warn(
            "C++ symbols of LLVM or MLIR that dyld may merge with another package's are exported"
            f" by {some(names, most=3)}; build with -DCMAKE_CXX_VISIBILITY_PRESET=hidden and"
            " -DCMAKE_VISIBILITY_INLINES_HIDDEN=ON, link without -flat_namespace, and link LLVM"
            " statically"
        )


def _may_clash(binary: MachO) -> bool:
    """Say whether a library exports a name of LLVM's that dyld merges across a process."""
    merged = binary.exports if binary.slices[0].is_flat else binary.weak_exports
    return not binary.is_program and any(map(llvm_names.has_llvm_type, merged))


def _report_plan(
    tree: UnpackedWheel,
    graphs: Sequence[Graph],
    layout: MachOLayout,
    edits: Sequence[MachOEdit],
    report: Report,
) -> None:
    for spare, twin in layout.spares.items():
        report.add("dropped", tree.member(spare.path), tree.member(twin.path))
    left_out = {(need.binary, need.name) for graph in graphs for need in graph.left_out}
    for edit in edits:
        binary, member = edit.binary, tree.member(edit.file)
        changes = []  # Most are the same for each architecture.
        if binary in layout.bundled:
            changes.append(("bundled", str(binary.path), ""))
        elif edit.file != binary.path:
            changes.append(("moved", tree.member(binary.path), ""))
        if lost := edit.lost_arches:
            changes.append(("thinned", " and ".join(lost), ""))
        for change in edit.slices:
            part = change.part
            if change.rpaths != part.rpaths and binary in layout.own:
                changes.append(("search-path", ":".join(part.rpaths), ":".join(change.rpaths)))
            if change.own_name != part.name:
                changes.append(("soname", part.name, change.own_name))
            for old in (library.name for library in part.libraries):
                new = change.names.get(old, old)
                if new != old:
                    changes.append(("needed" if new else "unlinked", old, new or ""))
                if new and (binary, old) in left_out:
                    changes.append(("excluded", old, ""))
        for action, old, new in dict.fromkeys(changes):
            report.add(action, member, old, new)


def _write(
    tree: UnpackedWheel,
    layout: MachOLayout,
    edits: Sequence[MachOEdit],
    debug: Path,
    report: Report,
) -> set[str]:
    """Carry out the plan. Return the members that were edited."""
    changed = set()
    stripped = 0
    for edit in edits:
        written = writing.apply(edit)
        member = tree.member(edit.file)
        if written.is_changed:
            changed.add(member)
        if written.symbols:
            _save_dsym(debug / tree.member(tree.installed(edit.file)), written.symbols)
            report.add("stripped", member)
            stripped += 1
        if edit.binary in layout.own and edit.file != edit.binary.path:
            launchers.write(tree, edit.binary.path)
        tree.finished(edit.file)
    for spare in layout.spares:
        spare.path.unlink()
    layout.copy_resources()
    if stripped:
        console.detail(f"binaries stripped: {stripped}")
    return changed


def _save_dsym(binary: Path, symbols: bytearray) -> None:
    """Write a ``.dSYM`` folder, which LLDB and atos find once it lies beside the binary."""
    contents = binary.with_name(f"{binary.name}.dSYM") / "Contents"
    file = contents / "Resources/DWARF" / binary.name
    file.parent.mkdir(parents=True)
    file.write_bytes(symbols)
    description = {
        "CFBundleIdentifier": f"com.apple.xcode.dsym.{binary.name}",
        "CFBundlePackageType": "dSYM",
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(description))


def _check_links(result: AuditedWheel, graphs: Sequence[Graph], layout: MachOLayout) -> None:
    """Load the files that were written. Each must get the libraries that it had before."""
    made = {
        (closure.arch, link.binary.path, link.library.path)
        for closure in result.closures
        for link in closure.links
    }
    lost = set()
    for graph in graphs:
        for link in graph.links.values():
            user = layout.files[layout.linked_copy(link.binary)]
            library = layout.files[layout.linked_copy(link.library)]
            # A file that must not be edited goes on linking its own copy of a library.
            if made.isdisjoint((graph.arch, user, each) for each in (library, link.library.path)):
                lost.add(f"{result.tree.member(user)} would not load {result.tree.member(library)}")
    if lost:
        raise WheelyardError(
            "The repaired wheel would load other libraries than the raw one, so it was not"
            f" written:{bullets(sorted(lost))}",
            "give each of those libraries an install name of its own.",
        )
