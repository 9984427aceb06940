"""Takes the exact uploaded file back, and smoke-tests it."""

from wheelyard._config.matrix import Target
from wheelyard._publish.destination import Destination
from wheelyard._smoke import smoke_test
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._wheel.wheelhouse import TargetBuild, Wheelhouse, debug_archive


def run(
    context: Context,
    place: Destination,
    wheelhouse: Wheelhouse,
    target: Target,
    target_build: TargetBuild,
) -> None:
    """Only those files come from the place. Their dependencies come from the user's usual index."""
    for artifact in target_build.files:
        with context.scratch() as scratch:
            file = scratch / artifact.file
            if not place.download(target, target_build, artifact, file):
                continue
            if (found := files.sha256(file)) != artifact.sha256:
                raise WheelyardError(
                    f"{place.name} serves {file.name} with SHA-256 {found}, not {artifact.sha256}.",
                    "find out which build was uploaded, and release this one under a new version.",
                )
            console.detail(f"{place.name} serves {file.name} unchanged")
            if target.platform.can_build_here:
                smoke_test.run(
                    context, target, artifact, file, debug_archive(wheelhouse.path(artifact))
                )
            else:
                console.detail(f"not tried here: run verify on {target.platform.name} for that")
