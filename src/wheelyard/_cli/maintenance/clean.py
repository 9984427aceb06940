"""Removes what wheelyard put into the project."""

from wheelyard._publish import local
from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._wheel.wheelhouse import Wheelhouse


def run(context: Context) -> None:
    """Remove the built wheels and the embedded index. The cache can bring them back at once."""
    wheelhouse = Wheelhouse(context.root / "wheelhouse")
    with wheelhouse.locked():
        for target_build in wheelhouse.target_builds():
            wheelhouse.discard(target_build)
            for wheel in target_build.files:
                console.result(f"removed wheelhouse/{wheel.file}")
        files.remove_tree(local.folder_of(context))
