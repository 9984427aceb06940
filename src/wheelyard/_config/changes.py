"""Digests the keys that a table sets, so that a key which a later release adds changes nothing."""

import dataclasses
from collections.abc import Collection
from typing import Any

from wheelyard._config import reader
from wheelyard._core import files


def from_defaults(
    table: Any, *, ignoring: Collection[str] = (), prefix: str = ""
) -> dict[str, str]:
    """Map each key whose value is not its default to a short digest. Values may hold secrets."""
    digests = {}
    for key in reader.keys_of(type(table)).values():
        name = prefix + key.name
        value = getattr(table, key.field.name)
        if name in ignoring:
            continue
        if dataclasses.is_dataclass(value):
            if key.field.default is None:  # Such a table counts even when it is empty.
                digests[name] = "set"
            digests |= from_defaults(value, ignoring=ignoring, prefix=f"{name}.")
        elif value != _default_of(key.field):
            items = [*map(dataclasses.asdict, value)] if key.table and key.is_list else value
            digests[name] = files.digest(items)[:12]
    return digests


def _default_of(field: "dataclasses.Field[Any]") -> object:
    if field.default_factory is dataclasses.MISSING:
        return field.default
    return field.default_factory()
