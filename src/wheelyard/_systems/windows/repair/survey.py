"""What a repair may change about each DLL, and what it has to leave alone."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from wheelyard._binary.formats import holds_llvm
from wheelyard._binary.malformed import mapped
from wheelyard._facts.code import Code
from wheelyard._facts.file_names import FileNames, checksum_of
from wheelyard._repair.copies import is_bundled
from wheelyard._repair.request import Request, matcher
from wheelyard._systems.windows import dll_search, pe_editor, pe_layout
from wheelyard._systems.windows.pe import Pe
from wheelyard._wheel.unpacked import UnpackedWheel

_HASH = re.compile(r"(-[0-9a-f]{8,32})+(?=\.\w+$)")
_VERSION = re.compile(r"[-_.\d]*\.\w+$")
_OPENS_A_DLL = re.compile(r"(LoadLibrary|GetModuleHandle)(Ex)?(?P<width>[AW])")
# What follows a folder's name in "lib", "lib/", "lib/*.dll" and f"lib\\{name}".
_ENDS_OF_A_FOLDER = (*"\"'", *(slash + end for slash in ("/", "\\", "\\\\") for end in "\"'*{%\0"))
_LONGEST_HASH = len("-") + 32


class DllSurvey:
    """The raw wheel. ``own`` are its binaries for the tag's machine."""

    def __init__(self, tree: UnpackedWheel, own: Sequence[Pe], request: Request) -> None:
        self.tree = tree
        self.own = own
        self.request = request
        files = tree.files()
        self.code = Code.of(tree, files)
        self.search = dll_search.of(self.code)
        self.layout = functools.cache(lambda binary: pe_layout.read(binary.path))
        self.listing = functools.cache(listing)
        # delvewheel lists the DLLs that it has bundled, for old Pythons to load.
        self.load_orders = [file for file in files if file.name.startswith(".load-order-")]
        self.strings = functools.cache(self._read_strings)
        self.names = FileNames(tree, own, self.strings, ignored=self.load_orders)
        self._archives = [file for file in files if file.suffix in (".lib", ".a")]
        self._keep = matcher(pattern.lower() for pattern in request.settings.keep)

    def is_kept(self, name: str) -> bool:
        """Say whether ``repair.keep`` has a DLL."""
        return self._keep(name.lower())

    def is_sealed(self, binary: Pe) -> bool:
        """Say whether the project vouches for a file's bytes, by a signature or a checksum."""
        return binary in self.own and bool(self.layout(binary).is_signed or checksum_of(binary))

    def can_rename_import(self, binary: Pe, name: str) -> bool:
        """Say whether a binary can be made to ask for one of its DLLs by another name."""
        if name in binary.forwarded or self.is_sealed(binary):
            return False
        # This is an upper bound, as if each of its DLLs were to get a hash.
        names = set(binary.linked)
        renamable = [each for each in names if "-ms-" not in each]  # Not Windows' API sets.
        length = sum(len(each.encode(errors="replace")) + _LONGEST_HASH + 1 for each in renamable)
        return pe_editor.has_room(self.layout(binary), length)

    def may_be_opened(self, library: Pe) -> bool:
        """Say whether anything but an import may ask for a DLL of the wheel."""
        name = library.path.name
        # Code may put a version after the stem, as in "%s%d.dll" % ("core", 312).
        parts = dict.fromkeys([name, without_version(name)])
        is_spelled = self.is_kept(name) or self.names.spells(name)
        return is_spelled or any(map(self.names.may_complete, filter(None, parts)))

    def opens_by_stem(self, library: Pe) -> bool:
        """Say whether a binary of the wheel may ask for a DLL as ``LoadLibraryA("core")`` does."""
        stem = f"\0{library.path.stem.lower()}\0"
        for user in self.own:
            for function in filter(None, map(_OPENS_A_DLL.fullmatch, user.imports)):
                encoding = "utf-16-le" if function["width"] == "W" else "utf-8"
                has_stem = stem.encode(encoding, "replace") in b"\0\0" + self.strings(user)
                if has_stem and not holds_llvm(user):  # LLVM has a word for many a library.
                    return True
        return False

    def names_folder_of(self, library: Pe) -> bool:
        """Say whether code names a DLL's folder, so that it may list it or add it to the search."""
        if is_bundled(library.path):  # Only the patch of an earlier repair knows that one.
            return False
        folder = library.path.parent.name
        return any(self.names.spells(folder + end) for end in _ENDS_OF_A_FOLDER)

    def has_import_library(self, library: Pe) -> bool:
        """Say whether others can link a DLL of the wheel, and would then ask for it by name."""
        name = library.path.name.encode(errors="replace")
        for archive in self._archives:
            if archive.stat().st_size:
                with mapped(archive) as data:
                    if data.find(name + b"\0") >= 0:
                        return True
        return False

    def _read_strings(self, binary: Pe) -> bytes:
        """Return a binary's data in lower case, without the names of the DLLs that it imports."""
        text = pe_layout.strings(binary.path, self.layout(binary)).lower()
        for name in binary.linked:
            if (former := without_hash(name)) != name:  # A repair leaves the old name behind.
                text = text.replace(former.encode(errors="surrogateescape") + b"\0", b"\0", 1)
        return text


def looks_beside_itself(library: Pe) -> bool:
    """Say whether a DLL may find files by its own path, so that its folder matters."""
    return any(name.startswith("GetModuleFileName") for name in library.imports)


def without_hash(name: str) -> str:
    """Return the name that a DLL had before a repair bundled it."""
    return _HASH.sub("", name)


def without_version(name: str) -> str:
    """Return ``libx`` for ``libx-1.2.dll``."""
    return _VERSION.sub("", name)


def listing(folder: Path) -> dict[str, Path]:
    """Map the names in a folder, in lower case, to its files. The PATH may name any folder."""
    try:
        return {file.name.lower(): file for file in sorted(folder.iterdir(), reverse=True)}
    except OSError:
        return {}
