"""Says which binaries of a Windows wheel cannot move to a companion, and why."""

import functools
import re
import struct
from collections.abc import Iterator
from typing import Any

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import mapped
from wheelyard._facts.lookups import HEADERS
from wheelyard._split import python_paths
from wheelyard._split.survey import Movable
from wheelyard._split.unedited import UneditedSurvey, UsesInStrings
from wheelyard._systems.windows import pe, pe_layout, pe_tables
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.split import exports
from wheelyard._systems.windows.tags import is_part_of_windows, windows_tag

_ONLY_DESCRIBING = {16, 24}  # The kinds of resource for a version and a manifest.
_OF_HYBRID_CODE = {b".a64xrm", b".hexpthk"}
_FORWARD_SIZE = 50  # An export's rows and its forward, beside its name.
_LOADS_DLLS = re.compile(r"LoadLibrary(Ex)?[AW]|.*@DynamicLibrary@.*|LLVMLoadLibraryPermanently")
_MICROSOFTS = re.compile(r"(msvcp|vcruntime|concrt|vcomp)\d")
_SETTINGS = {".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".config", ".xml"}


class WindowsSurvey(UneditedSurvey):
    _has_symlinks = False  # Each copy of a DLL is loaded by itself, and has its own variables.

    @functools.cached_property
    def binaries(self) -> dict[str, Pe]:
        found = [binary for binary in self.tree.binaries() if isinstance(binary, Pe)]
        return {self.tree.member(binary.path): binary for binary in found}

    def symbols_size(self, movable: Movable) -> int:
        return sum(len(name) + _FORWARD_SIZE for name in self.binary(movable).exports)

    def _linked_names(self, binary: Binary) -> list[str]:
        assert isinstance(binary, Pe)
        return [*binary.linked, *binary.forwarded]

    @functools.cached_property
    def _direct_uses(self) -> "_WindowsUses":
        return _WindowsUses(self.tree, self.binaries, self.linked)

    def _reason_of_system(self, member: str) -> str | None:
        dll = self.binaries[member]
        if dll.is_program:
            return "no stand-in can lead on to a program on Windows"
        if is_part_of_windows(dll.path.name.lower()):
            return "Windows may know it by its name"
        if not dll.path.name.isascii():
            return "an import can name it only in the user's code page"
        return _reason_in_file(dll) or self._reason_of_exports(dll) or self._plain_load(member)

    def _reason_of_exports(self, dll: Pe) -> str | None:
        exported = exports.read(dll.path)
        if not exported.own:
            return "it exports nothing that a stand-in could import"
        if exported.has_data and self._may_be_linked_directly(dll):
            return "it exports data, which a linker that reads the stand-in would take for code"
        return None

    def _may_be_linked_directly(self, dll: Pe) -> bool:
        """Say whether users may link the DLL itself, as MinGW does if it has no import library."""
        files = self.tree.files()
        stem = dll.path.stem.lower().removeprefix("lib")
        names = {file.name.lower().removeprefix("lib") for file in files}
        has_import_library = not names.isdisjoint([f"{stem}.lib", f"{stem}.dll.a"])
        return not has_import_library and any(file.suffix in HEADERS for file in files)

    def _plain_load(self, member: str) -> str | None:
        """Say what may give a DLL to a plain ``LoadLibrary``.

        Unlike Python's loads, that call does not search the stand-in's folder for the real DLL.
        """
        outcome = "which would not look beside the stand-in"
        for use in self._direct_uses.in_python(member):
            if use.verb == python_paths.OPENS:
                return f"{use.module} may give it to LoadLibrary, {outcome}"
        name = self.binaries[member].path.name.lower()
        for file, text in self._settings_files.items():
            if name.encode() in text:
                return f"{file} names it, perhaps for LoadLibrary, {outcome}"
        for user, binary in self.binaries.items():
            # A hook for delayed loads may put its own folder before the name.
            if name in binary.delayed and _asks_for_its_path(binary):
                return f"{user} delays its load, and may give its path to LoadLibrary, {outcome}"
        # A repair bundles a DLL for the binaries that link it, in a folder that no host knows of.
        is_bundled = member in self.linked and member.partition("/")[0].endswith(".libs")
        if is_bundled or self.binaries[member].is_module:
            return None
        for host, binary in self.binaries.items():
            if host != member and _loads_dlls(binary) and not self._is_in_reach(member, host):
                return f"it may be a plugin that {host} gives to LoadLibrary, {outcome}"
        return None

    def _is_in_reach(self, member: str, host: str) -> bool:
        """Say whether a host's plain ``LoadLibrary`` would find the real DLL all the same."""
        binary = self.binaries[host]
        if binary.is_program and binary.path.parent == self.binaries[member].path.parent:
            return True  # Windows searches the program's folder.
        # Or else it has to be loaded already. What another binary links need not be.
        return member in self._loaded_with(host)

    def _loaded_with(self, host: str) -> list[str]:
        """Return a binary, and the DLLs that Windows loads before any of its code runs."""
        found = [host]
        for user in found:  # The list grows as it is read.
            taken = self.binaries[user].taken
            needed = {
                need.library for need in self.needs if need.user == user and need.name in taken
            }
            found += sorted(needed.difference(found))
        return found

    @functools.cached_property
    def _settings_files(self) -> dict[str, bytes]:
        return {
            self.tree.member(file): file.read_bytes().lower()
            for file in self.tree.files()
            if file.suffix.lower() in _SETTINGS and not file.is_relative_to(self.tree.dist_info)
        }


def _asks_for_its_path(binary: Pe) -> bool:
    return any("GetModuleFileName" in name for name in binary.imports)


def _loads_dlls(binary: Pe) -> bool:
    """Say whether a binary may load a plugin. Microsoft's runtime loads only parts of Windows."""
    is_runtime = _MICROSOFTS.match(binary.path.name.lower())
    return not is_runtime and any(map(_LOADS_DLLS.fullmatch, binary.imports))


def _reason_in_file(dll: Pe) -> str | None:
    layout = pe_layout.read(dll.path)
    is_hybrid = any(section.name in _OF_HYBRID_CODE for section in layout.sections)
    if is_hybrid or not windows_tag(dll.arches[0]):
        return "only DLLs for one of x86, x86_64 and arm64 are moved"
    if layout.has_payload:
        return "it has data at its end, which it may look for by its own name"
    with pe.opened(dll.path) as file:
        if pe_tables.directory(file, pe_tables.DOT_NET):
            return ".NET reads its classes from the file itself"
        if not _ONLY_DESCRIBING.issuperset(_kinds_of_resources(file)):
            return "it has resources, which a stand-in cannot forward"
    return None


def _kinds_of_resources(file: Any) -> tuple[int, ...]:
    """Read the top level of the resource tree: a header, then a kind and an offset for each."""
    table = pe_tables.directory(file, pe_tables.RESOURCES)
    if not table:
        return ()
    start = file.get_offset_from_rva(table.VirtualAddress)
    named, numbered = struct.unpack_from("<12xHH", file.__data__, start)
    return struct.unpack_from("<16x" + "I4x" * (named + numbered), file.__data__, start)


class _WindowsUses(UsesInStrings[Pe]):
    def of_name(self, member: str) -> str | None:
        dll = self._binaries[member]
        asks = any("GetModuleHandle" in name for name in dll.imports)
        if asks and not formats.holds_llvm(dll) and dll.path.name.lower() in self._names_in(dll):
            return "it may ask for its own handle by name, and would get the stand-in's"
        return super().of_name(member)

    def _strings(self, binary: Pe) -> bytes:
        return pe_layout.strings(binary.path, pe_layout.read(binary.path))

    def _code(self, binary: Pe) -> Iterator[tuple[str, bytes]]:
        with mapped(binary.path) as data:
            for section in pe_layout.read(binary.path).sections:
                if section.is_code:
                    yield binary.arches[0], data[section.span]

    def _knows_its_path(self, binary: Pe) -> bool:
        return _asks_for_its_path(binary)

    def _needs_the_real_file(self, user: Pe) -> bool:
        return True  # Even a mere load may fail: see ``_plain_load``.
