"""Proves that a wheel works where it was not built, on each Python that it serves."""

from collections.abc import Sequence
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._core.store import Inputs
from wheelyard._core.yard import Yard
from wheelyard._wheel.trial import Trial


def inputs(yard: Yard, target: Target, pythons: Sequence[str]) -> Inputs:
    """Return all that the outcome depends on, apart from the wheel."""
    return {python: Trial(yard, target, python).inputs for python in pythons}


def run(yard: Yard, target: Target, pythons: Sequence[str], wheel: Path) -> None:
    """Install the wheel into a new environment for each Python, and run the smoke test."""
    for python in pythons:
        Trial(yard, target, python).run(wheel)
