"""Turns TOML tables into the model's dataclasses, and collects every mistake on the way."""

import dataclasses
import json
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from wheelyard._config import values
from wheelyard._core.errors import nearest

T = TypeVar("T")
Options = tuple[Any, ...]
Check = Callable[[Any], Any] | None
_TYPE_NAMES = {str: "a string", int: "an integer", bool: "true or false"}


@dataclasses.dataclass(frozen=True)
class Key:
    """One key of a table, as users spell it."""

    name: str
    field: "dataclasses.Field[Any]"
    options: tuple[Any, ...]

    @property
    def table(self) -> Any:
        """The model of the table that this key holds, if it holds one."""
        inner = typing.get_args(self.options[0]) if self.is_list else self.options
        return next(filter(dataclasses.is_dataclass, inner), None)

    @property
    def is_list(self) -> bool:
        origin: object = typing.get_origin(self.options[0])
        return origin is tuple


def keys_of(model: Any) -> dict[str, Key]:
    """Return the keys of a model, by their names in TOML."""
    keys = {}
    for field in dataclasses.fields(model):
        name = field.name.rstrip("_").replace("_", "-")
        options = options_of(field.type)
        if field.metadata["check"] is values.size:  # It is an int once read, but may be "100MB".
            options = (int, str)
        keys[name] = Key(name, field, options)
    return keys


def describe(options: tuple[Any, ...]) -> str:
    """Say in words which values fit one of these types."""
    words: list[str] = []
    for option in options:
        origin = typing.get_origin(option)
        if origin is Literal:
            words += map(json.dumps, typing.get_args(option))
        elif origin is tuple:
            words.append("a list of strings")
        else:
            words.append(_TYPE_NAMES.get(option, "a table"))
    return " or ".join(words)


def read(model: type[T], table: Mapping[str, Any], path: str, problems: list[str]) -> T | None:
    """Build ``model`` from ``table``. If that fails, add the reasons to ``problems``."""
    keys = keys_of(model)
    found: list[str] = []
    arguments = {}
    for name, value in table.items():
        if key := keys.get(name):
            arguments[key.field.name] = _value(key, value, f"{path}.{name}", found)
        else:
            found.append(f"{path}.{name} is not a key. The nearest is `{_nearest(name, model)}`.")
    problems += found
    if found:
        return None
    try:
        return model(**arguments)
    except ValueError as error:
        problems.append(f"{path} {error}.")
        return None


def _nearest(name: str, model: Any) -> str:
    """Suggest a key for an unknown one. The same name in a subtable wins over a like spelling."""
    keys = keys_of(model)
    for key in keys.values():
        if key.table and name in keys_of(key.table):
            return f"{key.name}.{name}"
    return nearest(name, keys)


def options_of(annotation: Any) -> tuple[Any, ...]:
    """Return the types that an annotation allows, apart from ``None``."""
    if typing.get_origin(annotation) in (types.UnionType, typing.Union):
        return tuple(kind for kind in typing.get_args(annotation) if kind is not types.NoneType)
    return (annotation,)


def takes_list(options: Options) -> bool:
    origins: list[object] = [typing.get_origin(option) for option in options]
    return tuple in origins


def _value(key: Key, value: Any, path: str, problems: list[str]) -> Any:
    """Read one key's value: a list of tables, a table, a mapping, a list or a single value."""
    check = key.field.metadata["check"]
    origin = typing.get_origin(key.options[0])
    arguments = typing.get_args(key.options[0])
    if key.table and key.is_list:
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in items):
            problems.append(f"{path} must be a list of tables.")
            return None
        return tuple(
            read(key.table, item, f"{path}[{number}]", problems)
            for number, item in enumerate(items, 1)
        )
    if key.table and isinstance(value, dict):
        return read(key.table, value, path, problems)
    if key.table and value is False and key.field.default is None:
        return None  # `false` removes an optional table, as an override may want to.
    if origin is Mapping and isinstance(value, dict):
        options = options_of(arguments[1])
        mapping = {}
        for name, item in value.items():
            checked_name = _scalar((str,), check, name, path, problems)
            mapping[checked_name] = _plain(options, None, item, f"{path}.{name}", problems)
        return mapping
    return _plain(key.options, check, value, path, problems)


def _plain(options: Options, check: Check, value: Any, path: str, problems: list[str]) -> Any:
    """Read a single value or a list. Where only a list fits, a string is a list of one."""
    if takes_list(options) and isinstance(value, str) and str not in options:
        value = [value]
    if takes_list(options) and isinstance(value, list):
        return tuple(_scalar((str,), check, item, path, problems) for item in value)
    return _scalar(options, check, value, path, problems)


def _scalar(options: Options, check: Check, value: Any, path: str, problems: list[str]) -> Any:
    try:
        if not any(_fits(option, value) for option in options):
            advice = " (put it in quotes)" if str in options and type(value) is float else ""
            raise ValueError(f"must be {describe(options)}{advice}")
        if isinstance(value, str) and "\0" in value:
            raise ValueError("must not hold a NUL character")
        return check(value) if check else value
    except ValueError as error:
        problems.append(f"{path}: {json.dumps(value, default=str, ensure_ascii=False)} {error}.")
        return None


def _fits(option: Any, value: Any) -> bool:
    if typing.get_origin(option) is Literal:
        # The types count too, since to Python, `true` equals 1.
        allowed = typing.get_args(option)
        return any(type(choice) is type(value) and choice == value for choice in allowed)
    return type(value) is option
