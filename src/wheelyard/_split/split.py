"""Splits the wheels of one version of one project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import canonicalize_name

from wheelyard._config.model import Settings
from wheelyard._config.tables.split import Split
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._repair.request import RepairContext, matcher
from wheelyard._split import companion, explanation, groups, moving, plan
from wheelyard._split.machines import by_machine, machine_of
from wheelyard._split.plan import Plan
from wheelyard._split.survey import Survey
from wheelyard._systems import platforms, protocol
from wheelyard._wheel import split_record
from wheelyard._wheel.split_record import Companion, SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class Result:
    """The new wheel for each input, and their companions."""

    wheels: dict[Path, Path]
    companions: list[Path]


class Splitting:
    """One split. Making it plans the companions, and ``write`` moves the files.

    ``settings`` choose the limit of a wheel's size, and the compiler for the stand-ins.
    """

    def __init__(
        self, context: Context, wheels: Sequence[Path], settings: Settings, scratch: Path
    ) -> None:
        self._context = context
        self._settings = settings
        self._split = settings.split or Split()
        self._scratch = scratch
        self._trees = {
            wheel: self._unpack(wheel, scratch / "wheels" / str(number))
            for number, wheel in enumerate(wheels)
        }
        surveys = []
        for wheel, tree in self._trees.items():
            if machine := machine_of(tree.tags):
                keep = self._split.keep
                surveys.append(machine.stand_ins.survey(wheel, tree, machine.platform, keep))
            else:
                console.detail(f"{wheel.name} stays whole: it is for no system that is split")
        _refuse_unmatched(self._split.keep, surveys)
        self._plans = []
        for of_one_machine in by_machine(surveys):
            divided = groups.by_build(of_one_machine)
            for group in divided:
                made = plan.make(group, settings.max_size)
                self._plans.append(replace(made, serves_every_python=len(divided) == 1))
        for made in self._plans:
            explanation.show(made)

    @property
    def needed(self) -> int:
        """How many companions the largest platform needs."""
        return max((made.count for made in self._plans), default=0)

    def write(self, folder: Path) -> Result:
        """Give every wheel the same requirements, and those that are split their companions."""
        names = self._names()
        records = {}
        companions: dict[str, UnpackedWheel] = {}
        for made in self._plans:
            for wheel in made.own:
                records[wheel.file] = self._move(made, wheel, names, companions)
        limit = self._settings.max_size
        packed = {}
        # A locker may read the requirements of a pure wheel for the others too.
        is_native = any(tag.platform != "any" for tree in self._trees.values() for tag in tree.tags)
        for file, tree in self._trees.items():
            if is_native:
                record = records.get(file) or self._keep_whole(tree, names, companions)
                record.write(tree)
            packed[file] = tree.pack(folder, limit)
        return Result(packed, [tree.pack(folder, limit) for tree in companions.values()])

    @property
    def _systems(self) -> list[str]:
        """The systems in the requirement's marker. Other systems can then install the sdist.

        The config decides, since each system's wheels may be split in a run of their own.
        """
        listed = {protocol.of(platforms.named(name)) for name in self._settings.platforms}
        # A variant needs the exact requirement, which can have no marker.
        if self._settings.variants or listed == set(protocol.every()):
            return []
        return sorted(system.tags.markers["sys_platform"] for system in listed)

    def _unpack(self, wheel: Path, folder: Path) -> UnpackedWheel:
        tree = UnpackedWheel.unpack(wheel, folder)
        if split_record.read(tree):
            raise UsageError(f"{wheel.name} comes from a split.", "give only whole wheels.")
        return tree

    def _names(self) -> list[str]:
        tree = next(iter(self._trees.values()))
        first = self._split.name or split_record.default_name(tree.name)
        names = split_record.numbered(first, max(self.needed, self._split.companions))
        taken = [tree.name, *(requirement.name for requirement in tree.requirements())]
        for name in names:
            if canonicalize_name(name) in map(canonicalize_name, taken):
                raise UsageError(
                    f"The companion cannot be named {name}, like the wheel or a dependency of it.",
                    "choose another name with split.name, or with --name.",
                )
        return names

    def _move(
        self, made: Plan, wheel: Survey, names: Sequence[str], companions: dict[str, UnpackedWheel]
    ) -> SplitRecord:
        """Move one wheel's files. ``companions`` are those started so far, by file name."""
        parts = made.parts_of(wheel)
        listed = []
        filled = []
        for number, name in enumerate(names):
            is_own = len(made.shared) <= number < made.count
            tags = _for_its_python(made, wheel) if is_own else _for_all_its_wheels(made)
            tree = self._companion(wheel.tree, name, tags, companions)
            listed.append(_as_listed(name, tree))
            if number < len(parts):
                filled.append((tree, parts[number]))
        machine = machine_of(wheel.tree.tags)
        assert machine is not None
        job = RepairContext(
            self._context, self._context.runner, machine.platform, self._settings, self._scratch
        )
        moved = moving.move(wheel, filled, machine.stand_ins, job)
        return SplitRecord(required=names, companions=listed, moved=moved, systems=self._systems)

    def _keep_whole(
        self, wheel: UnpackedWheel, names: Sequence[str], companions: dict[str, UnpackedWheel]
    ) -> SplitRecord:
        """Give empty companions to a wheel for no system that is split, so that it installs.

        An installer takes one for ``any`` only where there is none for the machine's platform.
        """
        tags = {Tag("py3", "none", tag.platform) for tag in wheel.tags}
        listed = [
            _as_listed(name, self._companion(wheel, name, tags, companions)) for name in names
        ]
        return SplitRecord(required=names, companions=listed, systems=self._systems)

    def _companion(
        self, wheel: UnpackedWheel, name: str, tags: set[Tag], companions: dict[str, UnpackedWheel]
    ) -> UnpackedWheel:
        """Start a companion, unless another wheel has done so."""
        folder = self._scratch / "companions" / wheel.folder.name / split_record.escaped(name)
        started = companion.start(wheel, name, tags, folder)
        return companions.setdefault(started.file_name, started)


def _as_listed(name: str, tree: UnpackedWheel) -> Companion:
    """Return a companion's entry in the record: its name, and what follows its version."""
    return Companion(name, tree.file_name.removesuffix(".whl").split("-", 2)[2])


def _for_all_its_wheels(made: Plan) -> set[Tag]:
    """Tag a shared companion."""
    tags = {tag for wheel in made.own for tag in wheel.tree.tags}
    pythons = {"py3"} if made.serves_every_python else {tag.interpreter for tag in tags}
    return {Tag(python, "none", tag.platform) for python in pythons for tag in tags}


def _for_its_python(made: Plan, wheel: Survey) -> set[Tag]:
    """Tag one Python's companion. That Python may have a wheel for each of two glibcs."""
    pythons = {(tag.interpreter, tag.abi) for tag in wheel.tree.tags}
    every_tag = {tag for other in made.own for tag in other.tree.tags}
    return {tag for tag in every_tag if (tag.interpreter, tag.abi) in pythons}


def _refuse_unmatched(keep: Sequence[str], wheels: Sequence[Survey]) -> None:
    members = {member for wheel in wheels for member in wheel.packed_sizes}
    for pattern in keep:
        if wheels and not any(map(matcher([pattern]), members)):
            raise UsageError(
                f"No file is kept by {pattern}, so the one that it means might be moved.",
                "give a file's whole path in the wheel, or a pattern such as */libname*. If only"
                " some platforms have the file, set split.keep in an override for those.",
            )
