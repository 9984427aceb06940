"""Names the DLLs that are bundled.

A process holds one DLL of each name, whichever wheel brought it. So a bundled one gets a hash in
its name, unless something that repair cannot change may ask for the old name.
"""

import functools
import hashlib
from collections.abc import Sequence
from typing import cast

from wheelyard._core import console, files
from wheelyard._facts.closure import Link
from wheelyard._systems.windows.loader import LOADER
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair.survey import Survey
from wheelyard._systems.windows.tags import is_part_of_windows

_HASH_LENGTH = 16


def choose(survey: Survey, links: Sequence[Link]) -> dict[Pe, str]:
    """Return the file name of every binary. The wheel's own keep theirs."""
    names = {binary: binary.path.name for binary in survey.own}
    outside = dict.fromkeys(cast(Pe, link.library) for link in links if link.library not in names)
    strings = functools.cache(survey.strings_of)
    digest_of = functools.cache(files.sha256)
    for library in outside:
        name = library.path.name
        # A DLL that has the name among its data may give it to LoadLibrary or GetModuleHandle.
        forms = (name.lower().encode(errors="replace"), name.lower().encode("utf-16-le", "replace"))
        is_asked_for = not LOADER.is_compiler_runtime(name.lower()) and (
            survey.names.spells(name)
            or survey.search.may_open(name)
            or any(form in strings(other) for other in outside for form in forms)
        )
        if is_asked_for or _must_keep_name(survey, library, links):
            names[library] = name
            continue
        # One name must mean one behaviour, so the hash covers the DLLs that this one loads.
        digests = sorted(digest_of(dll.path) for dll in _reached(library, links) if dll in outside)
        text = " ".join([survey.tree.name, *digests])
        digest = hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH]
        names[library] = f"{library.path.stem}-{digest}{library.path.suffix}"
    return names


def _must_keep_name(survey: Survey, library: Pe, links: Sequence[Link]) -> bool:
    name = library.path.name
    # A program's copy of the C runtime serves DLLs that Python loads too, with its own copy.
    if survey.is_kept(name) or is_part_of_windows(name.lower(), library.arches[0]):
        return True
    for link in links:
        if link.library is library and not survey.can_relink(cast(Pe, link.binary), link.name):
            console.detail(f"{name} keeps its name, which cannot change in {link.binary.path.name}")
            return True
    return False


def _reached(start: Pe, links: Sequence[Link]) -> list[Pe]:
    found = [start]
    for binary in found:  # The list grows as it is read.
        needed = dict.fromkeys(cast(Pe, link.library) for link in links if link.binary is binary)
        found += [library for library in needed if library not in found]
    return found
