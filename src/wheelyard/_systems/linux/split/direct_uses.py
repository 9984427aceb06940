"""Finds the Linux binaries that a stand-in cannot replace, since their own file is what counts."""

import filecmp
import re

from wheelyard._binary import formats
from wheelyard._split.direct_uses import DirectUses, can_only_load, replaces_operator_new
from wheelyard._systems.linux import policy
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import mentions, own_path, spelling
from wheelyard._systems.linux.split import own_folder

# These have several names and know their path, but go by ``argv[0]``, which a launcher hands on.
_LLVMS_TOOL = re.compile(
    r"(clang(\+\+|-cl|-cpp)?|flang(-new)?|(ld\.|ld64\.)?lld|lld-link|wasm-ld|llvm-[\w-]+)(-\d+)?"
)


class LinuxUses(DirectUses[Elf]):
    def of_name(self, member: str) -> str | None:
        binary = self._binaries[member]
        if neighbour := own_path.neighbour_by_name(binary, self._files):
            return f"it may find {neighbour.name} from its own file name"
        if self._acts_on_its_name(binary):
            return "it may act on its own file name"
        if not binary.is_program and own_folder.is_resolved_by(binary):
            return "it may look for files from its real path"
        if not (binary.is_program or binary.is_module) and (name := self._interposed(member)):
            return f"it takes the place of {name}, as a library to preload does"
        return None

    def _acts_on_its_name(self, binary: Elf) -> bool:
        """Say whether a binary may behave differently under another file name."""
        is_llvms_tool = _LLVMS_TOOL.fullmatch(binary.path.name) and formats.holds_llvm(binary)
        if is_llvms_tool or not own_path.is_known(binary):
            return False
        if binary.is_program:
            return any(
                other.path.parent == binary.path.parent
                and filecmp.cmp(other.path, binary.path, shallow=False)
                for other in self._binaries.values()
                if other is not binary
            )
        # libcore.so.1 may search its path for "libcore.so", which the new name lacks too.
        name = binary.path.name
        unversioned = "".join(name.partition(".so")[:2])
        if any(text.startswith(unversioned) for text in mentions.library_names(binary)):
            return True
        return not mentions.is_llvms(name) and mentions.put_together(unversioned, [binary])

    def _interposed(self, member: str) -> str | None:
        """Return a function of the system's that a library replaces, as one for LD_PRELOAD does.

        Behind a preloaded stand-in, such a library would come after the C library.
        """
        binary = self._binaries[member]
        names = binary.definitions
        of_glibc = filter(policy.all_for(binary.arch)[-1].glibc_has, names)
        if name := min((name for name in of_glibc if not name.startswith("_")), default=None):
            return name
        if replaces_operator_new(names):
            return "operator new"
        if member in self._linked:
            return None
        # A wrapper asks dlsym for the next definition of a function that it has itself.
        if binary.imports & {"dlsym", "dlvsym"} and "dlopen" not in binary.imports:
            strings = spelling.data_of(binary).split(b"\0")
            wrapped = names.keys() & {text.decode(errors="replace") for text in strings}
            return min(wrapped, default=None)
        return None

    def _of_binaries(self, library: Elf) -> str | None:
        """Say how a binary may use this file by its path.

        A binary that names a library may copy it, unless all that it can do is ``dlopen``.
        """
        if library.is_program:
            files = [file for file in self._files if not file.is_relative_to(self._tree.dist_info)]
            wanted = own_folder.looked_for_by(library, files)
            return wanted and f"it may look for {wanted} from its own path"
        for member, binary in self._binaries.items():
            if binary is library or (binary.soname and binary.soname == library.soname):
                continue
            name = library.path.name
            is_made = not mentions.is_llvms(name) and mentions.put_together(name, [binary])
            if not (is_made or name in mentions.library_names(binary)):
                continue
            preloads = binary.is_program and spelling.stores(binary, b"LD_PRELOAD")
            if preloads or not can_only_load(binary):
                return f"{member} names it, and may copy, read or preload it"
        return None
