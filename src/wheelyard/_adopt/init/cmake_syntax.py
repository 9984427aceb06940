"""Reads CMake's command line."""

import re
from collections.abc import Iterable

from wheelyard._adopt.init.shell import ShellCommand

FOR_LLVM_ITSELF = r"LLVM_ENABLE_PROJECTS|LLVM_TARGETS_TO_BUILD"
TOOL_VARIABLE = r"CMAKE_(\w+_COMPILER(_LAUNCHER)?|LINKER|AR|RANLIB|MAKE_PROGRAM)"
_DEFINE = re.compile(r"-D([A-Za-z_][\w.-]*)(?::\w+)?=(.*)", re.DOTALL)


def is_configure(command: ShellCommand) -> bool:
    """Say whether a command configures a CMake project."""
    is_other_mode = {"--build", "--install", "--version", "-E", "-P"} & {*command.words}
    return command.program == "cmake" and not is_other_mode


def configures_llvm(command: ShellCommand) -> bool:
    return any(re.fullmatch(FOR_LLVM_ITSELF, name) for name in defines_in(command.words))


def joined_defines(words: Iterable[str]) -> list[str]:
    """Return CMake's arguments, with each `-D NAME=VALUE` as one word."""
    text = re.sub(r"(^|\0)-D\0", r"\1-D", "\0".join(words))
    return text.split("\0") if text else []


def defines_in(words: Iterable[str]) -> dict[str, str]:
    """Return the `-D` options among CMake's arguments."""
    matches = map(_DEFINE.fullmatch, joined_defines(words))
    return {found[1]: found[2] for found in matches if found}
