"""Every argument, declared once. Commands choose from them by name."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

from wheelyard._config import values
from wheelyard._core.errors import UsageError


def _checked(check: Callable[[str], int]) -> Callable[[str], int]:
    def convert(text: str) -> int:
        try:
            return check(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f'"{text}" {error}') from None

    return convert


def _count(text: str) -> int:
    return int(values.matching(r"\d+", "a whole number")(text))


OPTIONS: dict[str, dict[str, Any]] = {
    "index": {"nargs": "?", "metavar": "INDEX", "help": "testpypi, pypi, local or an upload URL"},
    "wheels": {
        "nargs": "*",
        "type": Path,
        "metavar": "WHEEL",
        "help": "wheels to check, with no config; by default the project's own",
    },
    "ref": {"metavar": "REF", "help": "a tag, a branch or a full commit hash"},
    "--arch": {
        "action": "extend",
        "nargs": 1,
        "default": [],
        "help": "the architecture to build for; by default this machine's",
    },
    "--variant": {
        "action": "extend",
        "nargs": 1,
        "default": [],
        "help": "build only this variant; may be repeated",
    },
    "--from-source": {"action": "store_true", "help": "pass over the declared LLVM prebuilt"},
    "--require-cached": {"action": "store_true", "help": "fail if LLVM would have to be built"},
    "--push": {"action": "store_true", "help": "save a source build of LLVM to the shared cache"},
    "--jobs": {
        "type": _checked(lambda text: values.positive(_count(text))),
        "metavar": "N",
        "help": "jobs for LLVM's build; by default as many as cores and memory allow",
    },
    "--explain": {"action": "store_true", "help": "say why LLVM's key is new, and build nothing"},
    "--json": {"action": "store_true", "help": "print the findings as JSON"},
    "--max-size": {
        "type": _checked(values.size),
        "metavar": "SIZE",
        "help": "a size limit, such as 100MB",
    },
    "--update": {"action": "store_true", "help": "solve again even where a lock is up to date"},
    "--days": {
        "type": _checked(_count),
        "default": 30,
        "metavar": "N",
        "help": "keep what was used in the last N days (default 30)",
    },
}


class Parser(argparse.ArgumentParser):
    """Reports wrong usage as every other error is reported."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def add(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Give a parser the named arguments."""
    for name in names:
        parser.add_argument(name, **OPTIONS[name])
