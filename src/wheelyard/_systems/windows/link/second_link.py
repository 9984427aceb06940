"""Repeats a link for Windows, without the backends that ``targets`` leaves out.

A DLL exports only what it was told to, so every export stays. What is left to gain is the
backends, and folded functions.

A release link has dropped its unused code already. One with /DEBUG has not, and gets no /OPT:REF
here: that would also drop self-registering objects and the entries of a table in ``.rdata``, and
nothing in the result shows such a loss.
"""

import collections
import dataclasses
import functools
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._core import console
from wheelyard._facts import sdk
from wheelyard._link.records import CannotRepeatLinkError, RecordedLink
from wheelyard._llvm import backends
from wheelyard._repair.request import Request
from wheelyard._repair.second_link import SecondLink, SecondLinkResult
from wheelyard._systems.windows import pe, pe_layout, tags
from wheelyard._systems.windows.link import command_line, dialect, stubs
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair import pdbs

_SYMBOLS = "symbols"  # The folder for the new PDB file, beside the new binary.
# These come and go with the code that needs them.
_GENERATED_SECTIONS = (
    *(b".data", b".rdata", b".pdata", b".idata", b".reloc", b".tls", b"_RDATA"),
    *(b".00cfg", b".gfids", b".textbss"),
)
# These only shrink with it. Any other may be a table that code walks from end to end.
_SHRINKING_SECTIONS = (
    *(b".text", b".CRT", b".didat", b".edata", b".xdata", b".rsrc", b".buildid", b".msvcjmc"),
    *(b".fptable", b".gehcont", b".giats", b".gxfg", b".retplne", b".voltbl"),
)
_CXX_RUNTIME = re.compile(r"(msvcp|vcruntime)\d\w*\.dll")
# What LLVM's dropped code may have been alone in using, apart from Windows' own DLLs.
_MAY_BE_DROPPED = re.compile(
    r"((msvcp|vcruntime)\d\w*|ucrtbased|(lib)?(z|zlib\w*|zstd|xml2|ffi[-\d]*|z3))\.dll"
)


class WindowsSecondLink(SecondLink[Pe]):
    @functools.cached_property
    def is_sdk(self) -> bool:
        return sdk.decide(self.request.settings.sdk, self.wheel.files()).is_sdk

    def repeat(self, binary: Pe, link: RecordedLink, folder: Path) -> SecondLinkResult:
        linker, arguments = command_line.parts(link)
        if not command_line.drops_unused_code(arguments):
            console.detail(f"the link of {binary.path.name} keeps unused code. /OPT:REF drops that")
        if not (self.settings.targets or self.settings.icf):
            raise CannotRepeatLinkError("on Windows, only `targets` and `icf` change a link")
        layout = pe_layout.read(binary.path)
        if layout.is_signed or layout.has_payload:
            raise CannotRepeatLinkError("the build signed it, or added data to its end")
        # The linker writes this name into the file, and the wheel may have it under another.
        output = folder / "out" / Path(dialect.values("out", arguments)[-1]).name
        (output.parent / _SYMBOLS).mkdir(parents=True)
        stubs = self._stubs(binary, folder)
        arguments = [
            *command_line.without_replaced_options(arguments),
            *(command_line.folding(arguments) if self.settings.icf else ()),
            *("/INCREMENTAL:NO", "/Brepro", f"/OUT:{output}"),
            *(["/VERBOSE"] if stubs else []),
        ]
        if binary.pdb:
            symbols = output.parent / _SYMBOLS / binary.pdb.name
            arguments += [f"/PDB:{symbols}", f"/PDBALTPATH:{binary.pdb.path}"]
        env = {**link.env, "TMP": str(folder)}
        for name in command_line.ARGUMENT_VARIABLES:  # Their words are in the response file now.
            env.pop(name, None)

        def link_after(inputs: Sequence[str]) -> str:
            (folder / "link.rsp").write_bytes(command_line.response_file([*inputs, *arguments]))
            command = [*linker, f"@{folder / 'link.rsp'}"]
            return self.run(f"the second link of {binary.path.name}", command, link.cwd, env)

        said = self.link_without_backends(binary, link_after, stubs, folder)
        if f"LNK{command_line.LOST_DEBUG_DATA}" in said:
            raise CannotRepeatLinkError("its debug data is in the compiler's PDB files. Use /Z7")
        _check(binary, layout, output, {each.path.name.lower() for each in self.binaries})
        return SecondLinkResult(output)

    def finish(self, results: Mapping[Path, Path]) -> Request:
        """Put each new PDB file where the repair looks for it, and in the place of the old one."""
        folders = []
        in_wheel = [file for file in self.wheel.files() if file.suffix.lower() == ".pdb"]
        for binary in self.binaries:
            if binary.pdb and binary.path in results:
                folders.append(results[binary.path].parent / _SYMBOLS)
                for file in in_wheel:
                    if pdbs.is_the_file(binary.pdb, file):
                        shutil.copyfile(folders[-1] / binary.pdb.name, file)
        return dataclasses.replace(self.request, search=[*self.request.search, *folders])

    def _stubs(self, binary: Pe, folder: Path) -> list[str]:
        if not self.dropped_backends:
            return []
        (arch,) = binary.arches
        if arch not in stubs.ARCHES:
            raise CannotRepeatLinkError(f"wheelyard has no stubs of backends for {arch}")
        file = folder / "backends.obj"
        file.write_bytes(stubs.object_file(backends.entry_points(self.dropped_backends), arch))
        return [str(file)]


def _check(old: Pe, old_layout: pe_layout.PeLayout, output: Path, own: set[str]) -> None:
    """Refuse a new file with other exports, with more imports, or that drops an ``own`` DLL."""
    new = pe.read(output) if output.is_file() else None
    if new is None or (new.arches, new.is_program) != (old.arches, old.is_program):
        raise CannotRepeatLinkError("a second link makes another kind of file")
    if lost := old.exports - new.exports:
        raise CannotRepeatLinkError(f"a second link does not export {min(lost)}")
    if more := new.exports - old.exports:  # That would change the numbers of the others.
        raise CannotRepeatLinkError(f"a second link would export {min(more)}")
    for before, after in ((old.taken, new.taken), (old.delayed, new.delayed)):
        for dll, symbols in after.items():
            # With a backend gone, another copy of an inline function may take more of the runtime.
            if dll not in before or not (symbols <= before[dll] or _CXX_RUNTIME.fullmatch(dll)):
                raise CannotRepeatLinkError(f"a second link would import more from {dll}")
    # Loading a DLL may be all that a file wants of it, since that runs its constructors.
    for dll in sorted(old.taken.keys() - new.taken.keys()):
        if dll in own or not (tags.is_part_of_windows(dll) or _MAY_BE_DROPPED.fullmatch(dll)):
            raise CannotRepeatLinkError(f"a second link would not load {dll}")
    _check_sections(old_layout, pe_layout.read(output))


def _check_sections(old: pe_layout.PeLayout, new: pe_layout.PeLayout) -> None:
    before, after = _sizes(old), _sizes(new)
    for section in (section for section in before if section not in _GENERATED_SECTIONS):
        name = section.decode("latin-1")
        if section not in after:
            raise CannotRepeatLinkError(f"a second link would drop its section {name}")
        if after[section] < before[section] and section not in _SHRINKING_SECTIONS:
            raise CannotRepeatLinkError(f"a second link would drop part of its section {name}")


def _sizes(layout: pe_layout.PeLayout) -> collections.Counter[bytes]:
    """Add up the sections of each name. Parts with other flags become sections of their own."""
    sizes: collections.Counter[bytes] = collections.Counter()
    for section in layout.sections:
        sizes[section.name] += section.virtual_size
    return sizes
