"""The child process that edits Mach-O files with repairwheel, and signs each one last."""

import json
import sys
from pathlib import Path
from typing import Any

from repairwheel.macos import machotools

from wheelyard._binary import macho


def _edit(edit: dict[str, Any]) -> None:
    file = Path(edit["file"])
    if edit["only"]:
        start, size = edit["only"]
        file.write_bytes(file.read_bytes()[start : start + size])
    binary = macho.read(file)
    assert binary is not None
    # Room is made before any is taken.
    machotools._delete_rpaths(file, set(binary.rpath) - set(edit["rpaths"]), ad_hoc_sign=False)
    if edit["id"]:
        machotools.set_install_id(file, edit["id"], ad_hoc_sign=False)
    for old, new in edit["names"].items():
        if old != new and old in (*binary.needed, *binary.optional):
            machotools.set_install_name(file, old, new, ad_hoc_sign=False)
    for entry in edit["rpaths"]:
        if entry not in binary.rpath:
            machotools.add_rpath(file, entry, ad_hoc_sign=False)
    edited = macho.read(file)
    assert edited is not None
    # A signature that still holds may be a developer's own, and stays.
    if not all(map(edited.is_signed_right, edited.slices)):
        machotools.replace_signature(str(file), "-")


if __name__ == "__main__":
    for one in json.loads(Path(sys.argv[1]).read_bytes()):
        try:
            _edit(one)
        except Exception as error:  # macholib's errors share no base class.
            sys.exit(f"{Path(one['file']).name}: {error}")
