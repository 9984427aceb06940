"""The steps of a repair on Linux, in order: resolve, relink, plan, edit, check."""

import collections
import concurrent.futures
import dataclasses
import functools
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from packaging.tags import Tag

from wheelyard._audit import providers
from wheelyard._audit.llvm import has_code_of_llvm
from wheelyard._binary.formats import Binary
from wheelyard._core import console
from wheelyard._facts.closure import Resolver
from wheelyard._repair import debug_data, isolate, launchers, sbom, self_audit, tidy
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems import machine
from wheelyard._systems.linux import link_map
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import (
    editing,
    lazy,
    loadable,
    mlir_runtimes,
    origins,
    second_names,
    tags,
)
from wheelyard._systems.linux.repair.bindings import BindingCheck
from wheelyard._systems.linux.repair.dependencies import ElfMachineResolver
from wheelyard._systems.linux.repair.editing import ElfEdit
from wheelyard._systems.linux.repair.graph import DependencyGraph
from wheelyard._systems.linux.repair.mentions import Mentions
from wheelyard._systems.linux.repair.opened import OpenedLibraries
from wheelyard._systems.linux.repair.plan import ElfPlanner
from wheelyard._systems.linux.repair.private_llvm import PrivateLlvm
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._wheel.unpacked import UnpackedWheel

# patchelf holds about three times a file's size in memory, so only a few run at once.
_MOST_EDITS_AT_ONCE = 4


def repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
    """Repair in place, or fail. Return the archive of the debug data, if there was any."""
    steps = _ElfRepair(job, tree, request)
    if relinked := steps.llvm.relink_own_copies(steps.raw):
        # An SDK's libLLVM is now another file, with other needs, so the wheel is read anew.
        steps = _ElfRepair(job, tree, request, relinked)
    with origins.explaining(steps.raw, request):
        return steps.run()


def outside_libraries(job: RepairContext, tree: UnpackedWheel, request: Request) -> list[Elf]:
    """Return the libraries that a repair would bundle, and those that it would leave out."""
    steps = _ElfRepair(job, tree, request)
    return [*steps.raw.outside, *steps.llvm.external]


class _ElfRepair:
    """One wheel's repair. Making it reads and resolves the raw wheel, and changes no file."""

    def __init__(
        self,
        job: RepairContext,
        tree: UnpackedWheel,
        request: Request,
        relinked: Collection[str] = (),
    ) -> None:
        self._job = job
        self._tree = tree
        self._request = request
        self._mark = isolate.mark_of(tree)
        arch = job.platform.arch if job.platform else tags.arch_of_wheel(tree, request)
        binaries = tree.binaries()
        own = [binary for binary in binaries if isinstance(binary, Elf) and binary.arch == arch]
        self._foreign = [binary for binary in binaries if binary not in own]
        self._policies = tags.candidates(tree, request, own, arch)
        policy = self._policies[-1]  # The newest leaves the most libraries to the system.
        self._settings = dataclasses.replace(job.settings, repair=request.settings)
        tagged = dataclasses.replace(tree, tags=frozenset([Tag("py3", "none", policy.tag)]))
        self._raw_wheel = self_audit.subject(tagged, own, self._settings)
        self._tools = RepairTools(job, policy.libc, request.settings.timeout)
        self._mentions = Mentions(tree, own)
        resolver = ElfMachineResolver(tree, own, policy, request, self._mentions, relinked)
        self._resolver = resolver.opening(OpenedLibraries(resolver, self._mentions, request).find())
        self.raw = self._resolver.graph()
        self.llvm = PrivateLlvm(
            job,
            tree,
            request,
            self._tools,
            self._resolver,
            self._mentions,
            policy,
            outside=self.raw.outside,
            external=self._resolver.external_libraries(),
        )
        if unused := mlir_runtimes.unused(self.raw, policy, self._mentions, self.llvm.lookups):
            self._resolver = self._resolver.unlinking(unused)
            self.raw = self._resolver.graph()
            self.llvm = dataclasses.replace(self.llvm, resolver=self._resolver)

    def run(self) -> Path | None:
        tidy.restore_executable_bits(self._tree, self._resolver.own, self._job.report)
        graph, stubs = self._resolve()
        platforms = tags.choose(self._tree, self._request, self._policies, graph)
        if self._request.is_from_pipeline:
            origins.report_copies(graph.own, self._request)
        planner = ElfPlanner(
            self._tree, self._request, self._resolver, graph, self._mentions, self.llvm, stubs
        )
        edits = planner.edits(self._job.report)
        components = self._components(graph, stubs)
        # The raw files are about to be replaced, so read now what they are compared by.
        for binary in (*self.raw.binaries, *graph.binaries):
            _ = binary.definitions, binary.undefined

        debug = self._tools.scratch / "debug"
        changing = [edit for edit in edits.values() if edit.changes_anything]
        changing.sort(key=lambda edit: -edit.binary.path.stat().st_size)  # The slowest first.
        workers = min(machine.cores(), _MOST_EDITS_AT_ONCE)
        with concurrent.futures.ThreadPoolExecutor(workers) as pool:
            editing_jobs = [pool.submit(self._apply, edit, debug) for edit in changing]
            sizes = self._component_sizes()  # The linker's map is read while patchelf runs.
            for editing_job in editing_jobs:
                editing_job.result()
            packing = pool.submit(debug_data.pack, debug)
            self._remove_old_files(edits)
            self._write_metadata(components, sizes, platforms)
            self._check(graph, edits)
            return packing.result()

    def _resolve(self) -> tuple[DependencyGraph, dict[Elf, str]]:
        """Return all that will ship, and each generated stub with the library that it leads to."""
        self.llvm.prepare(self.raw)
        self._resolver = self.llvm.resolver
        stubs = self._make_lazy()
        graph = self._resolver.graph()
        advice = functools.partial(providers.how_to_declare, self._raw_wheel)
        loadable.check(self._resolver, graph, advice)
        OpenedLibraries(self._resolver, self._mentions, self._request).check(graph)
        self._resolver, forwarders = second_names.add(self._resolver, self._tools)
        if forwarders:
            graph = self._resolver.graph()
        self._mentions.add_bundled(graph.outside)
        return graph, stubs | forwarders

    def _write_metadata(
        self, components: list[sbom.Component], sizes: dict[str, int], platforms: list[str]
    ) -> None:
        commit = self._request.llvm.commit if self._request.llvm else None
        sbom.write(self._tree, components, commit, sizes)
        if self.llvm.is_present:
            sbom.record_verdict(self._tree, is_sdk=self.llvm.is_sdk)
        if self._request.options.update_tags:
            self._tree.retag(*platforms)

    def _component_sizes(self) -> dict[str, int]:
        """Return the bytes of each of LLVM's components, over the relink and the second links."""
        sizes: collections.Counter[str] = collections.Counter()
        if file := self.llvm.relinked.link_map:
            sizes.update(link_map.component_sizes(file))
        sizes.update(self._request.linked_components)
        return dict(sizes.most_common())

    def _apply(self, edit: ElfEdit, debug: Path) -> None:
        editing.apply(edit, self._tools, debug)
        self._tree.finished(edit.file)

    def _make_lazy(self) -> dict[Elf, str]:
        """Build a stub for each library of ``repair.lazy``. Map each to that library's name."""
        stubs: dict[Elf, str] = {}
        binaries = self._resolver.graph().binaries if self._request.settings.lazy else []
        for name in self._request.settings.lazy:
            users = [binary for binary in binaries if name in binary.needed]
            if not users:
                console.warn(f"nothing in the wheel links {name}, which repair.lazy lists")
                continue
            for_linking = f"{name.partition('.')[0]}.so"
            locate = self._resolver.locate
            real = locate(users[0], name) or locate(users[0], for_linking)
            # Other packages find a GPU's runtime by searching the process for its file name.
            output = self._tools.scratch / f"liblazy{len(stubs)}-{self._mark}.so"
            lazy.build(self._tools, name, real, binaries, output)
            stub = self._resolver.adopt(output)
            assert stub is not None
            console.detail(f"{name} is opened at its first call")
            stubs[stub] = name
            self._resolver = self._resolver.redirecting({(user, name): stub for user in users})
        return stubs

    def _components(self, graph: DependencyGraph, stubs: Mapping[Elf, str]) -> list[sbom.Component]:
        """Say whose code the wheel now holds."""
        llvm = self.llvm
        ours = {*llvm.shared, *llvm.runtimes, *llvm.relinked.libraries.values(), *stubs}
        others = [library.path for library in graph.outside if library not in ours]
        components = list(map(sbom.of_file, [*others, *llvm.relinked.absorbed]))
        is_linked_in = llvm.is_present or self._request.linked_components
        if is_linked_in or any(map(has_code_of_llvm, graph.own)):
            libraries = [library.path for library in llvm.shared]
            components.append(sbom.of_llvm(self._request.llvm, libraries))
        return components

    def _remove_old_files(self, edits: Mapping[Elf, ElfEdit]) -> None:
        """Remove what was renamed or dropped, and leave a launcher for each program that moved."""
        for binary in self._resolver.own:
            edit = edits.get(binary)
            if edit and edit.file == binary.path:
                continue
            binary.path.unlink()
            if edit and edit.file.parent != binary.path.parent:
                launchers.write(self._tree, binary.path)

    def _check(self, graph: DependencyGraph, edits: Mapping[Elf, ElfEdit]) -> None:
        """Read the files that were written, and hold them against the raw ones and the audit."""
        tree = self._tree
        results = {
            binary: elf.require(edit.file) if edit.changes_anything else binary
            for binary, edit in edits.items()
        }
        after = Resolver({result: tree.install_path(result.path) for result in results.values()})
        replaced = {*self.llvm.relinked.libraries, *self._resolver.replacements}
        comparison = BindingCheck(after, results, edits, self._resolver.replacement, replaced)
        comparison.check(self.raw.closures, graph.closures)
        left_out = (need.file for need in self._resolver.left_out)
        settings = self_audit.leaving_out(self._settings, self._request.settings, left_out)
        binaries: Sequence[Binary] = [*results.values(), *self._foreign]
        changed = {tree.member(edit.file) for edit in edits.values() if edit.needs_patchelf}
        skipped = () if self._request.options.check_isa else (self_audit.CPU_RULE,)
        self_audit.check(self_audit.subject(tree, binaries, settings), changed, skipped)
