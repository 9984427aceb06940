"""The rule that looks at several wheels as one release."""

import collections
import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._audit.finding import Fault, some
from wheelyard._util import files
from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError

_SHARED: dict[str, Callable[[str], object]] = {
    "Requires-Dist": Requirement,
    "Requires-Python": SpecifierSet,
    "Provides-Extra": canonicalize_name,
}


def release_set(wheels: Sequence[Path]) -> Iterator[tuple[Path, Fault]]:
    """The wheels of one project have one version and the same requirements.

    An index serves one file's requirements for all, and lockers read only one.
    """
    projects = collections.defaultdict(list)
    for wheel in wheels:
        with contextlib.suppress(BadWheelError, ValueError):  # Other rules report those.
            metadata = archive.metadata_of(wheel)
            fields = {
                field: {read(str(one)) for one in metadata.get_all(field, [])}
                for field, read in _SHARED.items()
            }
            projects[canonicalize_name(wheel.name.partition("-")[0])].append((wheel, fields))
    for (first, expected), *others in projects.values():
        for wheel, fields in others:
            ours, theirs = (one.name.split("-")[1:2] for one in (wheel, first))
            if list(map(canonicalize_version, ours)) != list(map(canonicalize_version, theirs)):
                cause = f"This has the version {''.join(ours)}, and {first.name} has another."
                yield wheel, Fault("", cause, "build every platform from one commit and version.")
            elif wheel.name == first.name and files.sha256(wheel) != files.sha256(first):
                yield wheel, Fault("", "Two differing files have this name.", "keep one of them.")
            for field, values in fields.items():
                if differing := values ^ expected[field]:
                    cause = f"{field} differs from {first.name} in {some(map(str, differing))}."
                    yield wheel, Fault("", cause, "use one list, with environment markers.")
    if len(projects) > 1:
        cause = f"These wheels are of several projects: {some(projects)}."
        yield wheels[-1], Fault("", cause, "check that each has the name that it should.", "note")
