"""Splits the wheels of one version of one project."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import canonicalize_name

from wheelyard._audit.finding import some
from wheelyard._binary.tags import parse as parse_platform_tag
from wheelyard._config.model import Settings
from wheelyard._config.tables.split import Split
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._repair.request import RepairContext, matcher
from wheelyard._split import companion, groups, moving, plan
from wheelyard._split.plan import Plan
from wheelyard._split.stand_ins import StandIns
from wheelyard._split.survey import Survey
from wheelyard._systems import platforms, protocol
from wheelyard._systems.platforms import Platform
from wheelyard._wheel import sharing, split_record
from wheelyard._wheel.split_record import Companion, SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

_REASONS_SHOWN = 5


@dataclass(frozen=True)
class Result:
    """The new wheel for each input, and their companions."""

    wheels: dict[Path, Path]
    companions: list[Path]


@dataclass(frozen=True)
class Machine:
    """What wheels must have in common to share a companion: the system, CPU and C library.

    Their oldest release of it may differ, since an installer takes the newest companion for all.
    """

    stand_ins: StandIns
    arches: frozenset[str]
    libc: str

    @property
    def platform(self) -> Platform | None:
        return self.stand_ins.platform("+".join(sorted(self.arches)), self.libc)

    def overlaps(self, other: "Machine") -> bool:
        """Say whether an installer could take one's companion for the other's wheel."""
        is_alike = (self.stand_ins, self.libc) == (other.stand_ins, other.libc)
        return is_alike and not self.arches.isdisjoint(other.arches)


class Splitting:
    """Plans at once, and writes on request. ``settings`` choose the compiler and the limit."""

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
        for of_one_machine in _by_machine(surveys):
            divided = groups.by_build(of_one_machine)
            for group in divided:
                made = plan.make(group, settings.max_size)
                self._plans.append(replace(made, serves_every_python=len(divided) == 1))
        for made in self._plans:
            _explain(made)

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
        """The systems that a marker limits the requirement to, so that others can use the sdist.

        Each system's wheels may be split in a run of their own, so those at hand do not tell.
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
    return Companion(name, tree.file_name.removesuffix(".whl").split("-", 2)[2])


def machine_of(tags: Collection[Tag]) -> Machine | None:
    """Return the machine of a wheel with these tags, if its system is known."""
    parsed = [parse_platform_tag(text) for text in sorted(tag.platform for tag in tags)]
    first = parsed[0]
    if not (first and first.is_known):
        return None
    # A static program is often tagged for two C libraries. No launcher would serve both.
    libcs = "+".join(sorted({tag.libc for tag in parsed if tag}))
    arches = frozenset(arch for tag in parsed if tag for arch in tag.arches)
    return Machine(protocol.named(first.system).stand_ins, arches, libcs)


def share_companions(first: Collection[Tag], second: Collection[Tag]) -> bool:
    """Say whether some machine can install wheels with either of these tags."""
    one, other = machine_of(first), machine_of(second)
    return bool(one and other and one.overlaps(other))


def _by_machine(wheels: Sequence[Survey]) -> list[list[Survey]]:
    """Group the wheels. One for two CPUs joins the groups of both, whose companions serve it."""
    found: list[list[Survey]] = []
    for wheel in wheels:
        peers = [other for other in wheels if share_companions(wheel.tree.tags, other.tree.tags)]
        joined = [group for group in found if any(peer in group for peer in peers)]
        found = [group for group in found if group not in joined]
        found.append([*(other for group in joined for other in group), wheel])
    return found


def _for_all_its_wheels(made: Plan) -> set[Tag]:
    tags = {tag for wheel in made.own for tag in wheel.tree.tags}
    pythons = {"py3"} if made.serves_every_python else {tag.interpreter for tag in tags}
    return {Tag(python, "none", tag.platform) for python in pythons for tag in tags}


def _for_its_python(made: Plan, wheel: Survey) -> set[Tag]:
    """One Python may have a wheel for each of two glibcs. One companion has to serve both."""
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


def _explain(made: Plan) -> None:
    """Say what moves, and why the largest of the other files do not, for the first Python."""
    wheel = next(iter(made.own))
    moved = {member for part in made.parts_of(wheel) for file in part for member in file.members}
    if moved:
        size = console.megabytes(sum(wheel.packed_sizes[member] for member in moved))
        console.detail(f"{wheel.file.name} gives up {size}: {some(moved)}")
    else:
        console.detail(f"{wheel.file.name} stays whole: it has no large file that can be shared")
    staying = [member for member in _large_members(wheel) if member not in moved]
    for member in staying[:_REASONS_SHOWN]:
        console.detail(f"{member} stays: {_reason(made, wheel, member)}")


def _large_members(wheel: Survey) -> Iterator[str]:
    for member in sorted(wheel.packed_sizes, key=wheel.packed_sizes.__getitem__, reverse=True):
        if (wheel.tree.folder / member).stat().st_size >= sharing.LARGE:
            yield member


def _reason(made: Plan, wheel: Survey, member: str) -> str:
    if reason := wheel.reason_to_stay(member):
        return reason
    if len({frozenset(tag.platform for tag in other.tree.tags) for other in made.own}) > 1:
        return (
            "it differs between Pythons or platform tags, and one companion has to serve them all"
        )
    if len(made.own) > 1:
        return "it differs between Pythons"
    if any(wheel.uses_python(file) for file in wheel.movable if member in file.members):
        return "it is built for this Python"
    return "the wheel has room for it"
