"""Takes binaries out of one wheel, and puts a stand-in at each of their paths."""

import collections
import posixpath
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._core.errors import WheelyardError
from wheelyard._repair.request import RepairContext
from wheelyard._split.stand_ins import Move, StandIns
from wheelyard._split.survey import Movable, Survey
from wheelyard._wheel import split_record
from wheelyard._wheel.unpacked import UnpackedWheel


def move(
    wheel: Survey,
    parts: Sequence[tuple[UnpackedWheel, Sequence[Movable]]],
    stand_ins: StandIns,
    job: RepairContext,
) -> dict[str, str]:
    """Fill each companion with its part. Return the new path of each file, by its old one."""
    tree = wheel.tree
    new_names: dict[str, str] = {}
    moves = {}
    companions = {movable: companion for companion, part in parts for movable in part}
    for movable, companion in companions.items():
        new_name = movable.new_name(companion.name)
        moves[movable] = Move(wheel.binary(movable), new_name, _library_folders(wheel, movable))
        new_names |= dict.fromkeys(movable.members, new_name)
    made = dict(zip(moves, stand_ins.make(job, list(moves.values())), strict=True))
    _link_directly(wheel, new_names, stand_ins, job)

    moved = {}
    for movable, companion in companions.items():
        old_path = wheel.binary(movable).path
        recorded = split_record.recorded_path(tree, old_path.with_name(moves[movable].new_name))
        _put(old_path, split_record.path_in(companion, recorded), stand_ins)
        for member in movable.members:
            shutil.copyfile(made[movable], tree.folder / member)  # The old mode stays.
            moved[split_record.recorded_path(tree, tree.folder / member)] = recorded
    return moved


def _library_folders(wheel: Survey, movable: Movable) -> list[str]:
    """Return the folders of a binary's libraries, as paths from its own."""

    def folder_of(member: str) -> str:
        return posixpath.dirname(wheel.tree.install_path(wheel.tree.folder / member))

    member = movable.members[0]
    folders = dict.fromkeys(map(folder_of, wheel.libraries_of(member)))
    return [posixpath.relpath(folder, folder_of(member)) for folder in folders]


def _link_directly(
    wheel: Survey, new_names: Mapping[str, str], stand_ins: StandIns, job: RepairContext
) -> None:
    """Have the wheel's own binaries ask for the new names.

    Behind its stand-in, a library would come later in the search for symbols, and another
    library's definition could win. The stand-in is still loaded, so its name stays known.
    """
    edits: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for need in wheel.needs:
        if need.library in new_names:
            folder = posixpath.dirname(need.name)
            edits[need.user][need.name] = posixpath.join(folder, new_names[need.library])
    for user, replaced in edits.items():
        stand_ins.link_directly(job, wheel.binaries[user], replaced)


def _put(file: Path, destination: Path, stand_ins: StandIns) -> None:
    """Copy a file into a companion. Another Python's wheel may have put the same one there."""
    if not destination.exists():
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, destination)
        destination.chmod(0o755)
    elif stand_ins.digest(formats.require(destination)) != stand_ins.digest(formats.require(file)):
        raise WheelyardError(
            f"{file.name} is the same for every Python, but finds other libraries in each wheel.",
            "list it in split.keep, or give it to --keep.",
        )
