"""Tells from a call in Python code whether Windows would look beside the DLL that it loads."""

import ast

_CTYPES_LOADERS = {"cdll", "pydll", "windll", "oledll"}
_BEFORE_WINMODE = 5  # CDLL's parameters.


def has_default_flags(call: ast.Call, name: str) -> bool:
    """Say whether a load is surely with the flags that ctypes chooses."""
    if name == "LoadLibrary":  # _ctypes and win32api have one too, which is Windows' own.
        return last_name(getattr(call.func, "value", None)) in _CTYPES_LOADERS
    is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    is_named = any(word.arg in ("winmode", None) for word in call.keywords)
    return not (is_unpacked or is_named or len(call.args) > _BEFORE_WINMODE)


def last_name(node: ast.expr | None) -> str:
    """Return ``environ`` of both ``os.environ`` and ``environ``."""
    return getattr(node, "attr", getattr(node, "id", ""))
