"""Reads the `-D` options on CMake's command line."""

import re
from collections.abc import Iterable

TOOL_VARIABLE = r"CMAKE_(\w+_COMPILER(_LAUNCHER)?|LINKER|AR|RANLIB|MAKE_PROGRAM)"
_DEFINE = re.compile(r"-D([A-Za-z_][\w.-]*)(?::\w+)?=(.*)", re.DOTALL)


def joined_defines(words: Iterable[str]) -> list[str]:
    """Return CMake's arguments, with each `-D NAME=VALUE` as one word."""
    text = re.sub(r"(^|\0)-D\0", r"\1-D", "\0".join(words))
    return text.split("\0") if text else []


def defines_in(words: Iterable[str]) -> dict[str, str]:
    """Return the `-D` options among CMake's arguments."""
    matches = map(_DEFINE.fullmatch, joined_defines(words))
    return {found[1]: found[2] for found in matches if found}
