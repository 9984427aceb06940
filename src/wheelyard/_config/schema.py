"""The JSON Schema of ``[tool.wheelyard]``, made from the model."""

import dataclasses
import inspect
import tomllib
import typing
from collections.abc import Mapping
from typing import Any, Literal

from wheelyard._config import reader
from wheelyard._config.load import SAME_EVERYWHERE
from wheelyard._config.model import Settings, When

Schema = dict[str, Any]
_TYPES = {str: "string", int: "integer", bool: "boolean"}
_EMPTY_DEFAULTS = (None, (), "", dataclasses.MISSING)


def schema() -> Schema:
    """Return the schema. It knows each key, but not which keys need or exclude each other."""
    table = _table(Settings)
    overridable = {
        name: {"$ref": f"#/properties/{name}"}
        for name in table["properties"]
        if name not in SAME_EVERYWHERE
    }
    override = {
        "description": "Changes options for some builds.",
        "type": "object",
        "additionalProperties": False,
        "properties": {"when": _table(When), **overridable},
        "required": ["when"],
    }
    table["properties"]["override"] = {"type": "array", "items": override}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "tool.wheelyard",
        **table,
    }


def has_default(key: reader.Key) -> bool:
    """Say whether a key's default is a value that is worth showing."""
    return key.field.default not in _EMPTY_DEFAULTS


def _table(model: Any) -> Schema:
    return {
        "description": inspect.getdoc(model),
        "type": "object",
        "additionalProperties": False,
        "properties": {name: _key(key) for name, key in reader.keys_of(model).items()},
    }


def _key(key: reader.Key) -> Schema:
    if key.table:
        return _subtable(key)
    metadata = key.field.metadata
    described: Schema = {"description": metadata["doc"]}
    if metadata["unset"]:
        described["description"] += f" Default: {metadata['unset'].rstrip('.')}."
    if has_default(key):
        described["default"] = key.field.default
    if metadata["example"]:
        described["examples"] = [tomllib.loads(f"value = {metadata['example']}")["value"]]
    return described | _value(key.options, getattr(metadata["check"], "pattern", None))


def _subtable(key: reader.Key) -> Schema:
    table = _table(key.table)
    if key.is_list:
        return _item_or_list(table)
    if key.field.default is None:  # `false` removes an optional table.
        return {"anyOf": [table, {"const": False}]}
    return table


def _value(options: tuple[Any, ...], pattern: str | None) -> Schema:
    origin = typing.get_origin(options[0])
    arguments = typing.get_args(options[0])
    text = {"pattern": f"^({pattern})$"} if pattern else {}
    if origin is Literal:
        return {"enum": list(arguments)}
    if reader.takes_list(options):
        return _item_or_list({"type": "string", **text})
    if origin is Mapping:
        values = _value(reader.options_of(arguments[1]), None)
        return {"type": "object", "propertyNames": text, "additionalProperties": values}
    names = [_TYPES[option] for option in options]
    return {"type": names[0] if len(names) == 1 else names, **text}


def _item_or_list(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}
