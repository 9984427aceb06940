"""Removes what wheelyard put into the project."""

from wheelyard._core import console, files
from wheelyard._core.yard import Yard
from wheelyard._index import local
from wheelyard._wheel.wheelhouse import Wheelhouse


def run(yard: Yard) -> None:
    """Remove the built wheels and the embedded index. The cache can bring them back at once."""
    house = Wheelhouse(yard.root / "wheelhouse")
    with house.locked():
        for batch in house.batches():
            house.discard(batch)
            for wheel in batch.files:
                console.result(f"removed wheelhouse/{wheel.file}")
        files.remove_tree(local.folder_of(yard))
