"""The JSON Schema of the table, made from the model."""

import dataclasses
import inspect
import typing
from collections.abc import Mapping
from typing import Any, Literal

from wheelyard._config import reader
from wheelyard._config.load import SAME_EVERYWHERE
from wheelyard._config.model import Settings, When

Schema = dict[str, Any]
_TYPES = {str: "string", int: "integer", bool: "boolean"}


def schema() -> Schema:
    """Return the schema of ``[tool.wheelyard]``. It knows the keys, and not how they combine."""
    table = _table(Settings)
    shared = {name: {"$ref": f"#/properties/{name}"} for name in table["properties"]}
    changes = {name: one for name, one in shared.items() if name not in SAME_EVERYWHERE}
    override = {**_table(When), "description": "Changes the table for some builds."}
    override |= {"properties": {"when": _table(When), **changes}, "required": ["when"]}
    table["properties"]["override"] = {"type": "array", "items": override}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "tool.wheelyard",
        **table,
    }


def _table(model: Any) -> Schema:
    return {
        "description": inspect.getdoc(model),
        "type": "object",
        "additionalProperties": False,
        "properties": {name: _key(key) for name, key in reader.keys_of(model).items()},
    }


def _key(key: reader.Key) -> Schema:
    default = key.field.default
    if key.table:
        table = _table(key.table)
        if key.is_list:
            return _one_or_more(table)
        return {"anyOf": [table, {"const": False}]} if default is None else table
    found = {"description": key.field.metadata["doc"]}
    found |= {} if default in (None, (), "", dataclasses.MISSING) else {"default": default}
    return found | _value(key.options, getattr(key.field.metadata["check"], "pattern", None))


def _value(options: tuple[Any, ...], pattern: str | None) -> Schema:
    origin, arguments = typing.get_origin(options[0]), typing.get_args(options[0])
    text = {"pattern": f"^({pattern})$"} if pattern else {}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return _one_or_more({"type": "string", **text})
    if origin is Mapping:
        values = _value(reader.options_of(arguments[1]), None)
        return {"type": "object", "propertyNames": text, "additionalProperties": values}
    names = [_TYPES[option] for option in options]
    return {"type": names[0] if len(names) == 1 else names, **text}


def _one_or_more(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}
