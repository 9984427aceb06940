"""Matches libraries against ``repair.exclude``, in one way for repair and for the gates."""

import fnmatch
import posixpath
from collections.abc import Iterable


def excludes(patterns: Iterable[str], library: str) -> bool:
    """Say whether a library, given by its name or by its path, is left to users.

    A pattern with a ``/`` is for the library's path, and any other is for its name.
    """
    name = posixpath.basename(library)
    return any(matches(library if "/" in pattern else name, pattern) for pattern in patterns)


def matches(library: str, pattern: str) -> bool:
    """Say whether a library fits a shell-style pattern. The case of a DLL's name means nothing."""
    if library.lower().endswith((".dll", ".pyd")):
        library, pattern = library.lower(), pattern.lower()
    return fnmatch.fnmatchcase(library, pattern)


def excludes_name(patterns: Iterable[str], name: str) -> bool:
    """Say whether a library is left to users when only its name is known, as in a finished wheel.

    ``/opt/rocm/lib/libhip*`` then goes by its last part, and ``/opt/rocm/*`` names no library.
    """
    last_parts = []
    for pattern in patterns:
        last_part = posixpath.basename(pattern)
        if last_part == pattern or last_part.strip("*"):
            last_parts.append(last_part)
    return excludes(last_parts, name)
