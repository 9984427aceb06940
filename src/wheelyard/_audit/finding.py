"""What an audit reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Fault:
    """What a rule yields. ``member`` is empty if the fault is the whole wheel's."""

    member: str
    cause: str
    fix: str
    severity: Severity = "error"
    only_pypi: bool = False  # The wheel works, and other indexes take it.


@dataclass(frozen=True)
class AuditFinding:
    """A fault, with its rule's and its wheel's names."""

    rule: str
    wheel: str
    fault: Fault

    @property
    def message(self) -> str:
        return f"{self.fault.cause} Fix: {self.fault.fix}"

    def as_json(self) -> dict[str, str]:
        return {
            "rule": self.rule,
            "severity": self.fault.severity,
            "wheel": self.wheel,
            "member": self.fault.member,
            "message": self.message,
        }


def some(names: Iterable[str], most: int = 8) -> str:
    """List the first few names."""
    listed = sorted(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
