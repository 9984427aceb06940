"""Splits with re-exporting dylibs, which are written on any host."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import mapped
from wheelyard._binary.tags import PlatformTag
from wheelyard._repair.request import RepairContext
from wheelyard._split.stand_ins import Move, StandIns
from wheelyard._systems.macos import constants as mh
from wheelyard._systems.macos.macho import MachO, Slice, kind_of
from wheelyard._systems.macos.split import reexporter
from wheelyard._systems.macos.split.movable import MacSurvey
from wheelyard._systems.platforms import Platform
from wheelyard._wheel.unpacked import UnpackedWheel

_SYMBOL_TYPE, _SYMBOL_VALUE = 4, 8  # Offsets in a symbol.


class MacStandIns(StandIns):
    def serves(self, binary: Binary, tag: PlatformTag) -> bool:
        return bool(binary.soname)  # Only a dylib has an install name.

    def survey(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> MacSurvey:
        return MacSurvey(file, tree, platform, keep)

    def make(self, job: RepairContext, moves: Sequence[Move]) -> list[Path]:
        made = []
        for move in moves:
            assert isinstance(move.binary, MachO)
            # The signature holds the file's name.
            output = job.scratch / "stand-ins" / move.new_name / move.binary.path.name
            output.parent.mkdir(parents=True, exist_ok=True)
            reexporter.write(move.binary, move.new_name, output)
            made.append(output)
        return made

    def after_renaming(self, file: Path) -> None:
        reexporter.sign(file)

    def _stamps(self, binary: Binary) -> Iterator[slice]:
        assert isinstance(binary, MachO)
        for part in (part for part in binary.slices if part.wide):
            yield from _in_commands(part)
            # N_OSO names an object file for debuggers. Its value is that file's time.
            offset, count, _, _ = part.symbols
            start = part.start + offset
            rows = range(start, start + count * mh.SYMBOL.size, mh.SYMBOL.size)
            with mapped(binary.path) as data:
                objects = [row for row in rows if data[row + _SYMBOL_TYPE] == mh.N_OSO]
            yield from (slice(row + _SYMBOL_VALUE, row + mh.SYMBOL.size) for row in objects)
            if part.signature:  # It has the hashes of the pages with those stamps.
                yield slice(part.signature, part.start + part.size)


def _in_commands(part: Slice) -> Iterator[slice]:
    """Yield where a slice has its UUID, and the time stamp beside its install name."""
    start = part.start + mh.HEADER_SIZE
    for command in part.commands:
        if kind_of(command) == mh.LC_UUID:
            yield slice(start + mh.COMMAND.size, start + len(command))
        elif kind_of(command) == mh.LC_ID_DYLIB:
            yield slice(start + 12, start + 16)  # The word after the name's offset.
        start += len(command)


STAND_INS = MacStandIns()
