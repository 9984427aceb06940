"""The child process that edits Mach-O files with repairwheel, and signs each one last."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from wheelyard._systems.macos import macho


@dataclass
class MachOEdit:
    """What one file is to become. ``only`` is the start and size of the one slice to keep."""

    file: str
    names: dict[str, str]
    rpaths: list[str]
    own_name: str = ""
    only: list[int] | None = None


def _edit(edit: MachOEdit) -> None:
    from repairwheel.macos import machotools  # Only the child needs it.

    file = Path(edit.file)
    if edit.only:
        start, size = edit.only
        file.write_bytes(file.read_bytes()[start : start + size])
    binary = macho.read(file)
    assert binary is not None
    # Old entries go first, since a header has little spare space.
    machotools._delete_rpaths(file, set(binary.rpath) - set(edit.rpaths), ad_hoc_sign=False)
    if edit.own_name:
        machotools.set_install_id(file, edit.own_name, ad_hoc_sign=False)
    for old, new in edit.names.items():
        if old != new and old in (*binary.needed, *binary.optional):
            machotools.set_install_name(file, old, new, ad_hoc_sign=False)
    for entry in edit.rpaths:
        if entry not in binary.rpath:
            machotools.add_rpath(file, entry, ad_hoc_sign=False)
    edited = macho.read(file)
    assert edited is not None
    # A signature that still holds may be a developer's own, and stays.
    if not all(map(edited.is_signed_right, edited.slices)):
        machotools.replace_signature(str(file), "-")


if __name__ == "__main__":
    for fields in json.loads(Path(sys.argv[1]).read_bytes()):
        try:
            _edit(MachOEdit(**fields))
        except Exception as error:  # macholib's errors share no base class.
            sys.exit(f"{Path(fields['file']).name}: {error}")
