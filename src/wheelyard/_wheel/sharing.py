"""Says what a split would save. It is an upper bound, since the split itself is more wary."""

import collections
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._binary import formats, tags
from wheelyard._core import console
from wheelyard._systems import protocol

LARGE = 1_000_000  # Unpacked bytes. A smaller file moves only to get a wheel under the limit.
_HOW = "run `wheelyard split`, or add [tool.wheelyard.split]"
_OF_ONE_PYTHON = re.compile(r"[cp]p\w+")  # An ABI tag.


@dataclass(frozen=True)
class Shareable:
    """A large binary that a stand-in may serve. ``size`` is its compressed one."""

    member: str
    size: int
    digest: str
    uses_python: bool


def examine(wheel_name: str, member: str, file: Path, size: int) -> Shareable | None:
    """Read an unpacked member. Any but such a binary gives ``None``."""
    tag = tags.parse(_tags_of(wheel_name)[-1].partition(".")[0])
    binary = formats.read(file) if file.stat().st_size >= LARGE else None
    if not (tag and binary and binary.system == tag.system):
        return None
    stand_ins = protocol.named(binary.system).stand_ins
    if not stand_ins.serves(binary, tag):
        return None
    return Shareable(member, size, stand_ins.digest(binary), formats.uses_python(binary))


def advice(wheels: Mapping[str, Sequence[Shareable]]) -> str | None:
    """Say what wheels would gain from one copy for all Pythons. They are given by file name."""
    copies = collections.defaultdict(list)
    for name, binaries in wheels.items():
        release_and_platform = (*name.split("-")[:2], _tags_of(name)[-1])
        for binary in binaries:
            copies[release_and_platform, binary.member, binary.digest].append(binary)
    repeated = [same for same in copies.values() if len(same) > 1]
    if repeated:
        saving = sum(binary.size for same in repeated for binary in same[1:])
        largest = max((same[0] for same in repeated), key=lambda binary: binary.size)
        what = f"Several Pythons' wheels hold the same {largest.member}."
        return f"{what} Splitting would save up to {console.megabytes(saving)}: {_HOW}."
    if len(wheels) != 1:
        return None
    # With nothing to compare it with, only what a binary calls can tell.
    ((name, binaries),) = wheels.items()
    shared = [binary for binary in binaries if not binary.uses_python]
    if not (shared and _OF_ONE_PYTHON.fullmatch(_tags_of(name)[-2])):
        return None
    size = console.megabytes(sum(binary.size for binary in shared))
    what = f"{shared[0].member} does not use Python's C API."
    return f"{what} Splitting would save up to {size} for each further Python: {_HOW}."


def advice_for_limit(size: int, binaries: Sequence[Shareable], limit: int) -> str | None:
    """Say so if a wheel of that size could be spread over files that each keep to the limit."""
    fitting = [binary.size for binary in binaries if binary.size < limit]
    if size - sum(fitting) > limit:
        return None
    return f"Splitting may bring every file under the limit: {_HOW}."


def _tags_of(wheel_name: str) -> list[str]:
    """Return the ABI's and the platform's. A name that is no wheel's has empty ones."""
    return f"--{wheel_name.removesuffix('.whl')}".split("-")[-2:]
