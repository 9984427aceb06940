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

_Value = str | bool | list[str]


def collection() -> Collection:
    """Return the tasks. A dotted name goes into a collection of its own."""
    top = Collection()
    for command in commands.TASKS:
        group, _, name = command.name.rpartition(".")
        parent = top
        if group:
            if group not in top.collections:
                top.add_collection(Collection(group))
            parent = top.collections[group]
        parent.add_task(_task(command), name)
    return top


def _task(command: Command) -> Task[Any]:
    arguments = {_parameter_name(argument): argument for argument in (*command.arguments, VERBOSE)}

    def body(_: Context, **given: _Value) -> None:
        words = _words(arguments, given)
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


def _words(arguments: dict[str, Argument], given: dict[str, _Value]) -> list[str]:
    """Turn what Invoke has parsed back into a command line, for the one parser."""
    flags = []
    positionals = []
    for name, value in given.items():
        argument = arguments[name]
        items = value if isinstance(value, list) else [value]
        for item in filter(None, items):  # An argument that was not given is empty or False.
            if not argument.is_flag:
                positionals.append(str(item))
            elif item is True:
                flags.append(argument.name)
            else:
                flags.append(f"{argument.name}={item}")
    return [*flags, "--", *positionals] if positionals else flags


def _parameter_name(argument: Argument) -> str:
    """Return an argument's name in a task: `from_` for `--from`. Invoke drops the underscore."""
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
