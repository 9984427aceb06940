"""The ``wheelyard`` command."""

import argparse
import sys
from collections.abc import Sequence

from wheelyard._cli import commands, parser
from wheelyard._core.errors import UsageError


def run(words: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    position = _position_of_name(words)
    # The sessions are spelled with underscores, so accept that here too.
    name = words[position].replace("_", "-") if words else ""
    for command in commands.ALL:
        if command.name == name:
            return parser.run(command, [*words[:position], *words[position + 1 :]])
    try:
        _overview().parse_args(words)  # It prints the help or the version, or says what is wrong.
    except UsageError as error:
        return parser.report(error)
    return 0


def _position_of_name(words: Sequence[str]) -> int:
    """Return the index of the command's name. Only ``-v`` may come before the name."""
    for position, word in enumerate(words):
        if word not in ("-v", "--verbose"):
            return position
    return 0


def _overview() -> argparse.ArgumentParser:
    import importlib.metadata  # It is slow to import.

    overview = parser.Parser(
        prog="wheelyard", description="Release Python compilers built on LLVM and MLIR."
    )
    version = importlib.metadata.version("wheelyard")
    overview.add_argument("--version", action="version", version=version)
    choices = overview.add_subparsers(metavar="COMMAND", required=True)
    for command in commands.ALL:
        choices.add_parser(command.name, help=command.summary)
    return overview


def main() -> None:
    sys.exit(run(sys.argv[1:]))
