"""The gates on wheels from anywhere, outside the pipeline.

Each command here adds its arguments to the stage of the same name, and runs when wheels are named.
"""

from argparse import Namespace
from pathlib import Path
from typing import Literal

from wheelyard._cli.command import argument, command, existing_wheel
from wheelyard._config.model import Settings
from wheelyard._util.context import open_context

_WHEELS = argument(
    "wheels",
    "wheels to check, with no config; by default the project's own",
    nargs="*",
    type=Path,
    metavar="WHEEL",
)


@command("check_size", _WHEELS)
def check_size(arguments: Namespace) -> None:
    from wheelyard._wheel import size_limit

    wheels = list(map(existing_wheel, arguments.wheels))
    earlier = arguments.against and existing_wheel(arguments.against)
    limit = arguments.max_size or Settings.max_size
    with open_context(Path.cwd()) as context:
        size_limit.report(context, wheels, limit, earlier, arguments.html)
        size_limit.check(context, wheels, limit)


@command("audit", _WHEELS)
def audit(arguments: Namespace) -> None:
    from wheelyard._audit import rules, verdict

    wheels = list(map(existing_wheel, arguments.wheels))
    with open_context(Path.cwd()) as context:
        verdict.conclude(rules.audit(context, wheels, Settings()), audit_style(arguments))


def audit_style(arguments: Namespace) -> Literal["text", "json", "github"]:
    if arguments.json:
        return "json"
    return "github" if arguments.annotations else "text"


STANDALONE = {gate.name: gate for gate in (check_size, audit)}
