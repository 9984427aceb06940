"""What a command and its arguments are. Actions import their code late, to keep start-up fast."""

import argparse
import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wheelyard._config import load
from wheelyard._config.load import Config
from wheelyard._core.context import Context, open_context
from wheelyard._core.errors import UsageError


@dataclass(frozen=True)
class Argument:
    """A flag such as ``--arch``, or a positional argument. ``options`` go to argparse."""

    name: str
    help: str
    options: Mapping[str, Any] = field(default_factory=dict)
    short: str | None = None
    is_needed: bool = False  # For one that argparse lets through, and the command then asks for.

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("-")

    @property
    def takes_value(self) -> bool:
        without_value = ("store_true", "store_false", argparse.BooleanOptionalAction)
        return self.options.get("action") not in without_value

    @property
    def attribute(self) -> str:
        """Its name in the parsed arguments."""
        return str(self.options.get("dest") or self.name.lstrip("-").replace("-", "_"))

    @property
    def spelling(self) -> str:
        """How the reference and usage messages write it."""
        return self.name if self.is_flag else str(self.options.get("metavar", self.name))

    def add_to(self, parser: argparse.ArgumentParser) -> None:
        names = [self.short, self.name] if self.short else [self.name]
        parser.add_argument(*names, help=self.help, **self.options)


@dataclass(frozen=True)
class Command:
    """Something that ``wheelyard NAME`` runs."""

    name: str
    summary: str
    action: Callable[[argparse.Namespace], None]
    arguments: tuple[Argument, ...] = ()

    @property
    def session(self) -> str:
        """Its name in Nox."""
        return self.name.replace("-", "_")


def command(
    name: str, *arguments: Argument
) -> Callable[[Callable[[argparse.Namespace], None]], Command]:
    """Make a command of a function, whose docstring is its summary."""
    return lambda action: Command(name, action.__doc__ or "", action, arguments)


def argument(name: str, help: str, *, short: str | None = None, **options: Any) -> Argument:
    return Argument(name, help, options, short)


def switch(name: str, help: str, *, short: str | None = None) -> Argument:
    """Declare a flag that takes no value."""
    return argument(name, help, short=short, action="store_true", default=False)


def repeatable(name: str, metavar: str, help: str, **options: Any) -> Argument:
    """Declare a flag whose values are collected in a list."""
    options = {"action": "append", "default": [], "metavar": metavar, **options}
    return argument(name, f"{help}; may be repeated", **options)


def checked(check: Callable[[str], object]) -> Callable[[str], object]:
    """Make an argparse type of one of the config's checks."""

    def convert(text: str) -> object:
        try:
            return check(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f'"{text}" {error}') from None

    return convert


def existing_wheel(path: Path) -> Path:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.", "give the path of a .whl file.")
    return path


@contextlib.contextmanager
def open_project() -> Iterator[tuple[Context, Config]]:
    """Load the config of the project that the current folder is in."""
    config = load.load(load.find_root(Path.cwd()))
    with open_context(config.root) as context:
        yield context, config
