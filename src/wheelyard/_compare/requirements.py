"""Says how a wheel's requirements changed. That is shown, and stops nothing."""

import collections
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from wheelyard._compare.contents import Contents

_EXTRA = re.compile(r'extra == "([^"]*)"')  # As `packaging` spells it.


def differences(
    old: Contents, new: Contents, companions: Sequence[str]
) -> Iterator[tuple[Literal["lost", "gained", "changed"], str, str]]:
    """Yield each change with its requirement's name and bounds. Companions are left out."""
    ignored = {*map(canonicalize_name, [*companions, *old.split.required, *new.split.required])}
    before = _bounds(old)
    now = _bounds(new)
    for name in sorted({*before, *now} - ignored):
        if name not in now:
            yield "lost", name, before[name]
        elif name not in before:
            yield "gained", name, now[name]
        elif before[name] != now[name]:
            yield "changed", name, f"{before[name] or 'any'} -> {now[name] or 'any'}"


def of(contents: Contents) -> list[Requirement]:
    """Return a wheel's requirements. Old wheels have some that are no longer valid."""
    found = []
    for line in contents.metadata.get_all("Requires-Dist", []):
        try:
            found.append(Requirement(str(line)))
        except InvalidRequirement:
            continue
    return found


def _bounds(contents: Contents) -> dict[str, str]:
    """Map `numpy`, or `pytest (test)` for an extra's, to its versions."""
    bounds = collections.defaultdict(set)
    for requirement in of(contents):
        name = str(canonicalize_name(requirement.name))
        if extra := _EXTRA.search(str(requirement.marker)):
            name += f" ({canonicalize_name(extra[1])})"
        bounds[name].add(str(requirement.specifier))
    bounds["python"].add(str(contents.metadata.get("Requires-Python", "")).replace(" ", ""))
    return {name: " or ".join(sorted(filter(None, each))) for name, each in bounds.items()}
