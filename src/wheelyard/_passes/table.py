"""The passes, in order. Each is a row here, and a file in this package that defines ``PASS``.

A pass's key is made from its code and its settings, so no change to a pass repeats the project's
build. The store keeps packed files only: the passes over one wheel share an entry, under all their
keys, and each pass over the set has its own.
"""

import importlib
from collections.abc import Iterator

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import own_code
from wheelyard._core.store import Inputs
from wheelyard._passes.kinds import Draft, Pass, SetPass, WheelPass

PASSES = (
    "sidecars",
    "link",
    "repair",
    "pack",
    "split",
)


def named(name: str) -> Pass:
    found: Pass = importlib.import_module(_module(name)).PASS
    return found


def wheel_passes() -> dict[str, WheelPass]:
    """Return the passes that each wheel goes through by itself."""
    return {name: found for name, found in _all() if isinstance(found, WheelPass)}


def set_passes(settings: Settings) -> dict[str, SetPass]:
    """Return the passes over all wheels together that the settings ask for."""
    return {
        name: found
        for name, found in _all()
        if isinstance(found, SetPass) and found.is_wanted(settings)
    }


def inputs(name: str, settings: Settings) -> Inputs:
    """Return a pass's part of a cache key."""
    return {"code": own_code.digest(_module(name)), **named(name).inputs(settings)}


def check(target: Target) -> None:
    """Have each pass refuse the settings that it could never honour."""
    for _, found in _all():
        found.check(target)


def run_on_wheel(draft: Draft) -> Draft:
    """Take a raw wheel through every pass over one wheel. The result is packed."""
    for wheel_pass in wheel_passes().values():
        draft = wheel_pass.run(draft)
    return draft


def _all() -> Iterator[tuple[str, Pass]]:
    for name in PASSES:
        yield name, named(name)


def _module(name: str) -> str:
    return f"{__package__}.{name}"
