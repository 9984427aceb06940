"""Recognises one library in two files."""

import hashlib
import re

from wheelyard._systems.macos.macho import MachO, Slice
from wheelyard._wheel.filenames import without_hash

_VERSION_OR_ENDING = re.compile(r"(-\d+)?\..*")  # Of libx.1.dylib, or of libLLVM-19.dylib.


def are_twins(first: MachO, second: MachO, arch: str) -> bool:
    """Say whether two files have the same code, whatever their load commands and symbols are."""
    if arch not in first.arches or arch not in second.arches:
        return False
    one, other = first.slice_for(arch), second.slice_for(arch)
    if (one.uuid, one.sections) != (other.uuid, other.sections):
        return False
    return _digest(first, one) == _digest(second, other)


def stem_of(library: MachO) -> str:
    """Return what the names of a library's copies have in common."""
    return _VERSION_OR_ENDING.sub("", without_hash(library.path.name))


def _digest(binary: MachO, part: Slice) -> bytes:
    digest = hashlib.sha256()
    for data in binary.contents(part):
        digest.update(data)
    return digest.digest()
