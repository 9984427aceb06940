"""Saves the PDB files of a wheel's binaries, which a build leaves in its own folder."""

import shutil
from pathlib import Path, PurePosixPath

from wheelyard._systems.windows import pe
from wheelyard._wheel import archive

_BINARIES = (".pyd", ".dll", ".exe")


def keep(wheel: Path, work: Path, folder: Path, scratch: Path) -> None:
    """Copy each PDB file with a name that a binary asks for. Repair picks among them by GUID."""
    made = sorted(work.rglob("*.pdb"))
    if not made:  # As after most release builds.
        return
    wanted = set()
    with archive.opened(wheel) as opened:
        for member in opened.namelist():
            if PurePosixPath(member).suffix.lower() in _BINARIES:
                binary = pe.read(Path(opened.extract(member, scratch)))
                if binary and binary.pdb:
                    wanted.add(binary.pdb.name.lower())
    for number, file in enumerate(file for file in made if file.name.lower() in wanted):
        (folder / str(number)).mkdir(parents=True)
        shutil.copy(file, folder / str(number))
