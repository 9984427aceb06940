"""Splits with forwarding DLLs, which are written on any host."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._binary.tags import PlatformTag
from wheelyard._repair.request import RepairContext
from wheelyard._split.stand_ins import Move, StandIns
from wheelyard._systems.platforms import Platform
from wheelyard._systems.windows import pe, pe_tables
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.split import forwarder
from wheelyard._systems.windows.split.movable import WindowsSurvey
from wheelyard._wheel.unpacked import UnpackedWheel

_PDB_IDENTITY = slice(4, 24)  # After "RSDS": a GUID that each link draws anew, and a count.


class WindowsStandIns(StandIns):
    def serves(self, binary: Binary, tag: PlatformTag) -> bool:
        return not binary.is_program

    def survey(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> WindowsSurvey:
        return WindowsSurvey(file, tree, platform, keep)

    def make(self, job: RepairContext, moves: Sequence[Move]) -> list[Path]:
        folder = job.scratch / "stand-ins"
        folder.mkdir(exist_ok=True)
        for move in moves:
            assert isinstance(move.binary, Pe)
            (folder / move.new_name).write_bytes(forwarder.make(move.binary, move.new_name))
        return [folder / move.new_name for move in moves]

    def _stamps(self, binary: Binary) -> Iterator[slice]:
        with pe.opened(binary.path, pe_tables.DEBUG) as file:
            words = [
                file.FILE_HEADER.get_field_absolute_offset("TimeDateStamp"),
                file.OPTIONAL_HEADER.get_field_absolute_offset("CheckSum"),
            ]
            # Each of these has a stamp as its second word.
            for index in (pe_tables.EXPORTS, pe_tables.RESOURCES):
                if table := pe_tables.directory(file, index):
                    words.append(file.get_offset_from_rva(table.VirtualAddress) + 4)
            for entry in getattr(file, "DIRECTORY_ENTRY_DEBUG", ()):
                words.append(entry.struct.get_field_absolute_offset("TimeDateStamp"))
                start = entry.struct.PointerToRawData
                if file.__data__[start : start + 4] == b"RSDS":
                    yield slice(start + _PDB_IDENTITY.start, start + _PDB_IDENTITY.stop)
        yield from (slice(word, word + 4) for word in words)


STAND_INS = WindowsStandIns()
