"""Repeats the project's own links, with only the parts of LLVM that the wheel uses.

A linker cannot drop what a library exports. Say ``libcore.so`` was linked with LLVMSupport, and
``libuser.so`` takes ``llvm::getULEB128Size`` from it. The recorded command runs again with
``--gc-sections`` and a version script that lists the project's own exports, the C functions and
that one name. The result replaces the first file only if it offers the rest, and needs no more.
"""

import collections
import dataclasses
import functools
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.malformed import mapped
from wheelyard._core import console, files
from wheelyard._core.errors import CommandError
from wheelyard._facts import llvm_names, sdk
from wheelyard._facts.llvm_names import LlvmNames
from wheelyard._facts.lookups import Lookups
from wheelyard._facts.name_facts import NameFacts
from wheelyard._llvm import backends
from wheelyard._llvm.install import Install
from wheelyard._repair.request import RepairContext, Request, matcher
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf, strip
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.link import command_line, exports, links, recorder
from wheelyard._systems.linux.link.links import CannotLinkAgainError, RecordedLink
from wheelyard._systems.linux.repair import relink
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._wheel.unpacked import UnpackedWheel

# The linker's own sections come and go with the code that needs them.
_GENERATED_SECTIONS = (
    *(".rela", ".relro", ".got", ".plt", ".iplt", ".gnu", ".eh_frame", ".gcc_except_table"),
    *(".rodata", ".data", ".tdata", ".tm_clone_table", ".llvm", ".stapsdt", ".note"),
)


def run(job: RepairContext, wheel: UnpackedWheel, request: Request, raw: Path) -> Request:
    """Replace each binary whose link is recorded in the entry ``raw``, where that is safe.

    Return the request for the repair, with what was found out here.
    """
    sizes: collections.Counter[str] = collections.Counter()
    llvm = request.llvm
    if not (llvm and job.settings.shrink.link_again):
        return request
    binaries = [binary for binary in wheel.binaries() if isinstance(binary, Elf)]
    linker = _Linker(job, wheel, llvm, raw, binaries)
    # Choose everything first: the binaries are read from the files that are about to be replaced.
    results: dict[Path, Path] = {}
    for copies in _identical_groups(binaries):
        binary = copies[0]
        if not (links.is_recorded(raw, binary.build_id) or linker.exports_llvm(binary)):
            continue
        try:
            output, components = linker.link(binary)
        except CannotLinkAgainError as error:
            is_asked_for = job.settings.shrink.targets or job.settings.shrink.icf
            report = console.warn if is_asked_for else console.detail
            report(f"{wheel.member(binary.path)} keeps its first link: {error}")
            continue
        sizes.update(components)
        results |= dict.fromkeys((copy.path for copy in copies), output)
    if not results:
        return request
    linker.lookups.read_binaries()
    if linker.verdict.needs_answer:
        whole = sum(member.stat().st_size for member in results)
        raise linker.verdict.question(whole, sum(path.stat().st_size for path in results.values()))
    for member, output in results.items():
        before = console.megabytes(member.stat().st_size)
        shutil.copyfile(output, member)
        after = console.megabytes(member.stat().st_size)
        console.detail(f"linked {wheel.member(member)} again: {before} -> {after}, unpacked")
    facts = NameFacts(linker.verdict, linker.lookups, linker.names)
    return dataclasses.replace(request, linked_components=dict(sizes.most_common()), names=facts)


class _Linker:
    def __init__(
        self,
        job: RepairContext,
        wheel: UnpackedWheel,
        llvm: Install,
        raw: Path,
        binaries: Sequence[Elf],
    ) -> None:
        self._job = job
        self._wheel = wheel
        self._llvm = llvm
        self._raw = raw
        self._binaries = binaries
        self._settings = job.settings.shrink

    def link(self, binary: Elf) -> tuple[Path, Mapping[str, int]]:
        """Return the new file, and the sizes of LLVM's components in it."""
        if self.verdict.is_sdk:
            raise CannotLinkAgainError("the wheel is an SDK, and others may use any of its symbols")
        if not links.is_recorded(self._raw, binary.build_id):
            raise CannotLinkAgainError("it was not linked by the locked lld, with a build ID")
        folder = self._job.scratch / "link-again" / binary.build_id
        files.remove_tree(folder)
        link = links.restore(self._raw, binary.build_id, self._job.context.cache, folder / "build")
        _refuse_later_edits(binary, link)
        if not self.verdict.is_open and (shared := self._shared_copies(binary)):
            try:
                return self._repeat(binary, link, folder, shared)
            except CannotLinkAgainError as error:
                console.detail(f"{binary.path.name} keeps its own copy of LLVM too: {error}")
        return self._repeat(binary, link, folder, [])

    def exports_llvm(self, binary: Elf) -> bool:
        """Say whether a binary offers a static LLVM, which a second link could have cut down."""
        return binary in self._holders and bool(llvm_names.exposed(binary.exports))

    def _shared_copies(self, binary: Elf) -> list[Elf]:
        """Return the libLLVM and libMLIR that a binary links, if it holds their code itself too."""
        linked = [library for library in self._outside_libraries if library.soname in binary.needed]
        whole = [library for library in linked if loader.WHOLE_LLVM.fullmatch(library.soname)]
        own = {symbol.name for symbol in binary.symbols if symbol.defined and not symbol.weak}
        return whole if any(own & library.exports for library in whole) else []

    def _repeat(
        self, binary: Elf, link: RecordedLink, folder: Path, shared: Sequence[Elf]
    ) -> tuple[Path, Mapping[str, int]]:
        """Link once. What the ``shared`` libraries have, apart from the C API, may leave it."""
        neighbours = exports.in_one_process(binary, [*self._binaries, *self._outside_libraries])
        hidden = exports.unused(binary, neighbours, self.names, self._kept(binary))
        (folder / "exports.map").write_text(command_line.version_script(binary, hidden), "utf-8")
        output = folder / "output"
        arguments = [
            *self._backend_stubs,
            *command_line.preferring(shared, binary),
            *command_line.without_replaced_options(link.arguments),
            *command_line.as_installed(binary),
            f"--version-script={folder / 'exports.map'}",
            "--undefined-version",
            "--gc-sections",
            "-znostart-stop-gc",  # Keeps a section that code finds through `__start_NAME`.
            *(["--icf=all"] if self._settings.icf else []),
            "--no-demangle",
            f"-Map={folder / 'link.map'}",
            *("-o", str(output)),
        ]
        (folder / "link.rsp").write_text("\n".join(map(shlex.quote, arguments)), "utf-8")
        self._run(f"linking {binary.path.name} again", link.cwd, "ld.lld", f"@{folder}/link.rsp")
        elsewhere = {name for library in shared for name in library.exports & binary.exports}
        elsewhere = {name for name in elsewhere if not llvm_names.is_c_api(name)}
        _check(binary, elf.require(output), hidden, elsewhere, self._binaries)
        return output, relink.components(folder / "link.map")

    @functools.cached_property
    def verdict(self) -> sdk.SdkVerdict:
        called = {}
        for binary in self._own:
            is_recorded = links.is_recorded(self._raw, binary.build_id)
            # LLVM calls its loaders too, so the finished library cannot tell who brought one in.
            if is_recorded and not binary.is_program and sdk.loader_among(binary.exports):
                called[binary.path] = _loader_called_by(
                    links.own_inputs(self._raw, binary.build_id)
                )
        setting = self._job.settings.repair.sdk
        return sdk.decide(
            setting, self._wheel.files(), self._own, called=called, lookups=self.lookups
        )

    def _kept(self, binary: Elf) -> set[str]:
        """Return the exports that something may reach without linking them."""
        if self.verdict.is_open:
            return binary.exports
        listed = filter(matcher(self._job.settings.repair.keep), binary.exports)
        return self.lookups.among(binary.exports).union(listed, self.names.unsure)

    @functools.cached_property
    def _own(self) -> list[Elf]:
        return [each for each in self._binaries if not loader.WHOLE_LLVM.fullmatch(each.soname)]

    @functools.cached_property
    def _holders(self) -> list[Elf]:
        return list(filter(formats.holds_llvm, self._own))

    @functools.cached_property
    def lookups(self) -> Lookups:
        return Lookups(self._wheel.files(), self._own, self._holders)

    @functools.cached_property
    def names(self) -> LlvmNames:
        names = LlvmNames(self.lookups.headers)
        names.add(self._own, self._holders, self._llvm.libraries)
        return names

    @functools.cached_property
    def _outside_libraries(self) -> list[Elf]:
        """LLVM's own shared libraries, if the wheel links some beside the archives."""
        inside = {binary.soname for binary in self._binaries}
        needed = {name for binary in self._binaries for name in binary.needed} - inside
        paths = [self._llvm.prefix / "lib" / name for name in sorted(needed)]
        of_llvm = [path for path in paths if path.name.lower().startswith(("libllvm", "libmlir"))]
        return [elf.require(path) for path in of_llvm if path.is_file()]

    @functools.cached_property
    def _backend_stubs(self) -> list[str]:
        assert self._job.platform is not None
        available = backends.in_archives(self._llvm.prefix / "lib")
        dropped = backends.unwanted(available, self._settings.targets, self._job.platform)
        if not dropped:
            return []
        folder = self._job.scratch / "link-again"
        (folder / "backends.c").write_text(backends.stub_source(dropped), "utf-8")
        self._run("compiling the backends' stubs", folder, "gcc", "-c", "-fPIC", "backends.c")
        # Under --whole-archive a backend's own functions come in too, and the first one wins.
        return [str(folder / "backends.o"), "--allow-multiple-definition"]

    def _run(self, title: str, cwd: Path, program: str, *arguments: str) -> None:
        job = self._job
        assert job.platform is not None
        compiler = LockedCompiler.of(job.context, job.platform, job.settings)
        env = compiler.env(job.scratch) | {"CCACHE_DISABLE": "1"}
        command = [str(compiler.bin / program), *arguments]
        try:
            job.runner.run(title, command, env=env, cwd=cwd, timeout=job.settings.repair.timeout)
        except CommandError as error:
            raise CannotLinkAgainError(error.cause) from None


def _loader_called_by(objects: Sequence[Path]) -> str:
    """Return the plain name of a loader of plugins that one of these files refers to."""
    for path in objects:
        with mapped(path) as data:
            for start, plain in sdk.LOADERS.items():
                if data.find(start.encode()) >= 0:
                    return plain
    return ""


def _identical_groups(binaries: Sequence[Elf]) -> list[list[Elf]]:
    """A wheel holds each symlink to a library as a copy of it."""
    counts = collections.Counter(binary.build_id for binary in binaries)
    groups = collections.defaultdict(list)
    for binary in binaries:
        may_be_a_copy = counts[binary.build_id] > 1
        groups[files.sha256(binary.path) if may_be_a_copy else binary.build_id].append(binary)
    return list(groups.values())


def _refuse_later_edits(binary: Elf, link: RecordedLink) -> None:
    """A second link would undo whatever the build did to the file after the first."""
    _, sections = recorder.sections_of(binary.path)
    edited = [name for name in sections if sections[name] != link.sections.get(name)]
    if edited:
        raise CannotLinkAgainError(f"the build edited its section {edited[0]} after linking it")
    if strip.trailing_data(binary.path):
        raise CannotLinkAgainError("the build added data to its end")


def _check(
    old: Elf, new: Elf, hidden: set[str], elsewhere: set[str], members: Sequence[Elf]
) -> None:
    """The new file must offer the rest of what the old one did, and need nothing more.

    ``elsewhere`` are its exports that it may now take from a library that it links.
    """
    for name, version in old.definitions.items():
        if name not in hidden and name not in elsewhere and new.definitions.get(name) != version:
            raise CannotLinkAgainError(f"a second link does not export {name}")
    if more := sorted(new.imports - old.imports - elsewhere):
        raise CannotLinkAgainError(f"a second link would import {more[0]}")
    own = {member.soname or member.path.name for member in members}
    lost = set(old.needed) - set(new.needed)
    if not set(new.needed) <= set(old.needed) or lost & own or new.interpreter != old.interpreter:
        raise CannotLinkAgainError("a second link would load other libraries")
    kept_sections = {section.name for section in new.sections}
    for section in old.sections:
        if section.name not in kept_sections and not section.name.startswith(_GENERATED_SECTIONS):
            raise CannotLinkAgainError(f"a second link would drop its section {section.name}")
