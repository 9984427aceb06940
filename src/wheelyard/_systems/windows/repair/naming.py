"""Chooses the file name of each DLL.

A process holds one DLL of each name, whichever wheel brought it. So a common name gets a hash:

    the DLL                                      its name in the repaired wheel
    zlib.dll, bundled                            zlib-<hash>.dll
    zlib.dll, bundled, spelled out in the code   zlib.dll, since repair cannot change that code
    LLVM-C.dll, the wheel's own                  LLVM-C-<hash>.dll, since many wheels have one
    core.dll, the wheel's own                    core.dll, since another wheel may link it
"""

import functools
import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import cast

from wheelyard._core import console, files
from wheelyard._facts.closure import Link
from wheelyard._facts.file_names import checksum_of
from wheelyard._repair.copies import is_bundled
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair.needs import C_RUNTIME
from wheelyard._systems.windows.repair.survey import DllSurvey, without_hash

_HASH_LENGTH = 16
# LLVM's libraries, those of MLIR's bindings, and MinGW's runtimes.
_STOCK = re.compile(
    r"((lib)?(LLVM|MLIR|nanobind)[\w-]*|lib(stdc\+\+|gcc_s_\w+|winpthread)-\d+)\.dll"
)


def choose(survey: DllSurvey, links: Sequence[Link]) -> dict[Pe, str]:
    """Return the file name of every binary."""
    names = {binary: binary.path.name for binary in survey.own}
    outside = dict.fromkeys(cast(Pe, link.library) for link in links if link.library not in names)
    digest_of = functools.cache(files.sha256)

    def hashed(library: Pe) -> str:
        # One name must mean one behaviour, so the hash covers the DLLs that this one loads.
        covered = [dll for dll in reached(library, links) if dll in outside or dll is library]
        text = " ".join([survey.tree.name, *sorted(digest_of(dll.path) for dll in covered)])
        digest = hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH]
        return f"{library.path.stem}-{digest}{library.path.suffix}"

    of_modules = {dll for own in survey.own if own.is_module for dll in reached(own, links)}
    for library in survey.own:
        is_private = library in of_modules and _is_private_copy(survey, library)
        if is_private and not _must_keep_name(survey, library, links):
            names[library] = hashed(library)
    for library in outside:
        is_asked_for = _may_be_asked_for(survey, library, outside)
        keeps_name = is_asked_for or _must_keep_name(survey, library, links)
        names[library] = library.path.name if keeps_name else hashed(library)
    return names


def _may_be_asked_for(survey: DllSurvey, library: Pe, bundled: Iterable[Pe]) -> bool:
    """Say whether code may give a bundled DLL's name to LoadLibrary or GetModuleHandle."""
    name = library.path.name
    if LOADER.is_compiler_runtime(name.lower()):
        return False
    if survey.names.spells(name) or survey.search.may_open(name) or survey.opens_by_stem(library):
        return True
    forms = [name.lower().encode(encoding, "replace") for encoding in ("utf-8", "utf-16-le")]
    return any(form in survey.strings(other) for other in bundled for form in forms)


def _is_private_copy(survey: DllSurvey, library: Pe) -> bool:
    """Say whether one of the wheel's DLLs has a common name, and only imports lead to it."""
    name = library.path.name.lower()
    if not (_STOCK.fullmatch(library.path.name) or LOADER.is_compiler_runtime(name)):
        return False
    if without_hash(name) != name or is_bundled(library.path):  # An earlier repair has chosen.
        return False
    has_namesake = sum(dll.path.name.lower() == name for dll in survey.own) > 1
    is_for_others = survey.request.settings.sdk or survey.has_import_library(library)
    is_opened = survey.may_be_opened(library) or survey.search.may_open(name)
    return not (has_namesake or is_for_others or is_opened or checksum_of(library))


def _must_keep_name(survey: DllSurvey, library: Pe, links: Sequence[Link]) -> bool:
    name = library.path.name
    # A program's copy of the C runtime serves DLLs that Python loads too, with its own copy.
    if survey.is_kept(name) or name.lower() in C_RUNTIME:
        return True
    for link in links:
        user = cast(Pe, link.binary)
        if link.library is library and not survey.can_rename_import(user, link.name):
            console.detail(f"{name} keeps its name, which cannot change in {user.path.name}")
            return True
    return False


def reached(start: Pe, links: Sequence[Link]) -> list[Pe]:
    """Return a binary, and each DLL that it leads to."""
    found = [start]
    for binary in found:  # The list grows as it is read.
        needed = dict.fromkeys(cast(Pe, link.library) for link in links if link.binary is binary)
        found += [library for library in needed if library not in found]
    return found
