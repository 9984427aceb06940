"""The comments that end a release's notes. Each says what one project last put into it."""

import re
from dataclasses import dataclass

from wheelyard._remote.github import Json

_STAMP = re.compile(
    r"<!-- wheelyard commit: (?P<commit>\w+) version: (?P<version>\S+)"
    r"(?: project: (?P<project>\S+))?(?P<promoted> promoted)? -->"
)


@dataclass(frozen=True)
class Stamp:
    """A project's commit and version in a release's notes, written once every file is there.

    A stamp from before wheelyard 0.2.0 names no project.
    """

    commit: str
    version: str
    project: str | None
    is_promoted: bool = False  # Its files were built before the tag was there.

    def __str__(self) -> str:
        project = f" project: {self.project}" if self.project else ""
        mark = " promoted" if self.is_promoted else ""
        return f"<!-- wheelyard commit: {self.commit} version: {self.version}{project}{mark} -->"


def stamps(release: Json | None) -> list[Stamp]:
    """Return every project's stamp."""
    if release is None or release["draft"]:
        return []
    return [
        Stamp(found["commit"], found["version"], found["project"], bool(found["promoted"]))
        for found in _STAMP.finditer(release.get("body") or "")
    ]


def stamp_of(release: Json | None, project: str) -> Stamp | None:
    """Return a project's stamp, or else one that names no project."""
    by_project = {stamp.project: stamp for stamp in stamps(release)}
    return by_project.get(project) or by_project.get(None)


def stamped(notes: str, release: Json | None, new: Stamp) -> str:
    """Return the notes with a new stamp, after those that other projects have in the release."""
    others = [stamp for stamp in stamps(release) if stamp.project not in (None, new.project)]
    return "\n".join([_STAMP.sub("", notes).rstrip(), "", *map(str, [*others, new])])
