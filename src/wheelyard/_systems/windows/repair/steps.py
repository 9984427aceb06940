"""The steps of a repair for Windows, in order: resolve, plan, edit, check."""

import dataclasses
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._facts.closure import Link
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._repair import debug_data, sbom, self_audit
from wheelyard._repair.request import RepairContext, Request
from wheelyard._systems.windows import dll_search, pe_editor
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair import naming, pdbs, twins
from wheelyard._systems.windows.repair.needs import C_RUNTIME, PeMachineResolver
from wheelyard._systems.windows.repair.placement import DllPlacement
from wheelyard._systems.windows.repair.survey import DllSurvey, listing
from wheelyard._systems.windows.tags import WindowsTag, windows_tag
from wheelyard._wheel.unpacked import UnpackedWheel

_FATAL_RULES = ("late-library", "msvc-runtime")
_RUNTIMES_LICENCE = "Microsoft Software License Terms"


@dataclass(frozen=True)
class _Edit:
    """What one binary is to become, in each of ``files``."""

    binary: Pe
    files: Sequence[Path]
    renames: Mapping[str, str]
    strips: bool
    clears_load_flags: bool
    imports: Collection[str]  # The delay-loaded DLLs that it is to import too, by their new names.

    @property
    def changes_contents(self) -> bool:
        return bool(self.renames or self.strips or self.clears_load_flags or self.imports)


def repair(job: RepairContext, tree: UnpackedWheel, request: Request) -> Path | None:
    """Repair in place, or fail. Return the archive of the symbols, if there were any."""
    return _PeRepair(job, tree, request).run()


class _PeRepair:
    def __init__(self, job: RepairContext, tree: UnpackedWheel, request: Request) -> None:
        self._job = job
        self._tree = tree
        self._request = request
        self._debug = job.scratch / "debug"
        binaries = [binary for binary in tree.binaries() if isinstance(binary, Pe)]
        self._tag = _choose_tag(tree, request, binaries)
        own = [binary for binary in binaries if binary.arches == self._tag.arches]
        self._survey = DllSurvey(tree, own, request)
        self._spares = twins.spares(self._survey)
        self._resolver = PeMachineResolver(self._survey, self._tag, self._spares)

    def run(self) -> Path | None:
        tree, survey, report = self._tree, self._survey, self._job.report
        tagged = self_audit.tagged(tree, self._tag.tag)
        closures = self._resolver.all_closures()
        settings = dataclasses.replace(self._job.settings, repair=self._request.settings)
        self._resolver.check(self_audit.subject(tagged, survey.own, settings))
        links = list(dict.fromkeys(link for closure in closures for link in closure.links))
        names = naming.choose(survey, links)
        placement = DllPlacement(survey, closures, names, self._resolver.external)
        edits = [
            self._plan(binary, placement, names, links)
            for binary in names
            if binary not in self._spares
        ]

        if self._request.settings.strip:
            pdbs.set_aside(survey, names, self._debug, report)
        self._write(edits)
        self._prune_load_orders()
        self._patch_packages(placement)
        self._report_left_out(edits)
        binaries = tree.binaries()
        bundled = [binary.path for binary in names if binary not in survey.own]
        sbom.write_for(tree, self._request.llvm, binaries, bundled, _component)
        if self._request.options.update_tags:
            tree.retag(self._tag.tag)

        left_out = [name for _, name in self._resolver.left_out]
        settings = self_audit.leaving_out(settings, self._request.settings, left_out)
        changed = {tree.member(file) for edit in edits if edit.renames for file in edit.files}
        result = self_audit.subject(tagged, binaries, settings)
        self_audit.check(result, changed, of_system=_FATAL_RULES)
        return debug_data.pack(self._debug)

    def _plan(
        self, binary: Pe, placement: DllPlacement, names: Mapping[Pe, str], links: Sequence[Link]
    ) -> _Edit:
        linked = {
            link.name: names[cast(Pe, link.library)] for link in links if link.binary is binary
        }
        renames = {old: new for old, new in linked.items() if old != new.lower()}
        has_provider = any(map(self._resolver.external.provider, binary.needed))
        may_edit = not self._survey.is_sealed(binary)
        can_strip = may_edit and pe_editor.can_strip(self._survey.layout(binary))
        # Those flags could confine the search to System32, which has none of the wheel's DLLs.
        clears_load_flags = bool(binary.load_flags and (linked or has_provider) and may_edit)
        strips = can_strip and self._request.settings.strip
        files = [folder / names[binary] for folder in placement.folders[binary]]
        imports = {linked[name].lower() for name in placement.imports[binary]}
        return _Edit(binary, files, renames, strips, clears_load_flags, imports)

    def _write(self, edits: Sequence[_Edit]) -> None:
        """Carry out the edits. All files are staged first, since one may replace another."""
        tree, own = self._tree, self._survey.own
        busy = [edit for edit in edits if edit.changes_contents or edit.files != [edit.binary.path]]
        staged = [self._stage(edit, number) for number, edit in enumerate(busy)]
        modes = {binary: binary.path.stat().st_mode & 0o777 for binary in own}
        for binary in (*self._spares, *(edit.binary for edit in busy if edit.binary in own)):
            binary.path.unlink()
        for edit, source in zip(busy, staged, strict=True):
            for file in edit.files:
                if taken := listing(file.parent).get(file.name.lower()):
                    raise WheelyardError(
                        f"{edit.binary.path.name} has to go to {tree.member(taken)}, and the wheel"
                        " has another file there.",
                        "rename that file, or move it to another folder.",
                    )
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, file)
                file.chmod(modes.get(edit.binary, 0o644))
                self._report(edit, file)
        for spare, kept in self._spares.items():
            if not spare.path.exists():  # A program beside it may have needed it after all.
                self._job.report.add("dropped", tree.member(spare.path), tree.member(kept.path))

    def _prune_load_orders(self) -> None:
        """Take the DLLs that are gone off delvewheel's lists, or its patch would fail on them."""
        for order in self._survey.load_orders:
            names = order.read_bytes().split()
            present = [name for name in names if name.decode().lower() in listing(order.parent)]
            if present != names:
                order.write_bytes(b"".join(name + b"\n" for name in present))

    def _patch_packages(self, placement: DllPlacement) -> None:
        for file, patch in placement.patches.items():
            if patch.folders or patch.early or patch.provided:
                dll_search.insert(patch, file, placement.installed(file.parent))
                for stale in file.parent.glob("__pycache__/__init__.*.pyc"):
                    stale.unlink()
                self._job.report.add("patched", self._tree.member(file))

    def _stage(self, edit: _Edit, number: int) -> Path:
        source, staged = edit.binary.path, self._job.scratch / f"edit-{number}"
        if not edit.changes_contents:
            return Path(shutil.copyfile(source, staged))
        if edit.strips:  # No address changes, so the whole old file serves a debugger.
            saved = self._debug / f"{self._tree.member(edit.files[0])}.debug"
            saved.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, saved)
        pe_editor.write(
            source,
            self._survey.layout(edit.binary),
            staged,
            edit.renames,
            strips=edit.strips,
            clears_load_flags=edit.clears_load_flags,
        )
        if edit.imports:
            pe_editor.import_at_load(staged, edit.imports)
        return staged

    def _report(self, edit: _Edit, file: Path) -> None:
        report, source = self._job.report, edit.binary.path
        member = self._tree.member(file)
        if edit.binary not in self._survey.own:
            report.add("bundled", member, str(source))
        elif source not in edit.files and file == edit.files[0]:
            report.add("renamed", member, self._tree.member(source))
        elif file != source and all(spare.path != file for spare in self._spares):
            report.add("bundled", member, self._tree.member(source))
        for old, new in edit.renames.items():
            report.add("needed", member, old, new)
        for name in sorted(edit.imports):
            report.add("needed", member, new=name)
        if edit.strips:
            report.add("stripped", member)

    def _report_left_out(self, edits: Sequence[_Edit]) -> None:
        files = {edit.binary: edit.files for edit in edits}
        for binary, name in self._resolver.left_out:
            if not is_libpython(name):
                member = self._tree.member(files[cast(Pe, binary)][0])
                self._job.report.add("excluded", member, name)


def _component(dll: Path) -> sbom.Component:
    """Describe a bundled DLL. Visual Studio's licence covers its runtime, with no text to ship."""
    component, name = sbom.of_file(dll), dll.name.lower()
    if component.texts or not (LOADER.is_compiler_runtime(name) or name in C_RUNTIME):
        return component
    return dataclasses.replace(component, licence=_RUNTIMES_LICENCE, needs_text=False)


def _choose_tag(tree: UnpackedWheel, request: Request, binaries: Sequence[Pe]) -> WindowsTag:
    """Go by ``--plat``, or else by the wheel's tag, or else by its binaries."""
    if asked := request.options.plat or request.tag:
        if tag := WindowsTag.parse(asked):
            return tag
        raise UsageError(
            f"--plat {asked} is no tag for Windows, which {tree.file_name} is for.",
            "give win_amd64, win_arm64 or win32, or leave --plat out.",
        )
    tags = [WindowsTag.parse(name) for name in sorted({tag.platform for tag in tree.tags})]
    claimed = [tag for tag in tags if tag]
    if len(claimed) == 1:
        return claimed[0]
    # Modules settle it, and failing those the DLLs. A program may be there for another machine.
    modules = [binary for binary in binaries if binary.is_module]
    deciding = modules or [binary for binary in binaries if not binary.is_program] or binaries
    if not deciding:
        return claimed[0]
    fitting = sorted({windows_tag(binary.arches[0]) for binary in deciding} - {""})
    if len(fitting) > 1:
        raise UsageError(
            f"{tree.file_name} has binaries for {' and '.join(fitting)}, and a repair serves one.",
            f"repair it once for each, as with --plat {fitting[0]}.",
        )
    main = max(deciding, key=lambda binary: windows_tag(binary.arches[0]))
    if tag := WindowsTag.parse(windows_tag(main.arches[0])):
        return tag
    raise WheelyardError(
        f"{tree.member(main.path)} is built for {main.arches[0]}, for which no wheel has a tag.",
        "build it for x64, ARM64 or x86.",
    )
