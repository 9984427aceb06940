"""The rule about the symbols that binaries take from each other."""

from collections.abc import Iterator

from wheelyard._audit import linking
from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault, some
from wheelyard._audit.formats.table import undefined_in

_MISMATCH = (
    "build it with the same RTTI, assertion and C++ runtime settings as the libraries that it"
    " links, and link each library that it uses."
)


def undefined_symbol(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each symbol that a binary needs is defined by something that is loaded with it."""
    for closure in wheel.closures:
        for binary in closure.loaded:
            if names := undefined_in(binary, wheel, closure):
                cause = f"Nothing that is loaded with this defines {some(names)}."
                severity = linking.severity_for(wheel, closure)
                yield Fault(wheel.member(binary), cause, _MISMATCH, severity)
