"""Takes raw wheels that differ only in the Python that their tag names through the passes once.

A project that loads its library with ctypes builds such wheels. The second takes the first one's
finished files, gets its own ``WHEEL`` back, and is packed. Where anything else differs, the passes
run, and share the steps on each equal binary.
"""

import dataclasses
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from wheelyard._build import outside_libraries
from wheelyard._core import console, files
from wheelyard._link import records
from wheelyard._passes import table
from wheelyard._passes.kinds import Draft
from wheelyard._repair import shared_link
from wheelyard._repair.report import Change
from wheelyard._wheel import packing
from wheelyard._wheel.unpacked import UnpackedWheel


@dataclass(frozen=True)
class _Finished:
    """What the passes did, apart from the files that they wrote."""

    name: str
    new_platforms: list[str]  # Empty if they left the tags alone.
    has_debug: bool
    warnings: list[str]
    changes: list[Change]
    bundled: dict[str, str]  # The hash of each library that a build may replace.


def through_passes(draft: Draft, settings: object, folders: Mapping[str, Path | None]) -> Draft:
    """Return the packed draft. ``folders`` and ``settings`` are what else the passes read."""
    tree = draft.tree
    # How an extension module is repaired may depend on its Python.
    if len(tree.tags) != 1 or not draft.job.shared.is_on or _has_module(tree):
        return table.run_on_wheel(draft)
    packed = draft.job.scratch / "equal-wheel"
    debug = draft.job.scratch / "equal-debug"
    done: list[Draft] = []

    def run_passes() -> _Finished:
        before = (tree.dist_info / "WHEEL").read_bytes()
        places = outside_libraries.places_named(draft)
        with console.recording_warnings() as warnings:
            done.append(table.run_on_wheel(draft))
        assert done[0].packed is not None
        shutil.copyfile(done[0].packed, packed)
        debug.write_bytes(done[0].debug.read_bytes() if done[0].debug else b"")
        is_retagged = (tree.dist_info / "WHEEL").read_bytes() != before
        platforms = [tag.platform for tag in tree.tags if is_retagged]
        changes = draft.job.report.changes
        bundled = outside_libraries.bundled(draft, places)
        return _Finished(tree.file_name, platforms, bool(done[0].debug), warnings, changes, bundled)

    finished = draft.job.shared.once(
        lambda: _inputs(draft, settings, folders), run_passes, [packed, debug]
    )
    if done:  # No earlier wheel was equal.
        return done[0]
    if outside_libraries.change_among(finished.bundled):
        return table.run_on_wheel(draft)
    console.detail(f"only its tag differs, so it takes the repaired files of {finished.name}")
    console.warn_again(finished.warnings)
    draft.job.report.changes += finished.changes
    draft = dataclasses.replace(draft, tree=_with_own_tag(draft, packed, finished))
    draft = table.wheel_passes()["pack"].run(draft)
    return dataclasses.replace(draft, debug=debug if finished.has_debug else None)


def _has_module(tree: UnpackedWheel) -> bool:
    return any(binary.is_module for binary in tree.binaries())


def _with_own_tag(draft: Draft, packed: Path, finished: _Finished) -> UnpackedWheel:
    """Unpack the earlier wheel, and give it the draft's Python tag."""
    raw = draft.tree
    folder = draft.job.scratch / "equal-files"
    tree = UnpackedWheel.unpack(packed.rename(packed.with_name(finished.name)), folder)
    shutil.copyfile(raw.dist_info / "WHEEL", tree.dist_info / "WHEEL")
    tree.tags = raw.tags
    if finished.new_platforms:
        tree.retag(*finished.new_platforms)
    tree.head_start = packing.HeadStart(draft.job.shared)
    return tree


def _inputs(draft: Draft, settings: object, folders: Mapping[str, Path | None]) -> object:
    """Describe all that the passes read, apart from the Python that the tag names."""
    tree = draft.tree
    members = _contents(tree.folder)
    for name in ("WHEEL", "RECORD"):
        members.pop(tree.member(tree.dist_info / name), None)
    fields = tree.metadata("WHEEL")
    return {
        "step": "passes",
        "members": members,
        "name": [tree.name, tree.version, tree.build, *(tag.platform for tag in tree.tags)],
        # These are the two fields that a new tag replaces.
        "platforms": [str(tag).rpartition("-")[2] for tag in fields.get_all("Tag", [])],
        "purelib": str(fields["Root-Is-Purelib"]),
        "links": _links(draft),
        "folders": {name: folder and _contents(folder) for name, folder in folders.items()},
        "settings": settings,
    }


def _contents(folder: Path) -> dict[str, object]:
    return {
        path.relative_to(folder).as_posix(): [files.sha256(path), path.stat().st_mode]
        for path in folder.rglob("*")
        if path.is_file()
    }


def _links(draft: Draft) -> list[str]:
    """Digest each recorded link, since equal binaries may have been linked from other inputs."""
    job = draft.job
    digests = []
    folder = job.scratch / "equal-link"
    recorded = records.read(draft.links / records.FOLDER, job.context.cache) if draft.links else []
    for record in recorded:
        try:
            inputs = shared_link.inputs(job, record.restore(folder), [], folder)
        except records.CannotRepeatLinkError as error:
            inputs = str(error)
        files.remove_tree(folder)
        digests.append(files.digest([record.mark, inputs]))
    return sorted(digests)
