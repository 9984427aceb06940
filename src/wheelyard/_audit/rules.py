"""The table of rules, and the audit that applies them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._audit import linux, packaging
from wheelyard._audit.finding import Finding, Rule, Subject
from wheelyard._binary.elf import MalformedBinaryError
from wheelyard._core.yard import Yard
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.tree import Tree

MALFORMED = "malformed"
RULES: dict[str, Rule] = {
    "platform-tag": linux.platform_tag,
    "unresolved-library": linux.unresolved_library,
    "record": packaging.record,
    "twine-check": packaging.twine_check,
}


def audit(yard: Yard, wheel: Path, excused: Sequence[str]) -> Iterator[Finding]:
    """Apply every rule to a wheel. One that cannot be read gives a finding too."""
    with yard.scratch() as scratch:
        try:
            tree = Tree.unpack(wheel, scratch)
            subject = Subject(yard, wheel.resolve(), tree, tree.binaries(), excused)
            for name, rule in RULES.items():
                for fault in rule(subject):
                    message = f"{fault.cause} Fix: {fault.fix}"
                    yield Finding(name, fault.severity, wheel.name, fault.member, message)
        except (BadWheelError, MalformedBinaryError) as error:
            member = tree.member(error.path) if isinstance(error, MalformedBinaryError) else ""
            yield Finding(MALFORMED, "error", wheel.name, member, str(error).replace("\n", " "))
