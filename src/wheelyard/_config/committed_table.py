"""Compares two versions of ``[tool.wheelyard]`` as they are written."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any


def differing_keys(
    old: Mapping[str, Any], new: Mapping[str, Any], ignoring: Collection[str]
) -> list[str]:
    """Return the dotted keys whose values differ, apart from those in ``ignoring``.

    A table in ``ignoring`` covers its keys, also within an override.
    """
    before = dict(_values(old, ignoring))
    after = dict(_values(new, ignoring))
    return sorted(key for key in {*before, *after} if before.get(key) != after.get(key))


def _values(
    table: Mapping[str, Any], ignoring: Collection[str], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        key = prefix + name
        if key in ignoring:
            continue
        if key == "override" and isinstance(value, list):
            overrides = [dict(_values(one, ignoring)) for one in value if isinstance(one, dict)]
            # One that is left with only its condition changes nothing.
            yield key, [one for one in overrides if not all(map(_is_condition, one))] or None
        elif isinstance(value, dict) and value:
            yield from _values(value, ignoring, f"{key}.")
        else:
            yield key, value


def _is_condition(key: str) -> bool:
    return key.partition(".")[0] == "when"
