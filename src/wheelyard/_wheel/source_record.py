"""Records in a nightly's or a trial's wheel whether it was built from committed work.

`promote` sees only the published file, and most indexes can hold nothing beside it. So the record
travels in the wheel's ``.dist-info`` folder.
"""

import contextlib
import json
from pathlib import Path

from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.unpacked import UnpackedWheel

FORMAT = 1
FILE = "wheelyard-source.json"
RUNS = ("nightly", "trial")  # The kinds of run whose wheels have it.


def write(tree: UnpackedWheel, *, is_clean: bool) -> None:
    """Record whether the wheel is of committed work, built from scratch."""
    (tree.dist_info / FILE).write_bytes(json.dumps({"format": FORMAT, "clean": is_clean}).encode())


def is_clean(wheel: Path) -> bool | None:
    """Return what the wheel says, or None if it has no record."""
    data = archive.info_file(wheel, FILE)
    if data is None:
        return None
    with contextlib.suppress(ValueError, LookupError, TypeError):
        document = json.loads(data)
        if document["format"] == FORMAT:
            return document["clean"] is True
    raise BadWheelError(wheel, f"its {FILE} is damaged, or is from a newer wheelyard")
