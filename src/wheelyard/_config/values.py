"""Checks for single values. Each returns the value to use, or raises ``ValueError``."""

import re
import shlex
from collections.abc import Callable
from decimal import Decimal
from pathlib import PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from wheelyard._config import commands

_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_UNITS |= {"kib": 2**10, "mib": 2**20, "gib": 2**30}


def matching(pattern: str, expected: str) -> Callable[[str], str]:
    """Make a check that the whole text matches ``pattern``."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"must be {expected}")
        return text

    vars(check)["pattern"] = pattern  # For the JSON Schema.
    return check


def commit(text: str) -> str:
    """Accept only a whole commit hash, since a short one can come to mean another commit."""
    expected = "a full commit hash of 40 hex digits (`invoke bump-llvm REF` finds it)"
    return matching(r"[0-9a-fA-F]{40}", expected)(text).lower()


def size(value: int | str) -> int:
    """Read a count of bytes, such as ``100000000``, ``"100MB"`` or ``"95 MiB"``."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", str(value).strip().lower())
    count = int(Decimal(found[1]) * _UNITS.get(found[2], 0)) if found else 0
    if not count:  # Callers take 0 for "no limit was given".
        raise ValueError('must be a positive size, such as 100000000, "100MB" or "95MiB"')
    return count


def whole_number(text: str) -> int:
    """Read a count from the command line."""
    return int(matching(r"\d+", "a whole number")(text))


def positive(value: int) -> int:
    """Accept a number above zero."""
    if value <= 0:
        raise ValueError("must be above zero")
    return value


def inside(text: str) -> str:
    """Accept a relative path that stays below its base."""
    path = PurePosixPath(text)
    if path.is_absolute() or ".." in path.parts or "\\" in text or not text:
        raise ValueError("must be a relative path, with forward slashes and without '..'")
    return str(path)


def requirement(text: str) -> str:
    """Accept a Python requirement."""
    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError('must be a Python requirement, such as "nanobind==2.12.0"') from None
    return text


def version(text: str) -> str:
    """Accept a version, and spell it as files do."""
    try:
        return str(Version(text))
    except InvalidVersion:
        raise ValueError('must be a version, such as "1.2.0.dev3"') from None


def command(text: str) -> str:
    """Accept one command, which is cut into words as a POSIX shell would cut it."""
    try:
        words = shlex.split(text)
    except ValueError:
        words = []
    if not words:
        raise ValueError("must be a command, with its quotes closed")
    commands.refuse_shell_syntax(text)
    return text


variable = matching(r"[A-Za-z_][\w.-]*", "a variable's name")
distribution = matching(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", "a distribution's name")
