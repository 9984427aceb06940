"""Builds the builder image."""

from wheelyard._config.matrix import Target
from wheelyard._container import engine
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError


def run(context: Context, target: Target) -> None:
    """Build the image if the engine lacks it, and print its name."""
    try:
        found = engine.find(context)
        name = engine.image(context, found, engine.base_image(target.settings).name)
    except WheelyardError as error:
        fix = "install podman or start Docker, and check tool.wheelyard.container.base."
        raise WheelyardError(f"There is no builder image: {error}.", fix) from None
    console.result(name)
