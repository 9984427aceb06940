"""What a file's name says: that of a wheel, an sdist, a tool archive or a bundled library."""

import re
from datetime import UTC, datetime

from packaging.utils import canonicalize_name, canonicalize_version

from wheelyard._binary import tags
from wheelyard._systems.platforms import Platform

BUNDLE_FOLDERS = (".libs", ".dylibs")  # How the folders end in which repair tools bundle.
_HASH = re.compile(r"-[0-9a-f]{8,32}(?=\.)")
_NIGHTLY = re.compile(r"\.dev(\d{14})(?!\d)")


def project_of(file: str) -> str:
    """Return the name under which a wheel or an sdist is listed."""
    if file.endswith(".whl"):
        return project_of_wheel(file)
    return canonicalize_name(file.rpartition("-")[0])  # An older sdist's name may hold hyphens.


def project_of_wheel(file: str) -> str:
    """Return the normalised first field of a wheel's name. The rest need not be valid."""
    return canonicalize_name(file.partition("-")[0])


def version_of_wheel(file: str) -> str:
    """Return the second field of a wheel's name, as it stands there."""
    return file.partition("-")[2].partition("-")[0]


def spelled_version(file: str) -> str:
    """Return the version in a file's name, as it stands there."""
    found = re.search(r"-(\d[^-]*?)(-|\.tar\.gz$|\.zip$)", file)
    return found[1] if found else ""


def version_of(file: str) -> str:
    """Return the version in a file's name, in a form to compare: `1.0` is `1`."""
    return canonicalize_version(spelled_version(file))


def is_wheel_of_version(file: str, version: str) -> bool:
    return file.endswith(".whl") and version_of(file) == canonicalize_version(version)


def commit_time(text: str) -> datetime | None:
    """Return the time in a nightly's version or file name. Any other has none."""
    found = _NIGHTLY.search(text)
    if not found:
        return None
    try:
        return datetime.strptime(found[1], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:  # Fourteen digits that are no date.
        return None


def without_hash(library: str) -> str:
    """Return the name that a library had before a repair bundled it."""
    return _HASH.sub("", library)


def is_wheel_for(file: str, platform: Platform) -> bool:
    """Say whether a file is a wheel that installs on a platform."""
    return file.endswith("-any.whl") or (file.endswith(".whl") and tags.file_is_for(platform, file))
