"""Repeats a link for macOS, with only the parts of LLVM that the wheel uses.

The recorded command runs again with ``-dead_strip``, and with a list of exports that lacks the C++
symbols of LLVM's which nothing reaches.
"""

import functools
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from wheelyard._binary import static_archive
from wheelyard._link.records import CannotRepeatLinkError, RecordedLink
from wheelyard._llvm import backends
from wheelyard._repair.hiding_link import HidingLink
from wheelyard._repair.second_link import SecondLinkResult
from wheelyard._systems.macos import macho
from wheelyard._systems.macos.edit import seals, writing
from wheelyard._systems.macos.edit.commands import SliceEdit
from wheelyard._systems.macos.link import command_line, comparison, exports
from wheelyard._systems.macos.link.command_line import for_linker
from wheelyard._systems.macos.macho import MachO

_MADE_BY_THE_LINKER = {"_mh_execute_header"}
_NO_ICF = "Apple's linker cannot fold functions, so link with -fuse-ld=lld or leave icf out here."


class MacSecondLink(HidingLink[MachO]):
    def repeat(self, binary: MachO, link: RecordedLink, folder: Path) -> SecondLinkResult:
        self._refuse_what_must_stand(binary)
        # The signature has the file's name in it. Time stamps of objects would go into the symbols.
        output = folder / "out" / binary.path.name
        output.parent.mkdir()
        env = {**link.env, "ZERO_AR_DATE": "1", "TMPDIR": str(folder)}
        command = command_line.without_replaced_options(
            link.command, lists_exports=bool(binary.exports)
        )
        command += [*command_line.as_installed(binary), "-Qunused-arguments", "-o", str(output)]
        folds = self.settings.icf and self._is_lld(command, link.cwd, env)
        command += for_linker("-dead_strip")
        if folds:
            command += for_linker("--icf=all")

        required, optional = self._exports(binary)
        if binary.exports:
            listing = exports.listing(required, optional)
            (folder / "exports.txt").write_text(listing, "latin-1")
            command += for_linker("-exported_symbols_list", str(folder / "exports.txt"))
        stubs = []
        if self.dropped_backends:
            source = command_line.stub_source(backends.entry_points(self.dropped_backends))
            (folder / "backends.s").write_text(source, "utf-8")
            stubs.append(str(folder / "backends.s"))
            # With a source file and -g, the compiler would go on to run dsymutil.
            command.append("-g0")
            command += for_linker("-why_load")  # With -t, ld64 also lists members that it leaves.

        def link_after(inputs: Sequence[str]) -> str:
            words = command_line.with_first_inputs(command, inputs)
            return self.run(f"the second link of {binary.path.name}", words, link.cwd, env)

        self.link_without_backends(binary, link_after, stubs, folder)
        new = macho.read(output) if output.is_file() else None
        _edit_as_installed(binary, comparison.checked(binary, new, required))
        return SecondLinkResult(output, unfolded=_NO_ICF if self.settings.icf and not folds else "")

    def _refuse_what_must_stand(self, binary: MachO) -> None:
        if self.verdict.host:
            raise CannotRepeatLinkError(
                f"{self.verdict.host}, and a plugin may call any part of LLVM."
                " If none does, set repair.sdk = false, or pass --no-sdk"
            )
        if len(binary.slices) > 1:
            raise CannotRepeatLinkError("it has several architectures. Build a wheel for each")
        if seals.is_developers(binary):
            raise CannotRepeatLinkError("it has a developer's signature. Sign it after the repair")
        if seal := seals.seal_of(binary):
            raise CannotRepeatLinkError(seal)

    def _exports(self, binary: MachO) -> tuple[set[str], set[str]]:
        """Return the exports that must stay, and those that may leave with a backend."""
        known = [*self.binaries, *self._outside_libraries, *self.loaded_from_outside]
        others = [other for other in known if not _is_copy(other, binary)]
        reached = self.looked_up(binary) | exports.shared_with(binary, others)
        hidden = exports.of_llvm(binary, self.names) - reached
        staying = binary.exports - hidden
        optional = staying & _MADE_BY_THE_LINKER
        for archive in self.records[binary].llvm_inputs:
            if backends.owner_of(archive) in self.dropped_backends:
                optional |= static_archive.defined_among(archive, staying - reached)
        optional.difference_update(backends.entry_points(self.dropped_backends))
        return staying - optional, optional

    @functools.cached_property
    def _outside_libraries(self) -> list[MachO]:
        """The dylibs that repair may bundle: the links' inputs, and LLVM's own."""
        needed = {PurePosixPath(name).name for binary in self.binaries for name in binary.needed}
        paths = [path for record in self.records.values() for path in record.inputs]
        paths += [folder / name for folder in self.llvm_folders for name in sorted(needed)]
        files = {path.resolve() for path in paths if path.suffix == ".dylib" and path.is_file()}
        libraries = filter(None, map(macho.read, sorted(files)))
        return [each for each in libraries if not any(_is_copy(each, b) for b in self.binaries)]

    def _is_lld(self, command: Sequence[str], cwd: Path, env: dict[str, str]) -> bool:
        """Say whether a command starts lld. Apple's linker fails on ``--version``."""
        try:
            said = self.run("asking the linker", [*command, *for_linker("--version")], cwd, env)
        except CannotRepeatLinkError:
            return False
        return "LLD" in said


def _is_copy(one: MachO, other: MachO) -> bool:
    return one is other or (bool(one.build_id) and one.build_id == other.build_id)


def _edit_as_installed(old: MachO, new: MachO) -> None:
    """Repeat what install_name_tool and strip did after the first link."""
    (before,), (after,) = old.slices, new.slices
    names = {
        linked.name: installed.name
        for linked, installed in zip(after.libraries, before.libraries, strict=True)
    }
    change = SliceEdit(after, names, before.rpaths, before.name)
    if change.lacking:
        raise CannotRepeatLinkError("a second link has no room for the names of its libraries")
    was_stripped = before.local_count <= 1  # Apple's strip leaves one local symbol, as a marker.
    writing.apply(writing.MachOEdit(new, new.path, [change], may_strip=was_stripped))
