"""``repair`` and ``repack``, which take any wheel and need no config."""

import argparse
import gc
from argparse import Namespace
from pathlib import Path

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import argument, command, existing_wheel, repeatable
from wheelyard._config import reader
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._util.context import open_context
from wheelyard._util.errors import UsageError

_COMMON = (
    argument("wheel", "the wheel to read; it is not changed", type=Path, metavar="WHEEL"),
    argument(
        "--wheel-dir", "where the result goes", short="-w", type=Path, required=True, metavar="DIR"
    ),
    BY_NAME["--max-size"],
)


@command(
    "repair",
    *_COMMON,
    argument("--llvm", "the LLVM install that it was built with", type=Path, metavar="PREFIX"),
    repeatable("--libs", "DIR", "a folder of libraries to bundle from", type=Path),
    repeatable("--keep", "PATTERN", "symbols and libraries that keep their names"),
    repeatable("--exclude", "PATTERN", "libraries to leave out"),
    repeatable("--lazy", "SONAME", "a library to open at its first call"),
    argument(
        "--sdk",
        "keep every symbol and name; by default, if it has headers or CMake exports",
        action=argparse.BooleanOptionalAction,
    ),
)
def repair(arguments: Namespace) -> None:
    """Make any raw wheel self-contained, small, and safe beside other LLVMs."""
    from wheelyard._repair import standalone

    gc.disable()  # Symbol tables are many small objects and no cycles; the process ends soon.
    table = {"keep": arguments.keep, "exclude": arguments.exclude, "lazy": arguments.lazy}
    if arguments.sdk is not None:
        table["sdk"] = arguments.sdk
    problems: list[str] = []
    settings = reader.read(Repair, table, "repair", problems)
    if settings is None:
        raise UsageError("\n".join(problems))
    wheel = existing_wheel(arguments.wheel)
    budget = arguments.max_size or Settings.max_size
    with open_context(Path.cwd()) as context:
        standalone.repair(
            context, wheel, arguments.wheel_dir, arguments.llvm, arguments.libs, settings, budget
        )


@command("repack", *_COMMON)
def repack(arguments: Namespace) -> None:
    """Pack any wheel's members into a smaller file."""
    from wheelyard._repair import standalone

    standalone.repack(existing_wheel(arguments.wheel), arguments.wheel_dir, arguments.max_size)


COMMANDS = (repair, repack)
