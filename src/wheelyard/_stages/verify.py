"""Takes the exact uploaded file back from the index, and smoke-tests it."""

import time

from packaging.utils import parse_wheel_filename

from wheelyard._config.matrix import Target
from wheelyard._core import console, files
from wheelyard._core.errors import WheelyardError
from wheelyard._core.yard import Yard
from wheelyard._index import listing
from wheelyard._index.destination import LOCAL, Destination
from wheelyard._smoke import trial
from wheelyard._wheel.wheelhouse import Wheel, debug_archive


def run(yard: Yard, index: Destination, target: Target, wheel: Wheel) -> None:
    """Only that file comes from the index. Its dependencies come from the user's usual one."""
    with yard.scratch() as scratch:
        file = scratch / wheel.file
        listing.download(index, _await_listing(index, wheel), file)
        if (found := files.sha256(file)) != wheel.sha256:
            raise WheelyardError(
                f"{index.name} serves {wheel.file} with SHA-256 {found}, not {wheel.sha256}.",
                "find out which build was uploaded, and release this one under a new version.",
            )
        console.detail(f"{index.name} serves {wheel.file} unchanged")
        trial.try_wheel(yard, target, wheel.pythons, file, debug_archive(file))


def _await_listing(index: Destination, wheel: Wheel) -> listing.Listed:
    """PyPI's listings pass through a CDN, which may hold an old one for ten minutes."""
    patience = 660 if index.is_public else 0 if index.name == LOCAL else 10
    deadline = time.monotonic() + patience
    project = parse_wheel_filename(wheel.file)[0]
    with console.Progress(f"waiting for {index.name} to list {wheel.file}") as progress:
        while (listed := listing.files_of(index, project).get(wheel.file)) is None:
            if time.monotonic() >= deadline:
                raise WheelyardError(
                    f"{index.name} does not list {wheel.file}.",
                    f"run `nox -s publish -- {index.name}` first.",
                )
            progress.tick()
            time.sleep(2)
    return listed
