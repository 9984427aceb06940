"""Finds what the making of a release leaves behind, in a wheel or an sdist."""

from collections.abc import Iterable, Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault

_STATIC_INDEX = "part of a static index, with earlier releases in it"
_KINDS = {
    ".git": "git's own data, which may hold history, credentials and the build machine's paths",
    ".wheelyard": "the record of a wheelhouse",
    ".nox": "Nox's folder of environments",
    "wheelyard.files": _STATIC_INDEX,
    "wheelyard.records": _STATIC_INDEX,
}


def stray_file(wheel: AuditedWheel) -> Iterator[Fault]:
    """No wheel or sdist holds a `.git`, a `.nox`, a wheelhouse or a static index."""
    yield from among(wheel.members)


def among(members: Iterable[str]) -> Iterator[Fault]:
    """Yield one fault for each stray folder or file, however many members lie in it."""
    strays = {}
    for member in members:
        parts = member.split("/")
        for depth, part in enumerate(parts, start=1):
            if part in _KINDS:
                strays["/".join(parts[:depth])] = _KINDS[part]
                break
    fix = "exclude it in the build backend's settings, or list it in tool.wheelyard.leave-out."
    for path, kind in strays.items():
        yield Fault(path, f"This is {kind}.", fix)
