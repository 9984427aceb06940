"""Groups wheels by the machines that can install them, since one companion serves each group."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from packaging.tags import Tag

from wheelyard._binary.tags import parse as parse_platform_tag
from wheelyard._split.stand_ins import StandIns
from wheelyard._split.survey import Survey
from wheelyard._systems import protocol
from wheelyard._systems.platforms import Platform


@dataclass(frozen=True)
class Machine:
    """What wheels must have in common to share a companion: the system, CPU and C library.

    The oldest release that they support may differ: an installer takes the newest companion.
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


def by_machine(wheels: Sequence[Survey]) -> list[list[Survey]]:
    """Group the wheels.

    An installer may take an arm64 companion for a universal2 wheel. So wheels for arm64 and for
    x86_64 are two groups, and one group as soon as there is a universal2 wheel too.
    """
    found: list[list[Survey]] = []
    for wheel in wheels:
        peers = [other for other in wheels if share_companions(wheel.tree.tags, other.tree.tags)]
        joined = [group for group in found if not set(group).isdisjoint(peers)]
        found = [group for group in found if group not in joined]
        found.append([*(other for group in joined for other in group), wheel])
    return found
