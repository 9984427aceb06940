"""The one parser. The command line, Nox and Invoke all hand it a command and a list of words."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from wheelyard._cli.arguments import VERBOSE
from wheelyard._cli.command import Argument, Command
from wheelyard._core import console, environment, secrets
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._systems import platforms

INTERRUPTED = 130  # As shells report an end by SIGINT.


class Parser(argparse.ArgumentParser):
    """Reports wrong usage as every other error is reported."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def run(
    command: Command, words: Sequence[str], *, prog: str = "", others: Sequence[Command] = ()
) -> int:
    """Run a command, and return its exit code. Expected failures are rendered here alone."""
    console.prepare()
    secrets.remember_environment()
    try:
        environment.container_mode()
        arguments = parse(command, words, prog=prog, others=others)
        console.set_verbose(arguments.verbose)
        command.action(arguments)
    except WheelyardError as error:
        return report(error)
    except OSError as error:
        return report(
            WheelyardError(str(error), "check that path, its permissions and free space.")
        )
    except KeyboardInterrupt:
        console.say("Interrupted. Run it again to go on; finished work is kept.")
        return INTERRUPTED
    return 0


def report(error: WheelyardError) -> int:
    console.say(f"error: {error}")
    return error.exit_code


def parse(
    command: Command, words: Sequence[str], *, prog: str = "", others: Sequence[Command] = ()
) -> argparse.Namespace:
    """Read a command's arguments.

    Nox gives all the sessions of one call the same words. So what one of those ``others`` takes
    is passed over. Anything else that the command does not take is an error.
    """
    parser = Parser(
        prog=prog or f"wheelyard {command.name}", description=command.summary, allow_abbrev=False
    )
    for argument in (*command.arguments, VERBOSE):
        argument.add_to(parser)
    words = _join_arches(words)
    if others:
        words = _without_others_words(command, words, others)
    if "--" in words:  # All that follows is positional, which the intermixed parse would forget.
        return parser.parse_args(words)
    return parser.parse_intermixed_args(words)


def _join_arches(words: Sequence[str]) -> list[str]:
    """Let ``--arch A B`` mean ``--arch A,B``, without taking an index's name for a third."""
    joined: list[str] = []
    for word in words:
        if joined[-2:-1] == ["--arch"] and word in platforms.ARCH_NAMES:
            joined[-1] += f",{word}"
        else:
            joined.append(word)
    return joined


def _without_others_words(
    command: Command, words: Sequence[str], others: Sequence[Command]
) -> list[str]:
    """Drop the words that only another session of the same Nox call takes.

    For ``nox -s wheels publish -- --jobs 4 testpypi --typo``:

        wheels gets    --jobs 4 --typo
        publish gets   testpypi --typo
    """
    theirs = [argument for other in others for argument in other.arguments]
    kept: list[str] = []
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        own = _argument_for(word, command.arguments)
        argument = own or _argument_for(word, theirs)
        has_value = argument and argument.is_flag and argument.takes_value and "=" not in word
        group = [word]
        if has_value and remaining:
            group.append(remaining.pop(0))
        if own or argument is None:  # A word that no session takes stays, to be refused.
            kept += group
    return kept


def _argument_for(word: str, arguments: Sequence[Argument]) -> Argument | None:
    """Return the argument that takes a word. A positional one is either a wheel or an index."""
    for argument in arguments:
        if word.startswith("-"):
            if word.partition("=")[0] in (argument.name, argument.short):
                return argument
        elif not argument.is_flag and word.endswith(".whl") == (argument.spelling == "WHEEL"):
            return argument
    return None
