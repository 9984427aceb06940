"""Expected failures. Each says what happened and what to try, and carries its exit code."""

import difflib
from collections.abc import Iterable


class WheelyardError(Exception):
    """A stage or a gate failed."""

    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}\nFix: {fix}" if fix else cause)
        self.cause, self.fix = cause, fix


class UsageError(WheelyardError):
    """The command line or the config is wrong."""

    exit_code = 2


class CommandError(WheelyardError):
    """A child process failed or ran past its time limit."""

    def __init__(self, cause: str, fix: str, output: str, status: int | None = None) -> None:
        super().__init__(cause, fix)
        self.output, self.status = output, status


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return the choice that is most like ``word``."""
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def bullets(items: Iterable[str]) -> str:
    """Return a list that continues a message, with each item on a line of its own."""
    return "".join(f"\n  - {item}" for item in items)
