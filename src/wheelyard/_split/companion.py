"""Starts a companion wheel, with the metadata of the wheel that it serves."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from packaging.tags import Tag

from wheelyard._wheel import split_record
from wheelyard._wheel.split_record import SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

# Who made the binaries, and on which terms. A classifier may also forbid an upload.
# Requires-Python is left out: it may differ between the wheels that share a companion.
_INHERITED = (
    *("Author", "Author-email", "Maintainer", "Maintainer-email", "Home-page", "Project-URL"),
    *("License", "License-Expression", "License-File", "Classifier"),
)
# The wheel's other files in .dist-info are licences, notices and the like.
_NOT_INHERITED = ("METADATA", "WHEEL", "RECORD*", "entry_points.txt", "top_level.txt", "sboms")


def start(wheel: UnpackedWheel, name: str, tags: Iterable[Tag], folder: Path) -> UnpackedWheel:
    """Return a companion in ``folder`` that holds nothing yet."""
    escaped = split_record.escaped(name)
    dist_info = folder / f"{escaped}-{wheel.version}.dist-info"
    companion = UnpackedWheel(
        folder, escaped, wheel.version, wheel.build, frozenset(tags), dist_info
    )
    ignore = shutil.ignore_patterns(*_NOT_INHERITED, split_record.FILE)
    shutil.copytree(wheel.dist_info, dist_info, ignore=ignore)
    (dist_info / "METADATA").write_bytes(_metadata(wheel, name).encode())
    (dist_info / "WHEEL").write_bytes(_wheel_file(wheel, companion).encode())
    SplitRecord(is_companion=True).write(companion)
    return companion


def _metadata(wheel: UnpackedWheel, name: str) -> str:
    original = wheel.metadata()
    project = original["Name"]
    lines = [
        f"Metadata-Version: {original['Metadata-Version']}",
        f"Name: {name}",
        f"Version: {wheel.version}",
        f"Summary: Native libraries and programs of {project}",
        "Description-Content-Type: text/plain",
    ]
    lines += [f"{key}: {value}" for key in _INHERITED for value in original.get_all(key, [])]
    return "\n".join([*lines, "", f"This is a part of {project}. Install that instead.", ""])


def _wheel_file(wheel: UnpackedWheel, companion: UnpackedWheel) -> str:
    # Some systems keep pure and native wheels apart, and these files must land beside the wheel's.
    is_purelib = wheel.metadata("WHEEL").get("Root-Is-Purelib", "false")
    lines = ["Wheel-Version: 1.0", "Generator: wheelyard", f"Root-Is-Purelib: {is_purelib}"]
    lines += [f"Tag: {tag}" for tag in sorted(map(str, companion.tags))]
    if companion.build:
        lines.append(f"Build: {companion.build}")
    return "\n".join([*lines, ""])
