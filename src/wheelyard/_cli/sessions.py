"""The stages as Nox sessions."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

import nox
import nox.registry

from wheelyard._cli import commands, options
from wheelyard._cli.commands import Command


def register() -> None:
    """Add the sessions. They run in Nox's own environment, and only when they are named.

    A project's own session keeps its name, and a plain `nox` releases only where there is none.
    """
    taken = set(nox.registry.get())
    for command in commands.STAGES:
        name = f"wheelyard_{command.session}" if command.session in taken else command.session
        is_default = name == "release" and not taken
        nox.session(name=name, venv_backend="none", default=is_default)(_session(command))


def _session(command: Command) -> Callable[[nox.Session], None]:
    def run(session: nox.Session) -> None:
        status = commands.guarded(lambda: command.action(_parse(session.posargs)))
        if status == 1:
            session.error()
        if status:  # Nox itself would exit with 1, and go on to the next session.
            raise SystemExit(status)

    run.__doc__ = command.summary
    return run


def _parse(arguments: Sequence[str]) -> Namespace:
    """Nox gives every session the same arguments, so each must accept the others' too."""
    parser = options.Parser(prog="nox -s SESSION --", allow_abbrev=False)
    names = dict.fromkeys(name for command in commands.STAGES for name in command.options)
    options.add(parser, (name for name in names if name.startswith("--")))
    parser.add_argument("words", nargs="*", metavar="INDEX | WHEEL")
    args = parser.parse_intermixed_args(options.joined_arches(arguments))
    args.wheels = [Path(word) for word in args.words if word.endswith(".whl")]
    indexes = [word for word in args.words if not word.endswith(".whl")]
    if len(indexes) > 1:
        parser.error(f"expected one index, and got {' and '.join(indexes)}")
    args.index = indexes[0] if indexes else None
    if args.index:
        from wheelyard._publish import destination

        destination.check_name(args.index)
    return args
