"""Tells a private build of a system library, such as a patched zlib, from a mere copy of it.

A wheel leaves ``libz.so.1`` to the user's system. That is right only if the build used the same
library that systems have.
"""

import functools
import os
import re
from pathlib import Path

from wheelyard._audit.finding import some
from wheelyard._core.errors import WheelyardError
from wheelyard._repair import sbom
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.policy import Policy
from wheelyard._systems.linux.repair.twins import are_twins

LOADER_FOLDERS = ("/lib", "/usr/lib")  # Also /lib64 and the like.
# A process must have only one of each of these, so no wheel can bring its own.
ONLY_THE_SYSTEMS = re.compile(
    r"(ld[\w.-]*|libc\.musl[\w-]*|lib(c|m|mvec|dl|rt|pthread|util|nsl|anl|resolv"
    r"|stdc\+\+|gcc_s|atomic|GL))\.so[.\d]*"
)


def must_be_bundled(name: str, library: Elf, user: Elf, policy: Policy) -> bool:
    """Say whether the system's ``name`` would not do for ``user``, which loads ``library``."""
    if str(library.path).startswith(LOADER_FOLDERS):
        return False
    additions = _additions(name, library, user, policy)
    if ONLY_THE_SYSTEMS.fullmatch(name):
        if additions:
            raise WheelyardError(
                f"{user.path.name} takes {some(additions)} from {library.path}. Users get their"
                f" system's {name}, which lacks that.",
                f"build against an unchanged {name}, or link yours statically.",
            )
        return False
    if additions:
        return True
    systems = _of_this_system(name, library.arch)
    if systems and are_twins(library, systems):
        return False
    # conda's packages, such as the locked compiler's, hold the library as its makers released it.
    return not sbom.of_file(library.path).version


def is_system_folder(folder: Path, arch: str) -> bool:
    """Say whether this machine's loader searches a folder for every program."""
    return os.path.realpath(folder) in _system_folders(arch)


def _additions(name: str, library: Elf, user: Elf, policy: Policy) -> list[str]:
    """Return the symbols that ``user`` takes from the library, and the system's own lacks."""
    taken = [
        symbol.name
        for symbol in user.references
        # The tag answers for symbols of the versions that its policy knows.
        if symbol.version.partition("_")[0] not in policy.versions
        and symbol.name in library.definitions
    ]
    systems = _of_this_system(name, library.arch) if taken else None
    return [symbol for symbol in taken if systems and symbol not in systems.definitions]


@functools.cache
def _of_this_system(name: str, arch: str) -> Elf | None:
    for folder in _system_folders(arch):
        file = Path(folder, name)
        library = elf.read(file) if folder.startswith(LOADER_FOLDERS) and file.is_file() else None
        if library and library.arch == arch:
            return library
    return None


@functools.cache
def _system_folders(arch: str) -> list[str]:
    return [os.path.realpath(folder) for folder in loader.system_folders(arch)]
