"""Reads a wheel's dependencies, and the bounds that they put on its sibling wheels."""

import email.message
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError

# As `packaging` spells it, whatever the spacing and the quotes were.
_EXTRA_TEST = re.compile(r'extra == "([^"]*)"|"([^"]*)" == extra')
_ALWAYS = 'python_version >= "0"'


def of_wheel(wheel: Path) -> list[Requirement]:
    """Return a wheel's dependencies, those of its extras too."""
    return listed_in(archive.metadata_of(wheel), wheel)


def listed_in(metadata: email.message.Message, wheel: Path) -> list[Requirement]:
    """Parse the dependencies in a wheel's METADATA."""
    try:
        return [Requirement(str(line)) for line in metadata.get_all("Requires-Dist", [])]
    except InvalidRequirement as error:
        fix = "correct the project's dependencies."
        raise BadWheelError(wheel, f"Requires-Dist: {error}", fix=fix) from None


def siblings(providers: Iterable[str], dependencies: Sequence[Requirement]) -> list[str]:
    """Return what to install for the keys of ``provided-by``, within the project's own bounds."""
    wanted = []
    for provider in providers:
        name = canonicalize_name(Requirement(provider).name)
        bounds = [bound for bound in dependencies if canonicalize_name(bound.name) == name]
        wanted += [provider, *_under_first_extra(bounds)]
    return wanted


def _under_first_extra(bounds: Sequence[Requirement]) -> list[str]:
    """Take the bounds that always hold, or else those of one extra, since extras may conflict.

    Of ``ffi<2; extra == "old"`` and ``ffi>=2; extra == "new"``, the first is taken, with its
    marker made true.
    """
    unconditional = [str(bound) for bound in bounds if not _extras(bound)]
    if unconditional or not bounds:
        return unconditional
    extra = _extras(bounds[0])[0]
    # The installer evaluates the rest of each marker, for the Python that it installs for.
    return [_EXTRA_TEST.sub(_ALWAYS, str(bound)) for bound in bounds if extra in _extras(bound)]


def _extras(requirement: Requirement) -> list[str]:
    return [left or right for left, right in _EXTRA_TEST.findall(str(requirement.marker))]
