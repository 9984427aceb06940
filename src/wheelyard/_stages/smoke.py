"""Proves that a file works where it was not built, on each Python that it serves."""

from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._smoke import smoke_test
from wheelyard._util.context import Context
from wheelyard._util.store import Inputs
from wheelyard._wheel.wheelhouse import Artifact, debug_archive


def inputs(target: Target, artifact: Artifact) -> Inputs:
    """Return all that the outcome depends on, apart from the file."""
    return {
        one: smoke_test.inputs(target, target.settings_for(one)) for one in artifact.pythons or [""]
    }


def run(context: Context, target: Target, artifact: Artifact, file: Path) -> None:
    """Install or unpack the file in a new place, and run the smoke test."""
    smoke_test.run(context, target, artifact, file, debug_archive(file))
