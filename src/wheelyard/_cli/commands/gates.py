"""The gates on wheels from anywhere, outside the pipeline.

Each command here adds its arguments to the stage of the same name, and runs when wheels are named.
"""

import dataclasses
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from wheelyard._cli.arguments import BY_NAME
from wheelyard._cli.command import argument, checked, command, existing_wheel, repeatable
from wheelyard._config import load, values
from wheelyard._config.load import Config
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._core import console
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError

_WHEELS = argument(
    "wheels",
    "wheels from anywhere; by default the project's own",
    nargs="*",
    type=Path,
    metavar="WHEEL",
)


def _provider(text: str) -> tuple[str, str]:
    """Parse ``REQUIREMENT=PATTERN`` at its last ``=``, since a requirement may hold one too."""
    requirement, _, pattern = text.rpartition("=")
    if not (requirement and pattern) or requirement.endswith(tuple("=<>!~")):
        raise ValueError("must be REQUIREMENT=PATTERN, such as z3-solver=libz3*")
    return values.requirement(requirement), pattern


_EXCLUDE = repeatable("--exclude", "PATTERN", "libraries that users must have")
PROVIDED_BY = repeatable(
    "--provided-by",
    "REQUIREMENT=PATTERN",
    "libraries that a dependency's wheel holds",
    type=checked(_provider),
)


def provided_by(arguments: Namespace) -> dict[str, tuple[str, ...]]:
    """Return the patterns of ``--provided-by`` for each requirement."""
    patterns: dict[str, tuple[str, ...]] = {}
    for requirement, pattern in arguments.provided_by:
        patterns[requirement] = (*patterns.get(requirement, ()), pattern)
    return patterns


@command("check_size", _WHEELS)
def check_size(arguments: Namespace) -> None:
    from wheelyard._wheel import quota, size_limit

    _refuse_other_flags(arguments, "--max-size", "--against", "--html")
    wheels = list(map(existing_wheel, arguments.wheels))
    earlier = arguments.against and existing_wheel(arguments.against)
    limit = arguments.max_size or Settings.max_size
    with open_context(Path.cwd()) as context:
        size_limit.report(context, wheels, limit, earlier, arguments.html)
        sizes = {wheel.name: wheel.stat().st_size for wheel in wheels}
        console.result(quota.describe(sizes, quota.OF_PYPI))
        size_limit.check(context, wheels, limit)


@command("audit", _WHEELS, _EXCLUDE, PROVIDED_BY)
def audit(arguments: Namespace) -> None:
    from wheelyard._audit import rules, verdict

    _refuse_other_flags(arguments, "--json")
    wheels = list(map(existing_wheel, arguments.wheels))
    repair = Repair(exclude=tuple(arguments.exclude), provided_by=provided_by(arguments))
    settings = Settings(repair=repair)
    with open_context(Path.cwd()) as context:
        verdict.conclude(rules.audit(context, wheels, settings), audit_style(arguments))


@command("smoke", _WHEELS)
def smoke(arguments: Namespace) -> None:
    from wheelyard._smoke import standalone

    _refuse_other_flags(arguments, "--python", "--variant")
    wheels = list(map(existing_wheel, arguments.wheels))
    config = _config_here()
    variant = _one_variant(arguments.variant, config.base.variants)
    with open_context(config.root) as context:
        standalone.run(context, config, wheels, arguments.python, variant)


@command(
    "compare",
    dataclasses.replace(BY_NAME["index"], help="where the release goes; by default, local"),
    _WHEELS,
    argument(
        "--against",
        "the folder that holds the last release, for wheels that are named",
        dest="last_release",
        type=Path,
        metavar="FOLDER",
    ),
)
def compare(arguments: Namespace) -> None:
    from wheelyard._compare import folder
    from wheelyard._compare.verdict import Rules

    # The parser takes the first word for an index, whatever it is.
    named = [*map(Path, filter(None, [arguments.index])), *arguments.wheels]
    if not (named and arguments.last_release):
        raise UsageError(
            "Wheels and --against go together.",
            "give both, as in `wheelyard compare dist/*.whl --against last-release`. For the"
            " project's own wheels, give only an index.",
        )
    config = _config_here()
    variant = _one_variant(arguments.variant, config.base.variants)
    rules = Rules(lambda platform: config.settings(platform, variant).compare.waive)
    folder.compare(list(map(existing_wheel, named)), arguments.last_release, rules)


def names_wheels(arguments: Namespace) -> bool:
    """Say whether a gate is asked about wheels from anywhere, and not the project's own."""
    if getattr(arguments, "wheels", None) or getattr(arguments, "last_release", None):
        return True
    return hasattr(arguments, "last_release") and str(arguments.index).endswith(".whl")


def _config_here() -> Config:
    """Return the config of the project that the current folder is in, or else the defaults."""
    here = Path.cwd()
    root = next(filter(load.has_table, (here, *here.parents)), None)
    if root is None:
        return load.check(here, {})
    config = load.load(root)
    console.say(f"Using the table in {root / 'pyproject.toml'}.")
    return config


def _refuse_other_flags(arguments: Namespace, *used: str) -> None:
    """Refuse the flags of a build, since a gate on named wheels would pass without heeding them."""
    for flag in BY_NAME.values():
        if flag.name not in (*used, "--annotations") and getattr(arguments, flag.attribute, None):
            raise UsageError(
                f"{flag.name} does nothing when wheels are named.",
                f"leave {flag.name} out, or name no wheels, to build and check the project's own.",
            )


def _one_variant(asked: Sequence[str], known: Sequence[str]) -> str:
    """Return the variant whose overrides apply, if any. A wheel does not say which it is of."""
    if not asked:
        return ""
    if len(asked) > 1 or asked[0] not in known:
        raise UsageError(
            "With wheels named, --variant takes one name from tool.wheelyard.variants.",
            f"choose from {', '.join(known)}." if known else "leave --variant out.",
        )
    return asked[0]


def check_without_wheels(arguments: Namespace) -> None:
    """Refuse the flags that replace the config, when the config is in use."""
    for flag in (_EXCLUDE, PROVIDED_BY):
        if getattr(arguments, flag.attribute, None):
            raise UsageError(
                f"{flag.name} applies only to wheels that are named.",
                f"name them, or set tool.wheelyard.repair.{flag.name.removeprefix('--')}.",
            )


def audit_style(arguments: Namespace) -> Literal["text", "json", "github"]:
    if arguments.json:
        return "json"
    return "github" if arguments.annotations else "text"


STANDALONE = {gate.name: gate for gate in (check_size, audit, smoke, compare)}
