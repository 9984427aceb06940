"""Splits with stand-ins that gcc links, and with patchelf."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._binary.tags import PlatformTag
from wheelyard._repair.request import RepairContext
from wheelyard._split.stand_ins import Move, StandIns
from wheelyard._systems import platforms
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._systems.linux.split import stand_ins
from wheelyard._systems.linux.split.movable import LinuxSurvey
from wheelyard._systems.platforms import Platform
from wheelyard._wheel.unpacked import UnpackedWheel


class LinuxStandIns(StandIns):
    def platform(self, arch: str, libc: str) -> Platform | None:
        return platforms.PLATFORMS.get(f"linux-{arch}") if libc == "glibc" else None

    def serves(self, binary: Binary, tag: PlatformTag) -> bool:
        return self.platform(tag.arches[0], tag.libc) is not None

    def survey(
        self, file: Path, tree: UnpackedWheel, platform: Platform | None, keep: Sequence[str]
    ) -> LinuxSurvey:
        return LinuxSurvey(file, tree, platform, keep)

    def make(self, job: RepairContext, moves: Sequence[Move]) -> list[Path]:
        tools = _tools(job)
        made = []
        for move in moves:
            assert isinstance(move.binary, Elf)
            made.append(stand_ins.make(move.binary, move.new_name, move.library_folders, tools))
        return made

    def link_directly(self, job: RepairContext, user: Binary, new_names: Mapping[str, str]) -> None:
        arguments = []
        for old, new in sorted(new_names.items()):
            arguments += ["--replace-needed", old, new, "--add-needed", old]
        _tools(job).patchelf(user.path, *arguments)

    def before_split(self, user: Binary, old_names: Mapping[str, str]) -> Elf:
        assert isinstance(user, Elf)
        # It needs the stand-in too, and the library has the place in the order that counts.
        needed = [
            old_names.get(name, name) for name in user.needed if name not in old_names.values()
        ]
        versions = {old_names.get(name, name): found for name, found in user.version_needs.items()}
        return dataclasses.replace(user, needed=tuple(needed), version_needs=versions)


def _tools(job: RepairContext) -> RepairTools:
    return RepairTools(job, "glibc", job.settings.repair.timeout)


STAND_INS = LinuxStandIns()
