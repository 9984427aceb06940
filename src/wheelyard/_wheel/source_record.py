"""What a nightly's or a trial's wheel says of the work that it was built from.

`promote` sees only the published file, and most indexes can hold nothing beside it. So the fact
travels in the wheel's ``.dist-info`` folder.
"""

import json
import re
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
    with archive.opened(wheel) as zipped:
        for name in zipped.namelist():
            if re.fullmatch(rf"[^/]+\.dist-info/{re.escape(FILE)}", name):
                return _parse(wheel, zipped.read(name))
    return None


def _parse(wheel: Path, data: bytes) -> bool:
    try:
        document = json.loads(data)
        if document["format"] == FORMAT:
            return document["clean"] is True
    except (ValueError, LookupError, TypeError):
        pass
    raise BadWheelError(wheel, f"its {FILE} is damaged, or is from a newer wheelyard")
