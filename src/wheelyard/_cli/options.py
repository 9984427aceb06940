"""Every argument, declared once. Commands choose from them by name."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from wheelyard._config import values
from wheelyard._util import platforms
from wheelyard._util.errors import UsageError


def _checked(check: Callable[[str], object]) -> Callable[[str], object]:
    def convert(text: str) -> object:
        try:
            return check(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f'"{text}" {error}') from None

    return convert


def _count(text: str) -> int:
    return int(values.matching(r"\d+", "a whole number")(text))


def _several(metavar: str, text: str) -> dict[str, Any]:
    return {
        "action": "append",
        "default": [],
        "metavar": metavar,
        "help": f"{text}; may be repeated",
    }


_SHORT = {"--wheel-dir": ["-w"]}
OPTIONS: dict[str, dict[str, Any]] = {
    "index": {
        "nargs": "?",
        "metavar": "INDEX",
        "help": "testpypi, pypi, github, local or an upload URL",
    },
    "wheels": {
        "nargs": "*",
        "type": Path,
        "metavar": "WHEEL",
        "help": "wheels to check, with no config; by default the project's own",
    },
    "wheel": {"type": Path, "metavar": "WHEEL", "help": "the wheel to read; it is not changed"},
    "--wheel-dir": {
        "type": Path,
        "required": True,
        "metavar": "DIR",
        "help": "where the result goes",
    },
    "--llvm": {
        "type": Path,
        "metavar": "PREFIX",
        "help": "the LLVM install that it was built with",
    },
    "--libs": {**_several("DIR", "a folder of libraries to bundle from"), "type": Path},
    "--keep": _several("PATTERN", "symbols and libraries that keep their names"),
    "--exclude": _several("PATTERN", "libraries to leave out"),
    "--lazy": _several("SONAME", "a library to open at its first call"),
    "--sdk": {
        "action": argparse.BooleanOptionalAction,
        "help": "keep every symbol and name; by default, if it has headers or CMake exports",
    },
    "--against": {"type": Path, "metavar": "WHEEL", "help": "say what changed since this wheel"},
    "--html": {"type": Path, "metavar": "FILE", "help": "write a treemap of the sizes"},
    "ref": {"metavar": "REF", "help": "a tag, a branch or a full commit hash"},
    "--arch": {
        "action": "extend",
        "type": lambda text: text.split(","),
        "default": [],
        "help": "x86_64 or aarch64 (arm64), by default this machine's; may be repeated",
    },
    "--variant": _several("NAME", "build only this variant"),
    "--nightly": {"action": "store_true", "help": "take the version from the commit's time"},
    "--name": {"type": _checked(values.distribution), "help": "another name, for a trial upload"},
    "--version": {"type": _checked(values.version), "help": "another version, for a trial upload"},
    "--dry-run": {"action": "store_true", "help": "stop before the first byte is uploaded"},
    "--from": {**_several("DIR", "a folder with wheelhouses in it"), "type": Path},
    "--container": {"action": "store_true", "help": "run every build stage in the container"},
    "--from-source": {"action": "store_true", "help": "pass over the declared LLVM prebuilt"},
    "--require-cached": {"action": "store_true", "help": "fail if LLVM would have to be built"},
    "--push": {"action": "store_true", "help": "save a source build of LLVM to the shared cache"},
    "--jobs": {
        "type": _checked(lambda text: values.positive(_count(text))),
        "metavar": "N",
        "help": "jobs for LLVM's build; by default as many as cores and memory allow",
    },
    "--explain": {"action": "store_true", "help": "say why LLVM's key is new, and build nothing"},
    "--json": {"action": "store_true", "help": "print the result as JSON"},
    "--annotations": {"action": "store_true", "help": "print the findings for GitHub Actions"},
    "--max-size": {
        "type": _checked(values.size),
        "metavar": "SIZE",
        "help": "a size limit, such as 100MB",
    },
    "--outputs": {"type": Path, "metavar": "FILE", "help": "add a CI step's outputs to this file"},
    "--package": {
        "type": _checked(values.inside),
        "metavar": "DIR",
        "help": "the folder that is built as a wheel",
    },
    "--check": {"action": "store_true", "help": "write nothing, and fail if the file is stale"},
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


def joined_arches(arguments: Sequence[str]) -> list[str]:
    """Let ``--arch A B`` mean ``--arch A,B``, without taking an index's name for a third."""
    joined: list[str] = []
    for word in arguments:
        if joined[-2:-1] == ["--arch"] and word in platforms.ARCH_NAMES:
            joined[-1] += f",{word}"
        else:
            joined.append(word)
    return joined


def add(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Give a parser the named arguments."""
    for name in names:
        parser.add_argument(*_SHORT.get(name, ()), name, **OPTIONS[name])


def defaults() -> dict[str, Any]:
    """Return what each optional flag means when it is not given."""
    parser = Parser()
    add(parser, (name for name, one in OPTIONS.items() if name[0] == "-" and "required" not in one))
    return vars(parser.parse_args([]))
