"""Proves that a wheel works where it was not built, on each Python that it serves."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._core.store import Inputs
from wheelyard._core.yard import Yard
from wheelyard._smoke import trial
from wheelyard._wheel.wheelhouse import debug_archive


def inputs(target: Target, pythons: Sequence[str]) -> Inputs:
    """Return all that the outcome depends on, apart from the wheel."""
    return {python: trial.inputs(target, target.settings_for(python)) for python in pythons}


def run(yard: Yard, target: Target, pythons: Sequence[str], wheel: Path) -> None:
    """Install the wheel into a new environment for each Python, and run the smoke test."""
    trial.try_wheel(yard, target, pythons, wheel, debug_archive(wheel))
