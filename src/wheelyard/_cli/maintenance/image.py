"""Builds the builder image."""

from wheelyard._config.matrix import Target
from wheelyard._container import engine
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError


def run(context: Context, target: Target) -> None:
    """Build the image if the engine lacks it, and print its name."""
    try:
        name = engine.image(context, engine.find(context), engine.base_of(target.settings))
    except WheelyardError as error:
        fix = "install podman or start Docker, and check tool.wheelyard.container.base."
        raise WheelyardError(f"There is no builder image: {error}.", fix) from None
    console.result(name)
