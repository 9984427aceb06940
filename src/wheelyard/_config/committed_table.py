"""Compares two versions of ``[tool.wheelyard]`` as they are written."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any


def differing_keys(
    old: Mapping[str, Any], new: Mapping[str, Any], ignoring: Collection[str]
) -> list[str]:
    """Return the dotted keys whose values differ, apart from those in ``ignoring``.

    A table in ``ignoring`` covers its keys, also within an override. All overrides together are
    the one key ``override``. With ``ignoring = ["smoke"]``:

        old      {"llvm": {"release": "21.1.8"}}
        new      {"llvm": {"release": "22.1.8"}, "smoke": {"timeout": 60}}
        result   ["llvm.release"]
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
            yield key, list(_effective_overrides(value, ignoring)) or None
        elif isinstance(value, dict) and value:
            yield from _values(value, ignoring, f"{key}.")
        else:
            yield key, value


def _effective_overrides(
    overrides: list[object], ignoring: Collection[str]
) -> Iterator[dict[str, object]]:
    """Yield the values of each override that has more left than its condition."""
    for override in overrides:
        values = dict(_values(override, ignoring)) if isinstance(override, dict) else {}
        if any(key.partition(".")[0] != "when" for key in values):
            yield values
