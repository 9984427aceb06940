"""Decides which files go into which companion, for the wheels of one platform.

Large files that all Pythons have in common always move. A file of one Python moves only if its
wheel would still be over the limit. With a limit of 100 MB, and two wheels that each hold:

    libLLVM.so    70 MB, the same in both    the first companion, for py3
    libMLIR.so    50 MB, the same in both    the second companion, for py3
    _ir.so        80 MB, one for each        stays
    _jit.so       40 MB, one for each        the third companion, of which each Python has its own
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wheelyard._split import bin_packing
from wheelyard._split.survey import Movable, Survey

_USABLE = 0.99  # Of the limit, since packed sizes are estimates.
_EMPTY_STAND_IN = 4096
_SYMBOL_PACKING = 3  # Symbol tables pack to less than a third.

Part = Sequence[Movable]


@dataclass(frozen=True)
class Plan:
    """The files of each companion. The ``shared`` ones come before each wheel's ``own``."""

    shared: Sequence[Part]
    own: Mapping[Survey, Sequence[Part]]
    serves_every_python: bool = True  # Or else the platform has another plan for other Pythons.

    @property
    def count(self) -> int:
        return len(self.shared) + max(map(len, self.own.values()))

    def parts_of(self, wheel: Survey) -> list[Part]:
        return [*self.shared, *self.own[wheel]]


def make(wheels: Sequence[Survey], limit: int) -> Plan:
    first = wheels[0]
    capacity = int(limit * _USABLE) - _metadata_size(first)
    if len(wheels) == 1 and _size_without(first, []) > capacity:
        # There is no second copy to save, so all that counts is to need few companions.
        parts = _overflow(first, [], capacity)
        shared = [part for part in parts if not any(map(first.uses_python, part))]
        return Plan(shared, {first: [part for part in parts if part not in shared]})
    common = [movable for movable in first.movable if _is_shared(movable, wheels)]
    common += _programs_to_follow(common, wheels)
    sizes = {movable: first.packed_size(movable) for movable in common}
    shared = [part for part in bin_packing.pack(sizes, capacity, capacity) if part]
    return Plan(shared, {wheel: _overflow(wheel, common, capacity) for wheel in wheels})


def _programs_to_follow(common: Sequence[Movable], wheels: Sequence[Survey]) -> list[Movable]:
    """Return the programs that have to move too, since they load a shared file.

    Where an installer makes symbolic links, only a launcher leads a program to the companion.
    """
    moved = {member for movable in common for member in movable.members}
    first, *others = (wheel.programs_needing(moved) for wheel in wheels)
    return [
        program
        for program in first
        if program not in common and all(program in programs for programs in others)
    ]


def _is_shared(movable: Movable, wheels: Sequence[Survey]) -> bool:
    first, *others = wheels
    if not first.is_large(movable):
        return False
    if not others:  # With nothing to compare it with, only what it calls can tell.
        return not first.uses_python(movable)
    return all(movable in wheel.movable for wheel in others)


def _overflow(wheel: Survey, gone: Sequence[Movable], capacity: int) -> list[Part]:
    """Return the further companions that bring one wheel under the limit."""
    if _size_without(wheel, gone) <= capacity:
        return []
    # A shared file cannot ask for a library by a name that differs between Pythons.
    shared_members = {member for movable in gone for member in movable.members}
    pinned = {need.library for need in wheel.needs if need.user in shared_members}
    candidates = [
        movable
        for movable in wheel.movable
        if movable not in gone and pinned.isdisjoint(movable.members)
    ]
    free_in_wheel = capacity - _size_without(wheel, [*gone, *candidates])
    sizes = {movable: wheel.packed_size(movable) for movable in candidates}
    sizes_in_wheel = {movable: _saving(wheel, movable) for movable in candidates}
    _, *parts = bin_packing.pack(sizes, capacity, free_in_wheel, sizes_in_wheel)
    return [*parts]


def _size_without(wheel: Survey, gone: Sequence[Movable]) -> int:
    return sum(wheel.packed_sizes.values()) - sum(_saving(wheel, movable) for movable in gone)


def _saving(wheel: Survey, movable: Movable) -> int:
    """Return the bytes that a wheel loses with a file, given that a stand-in lists its symbols."""
    packed = wheel.packed_size(movable)
    stand_in = _EMPTY_STAND_IN + wheel.symbols_size(movable) // _SYMBOL_PACKING
    return (packed - stand_in) * len(movable.members)


def _metadata_size(wheel: Survey) -> int:
    """Return the bytes that a companion starts with: mostly the wheel's licences."""
    folder = f"{wheel.tree.dist_info.name}/"
    return sum(size for member, size in wheel.packed_sizes.items() if member.startswith(folder))
