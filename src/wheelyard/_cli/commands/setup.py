"""The commands that come before a project has a config."""

import json
from argparse import Namespace
from pathlib import Path

from wheelyard._cli.command import argument, checked, command
from wheelyard._cli.commands import stages
from wheelyard._config import values
from wheelyard._core.context import open_context


@command(
    "init",
    argument(
        "--package",
        "the folder that is built as a wheel",
        type=checked(values.inside),
        metavar="DIR",
    ),
)
def init(arguments: Namespace) -> None:
    """Adopt the project in this folder: write its table, noxfile.py, tasks.py and env/."""
    from wheelyard._adopt.init.init import run

    with open_context(Path.cwd()) as context:
        run(context, arguments.package, {session.session for session in stages.COMMANDS})


@command("schema")
def schema(_: Namespace) -> None:
    """Print the JSON Schema of [tool.wheelyard]."""
    from wheelyard._config import schema as config_schema

    print(json.dumps(config_schema.schema(), indent=1))


COMMANDS = (init, schema)
