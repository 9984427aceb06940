"""Audits a split wheel together with its companions, as the one wheel that they were."""

import posixpath
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._audit.finding import Fault
from wheelyard._binary.formats import Binary
from wheelyard._core.errors import WheelyardError
from wheelyard._systems import protocol
from wheelyard._wheel import split_record
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.split_record import SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel


def companion(
    file: Path, tree: UnpackedWheel, record: SplitRecord, folder: Path
) -> Iterator[Fault]:
    """A split wheel's companions are beside it, and hold each file that left it."""
    # On the way, each file is put back in the place of its stand-in, for the other rules to read.
    try:
        paths = split_record.companions_beside(file)
    except BadWheelError:
        raise
    except WheelyardError as error:
        yield Fault("", error.cause, error.fix)
        return
    companions = [UnpackedWheel.unpack(path, folder / path.name) for path in paths]
    for old, new in record.moved.items():
        stand_in = split_record.path_in(tree, old)
        sources = [split_record.path_in(unpacked, new) for unpacked in companions]
        source = next(filter(Path.is_file, sources), None)
        if source and stand_in.is_file():
            shutil.copyfile(source, stand_in)
        else:
            cause = f"This leads on to {new}, which none of the wheel's companions holds."
            yield Fault(tree.member(stand_in), cause, "use the companions of the same split.")


def with_old_names(binary: Binary, record: SplitRecord) -> Binary:
    """Have a binary ask for its libraries by the names that they had before they moved."""
    old_names: dict[str, str] = {}
    for old, new in record.moved.items():
        for name in _named(binary.needed, old):
            old_names |= dict.fromkeys(_named(binary.needed, new), name)
    if not old_names:
        return binary
    return protocol.named(binary.system).stand_ins.before_split(binary, old_names)


def _named(needed: Sequence[str], path: str) -> list[str]:
    return [name for name in needed if posixpath.basename(name) == posixpath.basename(path)]
