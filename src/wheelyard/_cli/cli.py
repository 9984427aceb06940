"""The ``wheelyard`` command."""

import importlib.metadata
import sys
from collections.abc import Sequence

from wheelyard._cli import commands, options


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    parser = options.Parser(
        prog="wheelyard", description="Release Python compilers built on LLVM and MLIR."
    )
    parser.add_argument(
        "--version", action="version", version=importlib.metadata.version("wheelyard")
    )
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in (*commands.STAGES, *commands.TOOLS, *commands.CHORES):
        summary = command.summary
        own = choices.add_parser(
            command.name, help=summary, description=summary, allow_abbrev=False
        )
        own.set_defaults(action=command.action, version=None)
        options.add(own, command.options)

    def work() -> None:
        # The sessions are spelled with underscores, so accept that here too.
        name = [word.replace("_", "-") for word in arguments[:1]]
        args = parser.parse_args([*name, *options.joined_arches(arguments[1:])])
        args.action(args)

    return commands.guarded(work)


def main() -> None:
    sys.exit(run(sys.argv[1:]))
