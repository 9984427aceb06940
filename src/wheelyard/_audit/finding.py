"""What an audit reports, and what its rules look at."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wheelyard._binary.elf import Elf
from wheelyard._core.yard import Yard
from wheelyard._wheel.tree import Tree

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    """One fault in one wheel. ``member`` is empty if the fault is the whole wheel's."""

    rule: str
    severity: Severity
    wheel: str
    member: str
    message: str


@dataclass(frozen=True)
class Subject:
    """The wheel under audit."""

    yard: Yard
    file: Path
    tree: Tree
    binaries: list[Elf]
    excused: Sequence[str]


@dataclass(frozen=True)
class Fault:
    """What a rule yields. The audit adds the rule's and the wheel's names."""

    member: str
    cause: str
    fix: str
    severity: Severity = "error"


Rule = Callable[[Subject], Iterator[Fault]]
