"""Names the files in a companion, so that no two distributions own the same one.

pip installs a new companion before it removes the old wheel's files, and removing one
distribution deletes its files whoever else lists them. So each name holds a digest of its owner.
"""

import hashlib
import mmap
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._systems import protocol
from wheelyard._wheel.split_record import MOVED_SUFFIX, SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

_DIGITS = 12
_MOVED_NAME = re.compile(rf"(.*)-[0-9a-f]{{{_DIGITS}}}{re.escape(MOVED_SUFFIX)}")
_NUMBERING = re.compile(r"(-\d+)+$")  # Of mycc-libs-2.


def moved_name(stem: str, identity: Iterable[str]) -> str:
    """Return a file name that matches no search for ``*.so``, so no plugin is loaded twice."""
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()
    return f"{stem}-{digest[:_DIGITS]}{MOVED_SUFFIX}"


def rename_files(tree: UnpackedWheel, record: SplitRecord, companion: str) -> SplitRecord:
    """Give the moved files the names that they have under a companion's new name.

    ``tree`` is the wheel or any of its companions. A new name follows from the old one and from
    what the companions' names have in common, so each of them works it out alone.
    """
    binaries = tree.binaries()
    held = [binary.path for binary in binaries] if record.is_companion else []
    paths = [*record.moved.values(), *(file.name for file in held)]
    for binary in binaries:
        paths += binary.needed  # A file in one companion may need a file in another.
    family = _NUMBERING.sub("", canonicalize_name(companion))
    new_names = {}
    for name in map(posixpath.basename, paths):
        if parts := _MOVED_NAME.fullmatch(name):
            new_names[name] = moved_name(parts[1], [family, name])

    for binary in binaries:
        if _replace_names(binary.path, new_names):
            protocol.named(binary.system).stand_ins.after_renaming(binary.path)
    for file in held:
        file.rename(file.with_name(new_names.get(file.name, file.name)))
    moved = {}
    for old_path, path in record.moved.items():
        folder, name = posixpath.split(path)
        moved[old_path] = posixpath.join(folder, new_names.get(name, name))
    return replace(record, moved=moved)


def _replace_names(binary: Path, new_names: Mapping[str, str]) -> bool:
    """Write over each name in place, and say if there was one. The new one is as long."""
    has_changed = False
    with binary.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as data:
        for old, new in new_names.items():
            text = old.encode()
            position = 0
            while (position := data.find(text, position)) >= 0:
                data[position : position + len(text)] = new.encode()
                position += len(text)
                has_changed = True
    return has_changed
