"""Declares one key of the config."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

Defines = Mapping[str, str | bool | int]  # CMake variables


def setting(
    default: Any,
    doc: str,
    check: Callable[[Any], Any] | None = None,
    *,
    example: str = "",
    unset: str = "",
) -> Any:
    """Return the dataclass field for a key. The reference and the schema are made from it.

    ``check`` sees the value, each item of a list, or each key of a table.
    ``example`` is a value in TOML, such as ``'["3.12", "3.13"]'``.
    ``unset`` says in words what happens by default, where the default value does not show it.
    """
    metadata = {"doc": doc, "check": check, "example": example, "unset": unset}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)
