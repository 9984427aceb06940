"""The rule that looks at several wheels as one release."""

import collections
import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._audit.finding import Fault, some
from wheelyard._core import files
from wheelyard._wheel import archive
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.filenames import project_of_wheel, version_of_wheel

# The fields that must agree, each with what makes two spellings of a value compare equal.
_SHARED_FIELDS: dict[str, Callable[[str], object]] = {
    "Requires-Dist": Requirement,
    "Requires-Python": SpecifierSet,
    "Provides-Extra": canonicalize_name,
}
_Fields = dict[str, set[object]]


def release_set(wheels: Sequence[Path]) -> Iterator[tuple[Path, Fault]]:
    """The wheels of one project have one version and the same requirements.

    An index serves one file's requirements for all, and lockers read only one.
    """
    projects = collections.defaultdict(list)
    for wheel in wheels:
        with contextlib.suppress(BadWheelError, ValueError):  # Other rules report those.
            fields = _shared_fields(wheel)
            projects[project_of_wheel(wheel.name)].append((wheel, fields))
    for (first, expected), *others in projects.values():
        for wheel, fields in others:
            for fault in [*_compare_files(wheel, first), *_compare_fields(fields, expected, first)]:
                yield wheel, fault
    if len(projects) > 1:
        cause = f"These wheels are of several projects: {some(projects)}."
        yield wheels[-1], Fault("", cause, "check that each has the name that it should.", "note")


def _shared_fields(wheel: Path) -> _Fields:
    metadata = archive.metadata_of(wheel)
    fields = {}
    for field, parse in _SHARED_FIELDS.items():
        fields[field] = {parse(str(value)) for value in metadata.get_all(field, [])}
    return fields


def _compare_files(wheel: Path, first: Path) -> Iterator[Fault]:
    version = version_of_wheel(wheel.name)
    if canonicalize_version(version) != canonicalize_version(version_of_wheel(first.name)):
        cause = f"This has the version {version}, and {first.name} has another."
        yield Fault("", cause, "build every platform from one commit and version.")
    elif wheel.name == first.name and files.sha256(wheel) != files.sha256(first):
        yield Fault("", "Two differing files have this name.", "keep one of them.")


def _compare_fields(fields: _Fields, expected: _Fields, first: Path) -> Iterator[Fault]:
    for field, values in fields.items():
        if differing := values ^ expected[field]:
            cause = f"{field} differs from {first.name} in {some(map(str, differing))}."
            yield Fault("", cause, "use one list, with environment markers.")
