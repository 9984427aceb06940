"""Tells the user which files a split moves, and why the other large ones stay."""

from collections.abc import Iterator

from wheelyard._audit.finding import some
from wheelyard._core import console
from wheelyard._split.plan import Plan
from wheelyard._split.survey import Survey
from wheelyard._wheel import sharing

_REASONS_SHOWN = 5


def show(made: Plan) -> None:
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
