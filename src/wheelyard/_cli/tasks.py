"""The stages and the maintenance commands as Invoke tasks."""

import inspect
import keyword
from typing import Any

from invoke.collection import Collection
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import Task

from wheelyard._cli import commands, parser
from wheelyard._cli.arguments import VERBOSE
from wheelyard._cli.command import Argument, Command


def collection() -> Collection:
    """Return the tasks. A dotted name goes into a collection of its own."""
    top = Collection()
    for command in commands.TASKS:
        group, _, name = command.name.rpartition(".")
        if group and group not in top.collections:
            top.add_collection(Collection(group))
        (top.collections[group] if group else top).add_task(_task(command), name)
    return top


def _task(command: Command) -> Task[Any]:
    arguments = {_parameter_name(argument): argument for argument in (*command.arguments, VERBOSE)}

    def body(_: Context, **given: str | bool | list[str]) -> None:
        flags = []
        positionals = []
        for name, value in given.items():
            argument = arguments[name]
            for item in filter(None, value if isinstance(value, list) else [value]):
                if not argument.is_flag:
                    positionals.append(str(item))
                else:
                    flags.append(argument.name if item is True else f"{argument.name}={item}")
        words = [*flags, "--", *positionals] if positionals else flags
        if status := parser.run(command, words, prog=f"invoke {command.name}"):
            raise Exit(code=status)

    # Invoke reads a task's arguments from its signature, where required ones must come first.
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("context", kind)]
    for name in sorted(arguments, key=lambda name: not _is_required(arguments[name])):
        parameters.append(inspect.Parameter(name, kind, default=_default(arguments[name])))
    body.__dict__["__signature__"] = inspect.Signature(parameters)
    body.__doc__ = command.summary
    helps = {name: argument.help for name, argument in arguments.items()}
    lists = [name for name, argument in arguments.items() if _is_list(argument)]
    return Task(body, name=command.name, help=helps, iterable=lists)


def _parameter_name(argument: Argument) -> str:
    """Invoke drops the underscore that lets `--from` be a parameter."""
    name = argument.name.lstrip("-").replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def _is_required(argument: Argument) -> bool:
    if argument.is_needed:
        return True
    return not argument.is_flag and argument.options.get("nargs") not in ("?", "*")


def _is_list(argument: Argument) -> bool:
    is_repeatable = argument.options.get("action") in ("append", "extend")
    return is_repeatable or argument.options.get("nargs") == "*"


def _default(argument: Argument) -> object:
    if _is_required(argument):
        return inspect.Parameter.empty
    if _is_list(argument):
        return None
    return "" if argument.takes_value else False
