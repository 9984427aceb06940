"""Gives a wheel another name or version. Only its metadata and a split's file names change."""

import fnmatch
import mmap
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

from packaging.version import Version

from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._wheel import split_names, split_record
from wheelyard._wheel.filenames import commit_time
from wheelyard._wheel.unpacked import UnpackedWheel

_SHOWN = 10


def relabel(
    wheel: UnpackedWheel,
    name: str | None,
    version: str,
    ignored: Sequence[str],
    companion: str | None = None,
) -> None:
    """Rewrite the metadata, and stop if a file still holds the old version.

    ``companion`` is the new name of a split wheel's first companion.
    """
    old_name = wheel.name
    old_version = wheel.version
    wheel.rename(name, version)
    if record := split_record.read(wheel):
        if record.is_companion and name:
            record = split_names.rename_files(wheel, record, name)
        elif companion:
            record = split_names.rename_files(wheel, record.renamed(companion), companion)
        record.write(wheel)  # It requires its companions at its own version.
    for sbom in wheel.dist_info.glob("sboms/*.json"):
        _relabel_sbom(sbom, {old_version: version, **_name_spellings(old_name, wheel.name)})
    old = Version(old_version)
    if old.public == Version(version).public:
        return
    # A nightly's number is the same however the package spells its version.
    clue = str(old.dev) if commit_time(old_version) else old.public
    stale = [wheel.member(file) for file in wheel.files() if _holds(wheel, file, clue)]
    stale = [member for member in stale if not _matches_any(member, ignored)]
    if stale:
        raise WheelyardError(
            f"As {version}, the package would still report {old_version}. It is in:"
            + bullets(stale[:_SHOWN]),
            "have the package ask importlib.metadata for its version, or build the release anew."
            " If a file only mentions that version, name it with --ignore-old-version.",
        )


def _matches_any(member: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatch(member, pattern) for pattern in patterns)


def _holds(wheel: UnpackedWheel, file: Path, clue: str) -> bool:
    if file == wheel.dist_info / "RECORD":  # Packing writes it anew.
        return False
    if file == wheel.dist_info / "METADATA":  # A description may tell of older versions.
        return any(clue in str(requirement) for requirement in wheel.requirements())
    if file.stat().st_size == 0:  # mmap refuses an empty file.
        return False
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(clue.encode()) >= 0


def _name_spellings(old: str, new: str) -> dict[str, str]:
    """Map each spelling of a whole name. The folder of bundled libraries keeps the old name."""
    spellings = {}
    for separator in ("_", "-"):
        for pattern in ('"{}"', "pkg:pypi/{}@"):
            spelled = pattern.format(old.replace("_", separator))
            spellings[spelled] = pattern.format(new.replace("_", separator))
    return spellings


def _relabel_sbom(sbom: Path, changes: dict[str, str]) -> None:
    data = sbom.read_bytes()
    for old, new in changes.items():
        data = data.replace(old.encode(), new.encode())
        # A package URL escapes the plus sign of a local version.
        data = data.replace(urllib.parse.quote(old).encode(), urllib.parse.quote(new).encode())
    sbom.write_bytes(data)
