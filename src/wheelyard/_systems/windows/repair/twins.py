"""Recognises one library in two files, and chooses the copies that go."""

import collections
import re
from collections.abc import Iterator

from wheelyard._repair import copies
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair.survey import (
    DllSurvey,
    looks_beside_itself,
    without_hash,
    without_version,
)

_DLL_NAMES = re.compile(rb"(?i)[\w.+-]+\.(dll|pyd)")


def are_twins(survey: DllSurvey, first: Pe, second: Pe) -> bool:
    """Say whether two files are one library, but for a strip, a signature and renamed imports.

    Their names must be alike too, as ``libx.dll`` and ``libx-1.dll`` are. Code may choose between
    ``backend_a.dll`` and ``backend_b.dll``, even if they happen to be the same.
    """
    if _traits(first) != _traits(second):
        return False
    ours, theirs = dict(_contents(survey, first)), dict(_contents(survey, second))
    for address in ours.keys() | theirs.keys():
        short, long = sorted([ours.get(address, b""), theirs.get(address, b"")], key=len)
        # A repair stores new names at the end of a section, or in a section of their own.
        if not long.startswith(short) or _DLL_NAMES.sub(b"", long[len(short) :]).strip(b"\0"):
            return False
    return True


def spares(survey: DllSurvey) -> dict[Pe, Pe]:
    """Map each of the wheel's copies that can go to the one that stays."""
    found: dict[Pe, Pe] = {}
    linked = {name for binary in survey.own for name in binary.linked}
    for group in _groups(survey):
        # The name from an earlier repair is best, since no other wheel has it.
        group.sort(key=lambda copy: (_name(copy) not in linked, not _has_hash(copy)))
        pinned = {copy.path.name for copy in group if _is_pinned(survey, copy, group)}
        chosen = copies.spares(group, survey.names, pinned.__contains__, survey.has_import_library)
        # If nothing is seen to use any of them, then there is no telling which one is loaded.
        is_linked = any(_name(copy) in linked for copy in group)
        for spare, kept in chosen.items():
            if is_linked or survey.may_be_opened(kept):
                found[spare] = kept
    return found


def _groups(survey: DllSurvey) -> Iterator[list[Pe]]:
    """Yield each set of the wheel's DLLs that are one library."""
    alike = collections.defaultdict(list)
    for binary in survey.own:
        if not (binary.is_module or binary.is_program):
            alike[_traits(binary)].append(binary)
    for rest in alike.values():
        while len(rest) > 1:
            group = [rest[0], *(other for other in rest[1:] if are_twins(survey, rest[0], other))]
            rest[:] = [other for other in rest if other not in group]
            if len(group) > 1:
                yield group


def _is_pinned(survey: DllSurvey, copy: Pe, group: list[Pe]) -> bool:
    """Say whether a copy has to stay, since no other of its group can take its place."""
    name, folder = _name(copy), copy.path.parent
    for user in survey.own:
        is_user = name in (*user.linked, *user.forwarded)
        if is_user and not survey.can_rename_import(user, name):
            return True
    if survey.is_kept(name):
        return True
    # Code may list a folder, or add a version to a stem. A copy in the same folder then serves.
    is_alone = all(other.path.parent != folder for other in group if other is not copy)
    if not is_alone or copies.is_bundled(copy.path):
        return False
    # After an earlier repair, it is the bundled copy that runs, away from any such files.
    if looks_beside_itself(copy) and not any(copies.is_bundled(other.path) for other in group):
        return True
    return survey.names_folder_of(copy) or survey.may_be_opened(copy)


def _traits(binary: Pe) -> tuple[object, ...]:
    """Return what twins have in common, and what is quick to compare."""
    needs = frozenset(map(without_hash, binary.linked))
    family = without_version(without_hash(_name(binary)).removeprefix("lib"))
    return family, binary.arches, binary.is_program, binary.build_id, needs


def _contents(survey: DllSurvey, binary: Pe) -> Iterator[tuple[int, bytes]]:
    """Yield each section by its address, with zeros for the fields that a repair changes."""
    layout = survey.layout(binary)
    data = bytearray(binary.path.read_bytes())
    fields = [slice(entry.field, entry.field + 4) for entry in layout.imports]
    for span in (layout.load_flags, *fields):
        data[span] = bytes(len(data[span]))
    for section in layout.sections:
        yield section.address, bytes(data[section.span])


def _name(binary: Pe) -> str:
    return binary.path.name.lower()


def _has_hash(binary: Pe) -> bool:
    return without_hash(binary.path.name) != binary.path.name
