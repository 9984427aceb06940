"""The chores as Invoke tasks."""

import inspect
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from wheelyard._cli import cli, commands, options
from wheelyard._cli.commands import Command


def collection() -> Collection:
    """Return the tasks. A dotted name goes into a collection of its own."""
    top = Collection()
    for command in commands.CHORES:
        group, _, name = command.name.rpartition(".")
        if group and group not in top.collections:
            top.add_collection(Collection(group))
        (top.collections[group] if group else top).add_task(_task(command), name)
    return top


def _task(command: Command) -> Task[Any]:
    names = {option.lstrip("-").replace("-", "_"): option for option in command.options}

    def body(_: Context, **given: str | bool) -> None:
        arguments = []
        for name, value in given.items():
            option = names[name]
            if not option.startswith("--"):
                arguments += ["--", str(value)]
            elif value:
                arguments.append(option if value is True else f"{option}={value}")
        if status := cli.run([command.name, *arguments]):
            raise Exit(code=status)

    # Invoke reads a task's arguments from its signature.
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("context", kind)]
    for name, option in names.items():
        default: object = False if options.OPTIONS[option].get("action") == "store_true" else ""
        required = not option.startswith("--")
        parameters.append(
            inspect.Parameter(name, kind, default=inspect.Parameter.empty if required else default)
        )
    body.__dict__["__signature__"] = inspect.Signature(parameters)
    body.__doc__ = command.summary
    helps = {name: options.OPTIONS[option]["help"] for name, option in names.items()}
    return Task(body, name=command.name, help=helps)
