"""Expected failures. Each says what happened and what to try, and carries its exit code."""

import difflib
import shlex
from collections.abc import Iterable, Sequence


class WheelyardError(Exception):
    """A stage or a gate failed."""

    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}\nFix: {fix}" if fix else cause)
        self.cause = cause
        self.fix = fix


class UsageError(WheelyardError):
    """The command line or the config is wrong."""

    exit_code = 2


class CommandError(WheelyardError):
    """A child process failed or ran past its time limit."""

    def __init__(self, cause: str, fix: str, output: str, status: int | None = None) -> None:
        super().__init__(cause, fix)
        self.output = output
        self.status = status

    def without_prefix(self, prefix: Sequence[str]) -> "CommandError":
        """Hide a sandbox's or a tracer's words, which would bury the command. The log has them."""
        cause = self.cause.replace(f"$ {shlex.join(prefix)} ", "$ ", 1)
        return CommandError(cause, self.fix, self.output, self.status)


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return the choice that is most like ``word``, in either case of letters."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    return by_lower_case[difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0)[0]]


def bullets(items: Iterable[str]) -> str:
    """Return a list that continues a message, with each item on a line of its own."""
    return "".join(f"\n  - {item}" for item in items)


def first_few(names: Sequence[str], shown: int = 5) -> str:
    """Name the first of a list that may be long, and count the rest."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def all_of(errors: Sequence[WheelyardError]) -> WheelyardError:
    """Return one error that reports each of these once."""
    messages = dict.fromkeys(map(str, errors))
    if len(messages) == 1:
        return errors[0]
    are_all_usage = all(isinstance(error, UsageError) for error in errors)
    kind = UsageError if are_all_usage else WheelyardError
    listed = bullets(message.replace("\n", "\n    ") for message in messages)
    return kind(f"There are {len(messages)} things to correct:{listed}")
