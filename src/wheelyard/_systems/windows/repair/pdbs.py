"""Keeps the PDB files of a wheel's binaries aside, laid out as a symbol server has them."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from wheelyard._binary.malformed import mapped
from wheelyard._repair.report import Report
from wheelyard._systems.windows.pe import Pdb, Pe
from wheelyard._systems.windows.repair.survey import DllSurvey

_MAGIC = b"Microsoft C/C++ MSF 7.00"  # A protein's structure has the same ending.


def set_aside(survey: DllSurvey, binaries: Iterable[Pe], debug: Path, report: Report) -> None:
    """Save each binary's PDB file in ``debug``. One in the wheel leaves, unless code names it."""
    tree = survey.tree
    in_wheel = [file for file in tree.files() if file.suffix.lower() == ".pdb"]
    for binary in binaries:
        pdb = binary.pdb
        if pdb is None:
            continue
        folders = [binary.path.parent, *survey.request.folders]
        outside = [survey.listing(folder).get(pdb.name.lower()) for folder in folders]
        for file in dict.fromkeys(filter(None, [*in_wheel, *outside])):
            if not is_the_file(pdb, file):
                continue
            # The name comes from the binary, so only one that a file really has is used.
            name = pdb.name if pdb.name.lower() == file.name.lower() else file.name
            saved = debug / name / pdb.key / name
            saved.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, saved)
            if file in in_wheel and not _is_named(survey, file):
                file.unlink()
                report.add("stripped", tree.member(file))


def is_the_file(pdb: Pdb, file: Path) -> bool:
    """Say whether a file is the PDB file of that very link, by the GUID in it."""
    if not (file.is_file() and file.stat().st_size):
        return False
    with mapped(file) as data:
        return data[: len(_MAGIC)] == _MAGIC and data.find(pdb.guid) >= 0


def _is_named(survey: DllSurvey, file: Path) -> bool:
    return survey.is_kept(file.name) or survey.code.quotes(file.name)
