"""Repeats the project's own links, with only the parts of LLVM that the wheel uses.

A linker cannot drop what a library exports. Say ``libcore.so`` was linked with LLVMSupport, and
``libuser.so`` takes ``llvm::getULEB128Size`` from it. The recorded command runs again with
``--gc-sections`` and a version script that lists the project's own exports, the C functions and
that one name. The result replaces the first file only if it offers the rest, and needs no more.
"""

import dataclasses
import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary import static_archive
from wheelyard._core import console, files
from wheelyard._facts import llvm_names
from wheelyard._facts.name_facts import NameFacts
from wheelyard._link.records import CannotRepeatLinkError, RecordedLink
from wheelyard._llvm import backends
from wheelyard._repair import constructors, shared_link
from wheelyard._repair.hiding_link import HidingLink
from wheelyard._repair.request import Request
from wheelyard._repair.second_link import SecondLinkResult
from wheelyard._systems.linux import link_map, loader
from wheelyard._systems.linux.binary import elf, elf_h, strip
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.link import (
    command_line,
    comparison,
    dialect,
    exports,
    libraries,
    processes,
    scratch_paths,
)
from wheelyard._systems.linux.link.command_line import ElfLinkCommand
from wheelyard._systems.linux.link.corrections import Corrections
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler


class ElfSecondLink(HidingLink[Elf]):
    is_only_way = False

    @property
    def has_shared_llvm(self) -> bool:
        inside = {binary.soname for binary in self.own}
        needed = {name for binary in self.binaries for name in binary.needed} - inside
        return any(map(loader.LLVM_LIBRARY.fullmatch, needed))

    def repeat(self, binary: Elf, link: RecordedLink, folder: Path) -> SecondLinkResult:
        if strip.trailing_data(binary.path):
            raise CannotRepeatLinkError("the build added data to its end")
        self._refuse_own_layout(binary, link)
        link = self._with_tools(link, folder)
        if not self.verdict.is_open and (shared := self._shared_copies(binary)):
            try:
                return self._link(binary, link, folder, shared)
            except CannotRepeatLinkError as error:
                console.detail(f"{binary.path.name} keeps its own copy of LLVM too: {error}")
        return self._link(binary, link, folder, [])

    def finish(self, results: Mapping[Path, Path]) -> Request:
        self.lookups.read_binaries()
        if self.verdict.needs_answer:
            whole = sum(member.stat().st_size for member in results)
            raise self.verdict.question(whole, sum(new.stat().st_size for new in results.values()))
        facts = NameFacts(self.verdict, self.lookups, self.names)
        return dataclasses.replace(self.request, names=facts)

    def forcing_in(self, member: constructors.LostMember, folder: Path) -> list[str]:
        """It comes from an archive of the same name, so that --exclude-libs still hides it."""
        (folder / member.archive).write_bytes(static_archive.holding(member.contents))
        return ["--whole-archive", str(folder / member.archive), "--no-whole-archive"]

    def _refuse_own_layout(self, binary: Elf, link: RecordedLink) -> None:
        """Refuse to add --gc-sections to a link whose script lays out the sections.

        Such a script may gather a table that no code refers to, and has needed no KEEP so far.
        """
        words = (word.lstrip("-") for word, _ in dialect.taken_apart(link.command))
        choices = [word for word in words if word in ("gc-sections", "no-gc-sections")]
        if choices[-1:] == ["gc-sections"]:  # The last one counts.
            return
        for file in filter(Path.is_file, self.records[binary].inputs):
            if re.search(r"\bSECTIONS\s*\{", dialect.script_in(file)):
                raise CannotRepeatLinkError(
                    f"{file.name} lays out its sections, and the link has no --gc-sections"
                )

    def _with_tools(self, link: RecordedLink, folder: Path) -> RecordedLink:
        """Return the link with its environment.

        The pipeline's link gets the locked compiler, which may have left the cache since.
        """
        job = self.job
        command = link.command
        env = scratch_paths.variables(link, folder)
        if job.platform and self.request.is_from_pipeline:
            compiler = LockedCompiler.of(job.context, job.platform, job.settings)
            env = compiler.env(job.scratch)
            if Path(command[0]).name == "ld.lld":
                command = [str(compiler.bin / "ld.lld"), *command[1:]]
        env |= {"CCACHE_DISABLE": "1", "LC_ALL": "C"}
        return dataclasses.replace(link, command=command, env=env)

    def _shared_copies(self, binary: Elf) -> list[Elf]:
        """Return the libLLVM and libMLIR that a binary links, if it holds their code itself too."""
        linked = [library for library in self._outside_libraries if library.soname in binary.needed]
        whole = [library for library in linked if loader.WHOLE_LLVM.fullmatch(library.soname)]
        own = {symbol.name for symbol in binary.symbols if symbol.defined and not symbol.weak}
        return whole if any(own & library.exports for library in whole) else []

    def _link(
        self, binary: Elf, link: RecordedLink, folder: Path, shared: Sequence[Elf]
    ) -> SecondLinkResult:
        """Link once. What the ``shared`` libraries have, apart from the C API, may leave it."""
        command = ElfLinkCommand.parse(link.command)
        output = folder / "output"
        written = scratch_paths.output_name(link)
        (link.cwd / written).parent.mkdir(parents=True, exist_ok=True)

        def run(title: str, first: Sequence[str], last: Sequence[str]) -> str:
            words = command.spelled(first, last, written, folder / "link.rsp")
            return self.run(title, words, link.cwd, link.env)

        version = run("asking which linker the project uses", [], ["--version"])
        is_lld = command_line.is_lld(version)
        dropping = command_line.dropping(version, icf=self.settings.icf)
        known = [*self.binaries, *self._outside_libraries, *self.loaded_from_outside]
        neighbours = processes.beside(binary, known, self.lookups)
        kept = self.looked_up(binary)
        hidden = exports.unused(binary, neighbours, self.names, kept)
        private_stubs = set(backends.entry_points(self.dropped_backends)) - binary.exports
        in_script = hidden | private_stubs
        stubs = self._stubs(command, link, folder)
        first = command_line.preferring(shared, binary)
        elsewhere = {name for library in shared for name in library.exports & binary.exports}
        elsewhere = {name for name in elsewhere if not llvm_names.is_c_api(name)}
        from_archives: set[str] = set()
        if self.dropped_backends:
            hidden |= exports.going_with_their_code(binary, neighbours, self.names, kept)
            from_archives = (binary.exports & self.names.installed) - hidden - elsewhere
        needed = libraries.staying(
            binary, self.binaries, self.loaded_from_outside, self.lookups.among
        )
        loaded = libraries.words_for(needed, command.arguments, self.records[binary].inputs)
        corrections = Corrections(binary, folder / "exports.map", in_script, from_archives, loaded)
        corrections.write_script()
        last = [
            *command_line.as_installed(binary),
            *_stack_option(binary),
            f"--version-script={folder / 'exports.map'}",
            *dropping,
            *(["--trace", "--trace"] if stubs else []),  # GNU ld names members only if asked twice.
            *(command.writing_map(folder / "link.map") if is_lld else []),
        ]

        def try_once(words: Sequence[str]) -> str:
            before = [*words, *first, *corrections.first]
            said = run(f"the second link of {binary.path.name}", before, last + corrections.last)
            (link.cwd / written).replace(output)
            return said

        def link_after(words: Sequence[str]) -> str:
            said = try_once(words)
            return try_once(words) if corrections.learn_from(elf.require(output)) else said

        def link_and_measure() -> Mapping[str, int]:
            self.link_without_backends(binary, link_after, stubs, folder)
            return link_map.component_sizes(folder / "link.map") if is_lld else {}

        (folder / "link.rsp").unlink()  # It was the question's, and is no input.
        added = [*stubs, *first, *last, *sorted(from_archives), *needed]
        components = shared_link.once(self.job, link, added, output, link_and_measure)
        new = elf.require(output)
        comparison.check_symbols(binary, new, hidden, elsewhere)
        comparison.check_loading(binary, new, needed)
        comparison.check_sections(binary, new)
        self._remove_as_the_build_did(binary, new)
        return SecondLinkResult(output, components)

    def _remove_as_the_build_did(self, old: Elf, new: Elf) -> None:
        """Take the sections out of the result that the build took out after the first link."""
        present = {section.name for section in old.sections}
        linked = self.records[old].sections
        removed = set()
        for section in new.sections:
            # A record does not list what a debugger reads.
            was_linked = section.name in linked or strip.is_for_debuggers(section.name)
            if was_linked and section.name not in present:
                if section.flags & elf_h.SHF_ALLOC:
                    raise CannotRepeatLinkError(
                        f"the build removed its section {section.name} after linking it"
                    )
                removed.add(section.name)
        if removed:
            with files.replacing(new.path) as partial:
                strip.write_without(new.path, partial, removed)

    def _stubs(self, command: ElfLinkCommand, link: RecordedLink, folder: Path) -> list[str]:
        """Compile empty entry points for the dropped backends, and return the linker's words."""
        if not self.dropped_backends:
            return []
        source, stubs = folder / "backends.c", folder / "backends.o"
        source.write_text(backends.stub_source(self.dropped_backends), "utf-8")
        words = [*command.compiler, "-fPIC", "-c", "-x", "c", str(source), "-o", str(stubs)]
        self.run("compiling the backends' stubs", words, link.cwd, link.env)
        # Under --whole-archive a backend's own functions come in too, and the first one wins.
        return [str(stubs), "--allow-multiple-definition"]

    @functools.cached_property
    def own(self) -> list[Elf]:
        return [each for each in self.binaries if not loader.WHOLE_LLVM.fullmatch(each.soname)]

    @functools.cached_property
    def _outside_libraries(self) -> list[Elf]:
        """LLVM's own shared libraries, if the wheel links some beside the archives."""
        folders = [self.request.llvm.prefix / "lib"] if self.request.llvm else []
        inside = {binary.soname for binary in self.binaries}
        needed = {name for binary in self.binaries for name in binary.needed} - inside
        paths = [folder / name for name in sorted(needed) for folder in folders]
        of_llvm = [path for path in paths if path.name.lower().startswith(("libllvm", "libmlir"))]
        return [elf.require(path) for path in of_llvm if path.is_file()]


def _stack_option(binary: Elf) -> list[str]:
    """Return the option that keeps the stack as executable as it is now.

    The build may have changed that with patchelf, which leaves every section as it was.
    """
    stacks = (segment for segment in binary.segments if segment.kind == elf_h.PT_GNU_STACK)
    return ["-zexecstack" if stack.flags & elf_h.PF_X else "-znoexecstack" for stack in stacks]
