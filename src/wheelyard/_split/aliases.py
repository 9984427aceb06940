"""Tells the names of one library from separate libraries with equal contents.

A wheel holds a symbolic link as a copy. But a package may also copy a library on purpose, to load
it twice with variables of its own each time. For the soname ``libLLVM.so.21.1``:

    libLLVM.so, libLLVM.so.21, libLLVM-21.so    other names for it
    libLLVM.so.20, libdevice.so                 libraries of their own
"""

import re

# A name, the version that may come before its ending, and the one that may come after.
_VERSIONED = re.compile(r"(.+?)((?:[-.]\d+)*)\.(?:so|dylib)((?:\.\d+)*)")


def is_alias(file_name: str, soname: str) -> bool:
    """Say whether a file's name is a library's soname, with more or less of its version."""
    stem, version = _parts(file_name)
    own_stem, own_version = _parts(soname.rpartition("/")[2])
    if stem != own_stem:
        return False
    if not own_version and file_name.startswith(f"{stem}-"):
        return (
            False  # Nothing says that libcore-2.so is a version of libcore.so, and no second one.
        )
    return all(number == own for number, own in zip(version, own_version, strict=False))


def _parts(name: str) -> tuple[str, list[str]]:
    """Return ``libLLVM`` and the numbers 21 and 1, for ``libLLVM.so.21.1``."""
    found = _VERSIONED.fullmatch(name)
    if not found:
        return name, []
    return found[1], re.findall(r"\d+", found[2] + found[3])
