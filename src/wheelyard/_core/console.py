"""Output. Results go to standard output; progress and problems go to standard error."""

import contextlib
import io
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

from wheelyard._core.secrets import redact

HEARTBEAT_SECONDS = 30.0
_REDRAW_SECONDS = 0.2

_verbose = False
_summaries: list[list[str]] = []  # The warnings so far of the command that will sum them up.
_recordings: list[list[str]] = []  # The warnings so far of each result that is being made.


def set_verbose(verbose: bool) -> None:
    """Say whether the output of the tools that wheelyard runs is shown as it comes."""
    global _verbose
    _verbose = verbose


def is_verbose() -> bool:
    """Say whether ``-v`` was given."""
    return _verbose


def prepare() -> None:
    """Escape each character that the output's encoding lacks. On Windows, a pipe's lacks most."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _clear_line() -> str:
    """Return text that blanks the line. It uses spaces, as Windows' console prints escape codes."""
    return "\r".join(["", " " * (shutil.get_terminal_size().columns - 1), ""])


def say(text: str) -> None:
    """Report what is happening."""
    start = _clear_line() if sys.stderr.isatty() else ""
    print(start + redact(text), file=sys.stderr, flush=True)


def detail(text: str) -> None:
    """Report a step of the current stage."""
    say(f"    {text}")


def warn(text: str, *, lasting: bool = True) -> None:
    """Report a problem that does not stop the run.

    A ``lasting`` warning is stored with the result that is being made, and is repeated at each
    reuse of that result. Any other is about this run alone, such as a server that did not answer.
    """
    if not any(redact(text) in summary for summary in _summaries):
        say(f"warning: {text}")
    note_warning(text, lasting=lasting)


def note_warning(text: str, *, lasting: bool = True) -> None:
    """Count as a warning what the caller has shown in a form of its own."""
    text = redact(text)  # It may be stored.
    collectors = [*_summaries, *_recordings] if lasting else _summaries
    for warnings in collectors:
        if text not in warnings:
            warnings.append(text)


def warn_again(warnings: Iterable[str]) -> None:
    """Bring the stored warnings of a reused result into the closing summary."""
    for text in warnings:
        note_warning(text)


@contextlib.contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """Yield a list that collects the lasting warnings, for the caller to store with its result."""
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


@contextlib.contextmanager
def summing_up_warnings() -> Iterator[None]:
    """Repeat each warning once at the end, since a long log hides them."""
    _summaries.append([])
    try:
        yield
    finally:
        if warnings := _summaries.pop():
            say("\n".join(["", "Warnings:", *(f"  - {text}" for text in warnings)]))


def result(text: str) -> None:
    """Print what the command was asked for."""
    print(redact(text), flush=True)


def printable(text: str) -> str:
    """Spell out line ends and control characters, for text that comes from a file or a server."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Lay out rows in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def megabytes(size: int) -> str:
    """Show a size in decimal megabytes."""
    return f"{size / 1e6:.1f} MB"


def duration(seconds: float) -> str:
    """Show a time span at a useful precision."""
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s"
    return f"{minutes // 60} h {minutes % 60} min"


class Progress:
    """Shows that a step is alive: one redrawn line on a terminal, a heartbeat elsewhere."""

    def __init__(self, title: str, work_done: Callable[[], str] = str) -> None:
        self._title = title
        self._work_done = work_done
        self._started = time.monotonic()
        self._shown = self._started
        self._terminal = sys.stderr.isatty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._terminal:
            print(_clear_line(), end="", file=sys.stderr, flush=True)

    def postpone(self) -> None:
        """Put the next report off, since something else has just shown that the step is alive."""
        self._shown = time.monotonic()

    def tick(self) -> None:
        """Show the state, if it is time to."""
        now = time.monotonic()
        interval = _REDRAW_SECONDS if self._terminal else HEARTBEAT_SECONDS
        if now - self._shown < interval:
            return
        self._shown = now
        text = f"{self._title}: {duration(now - self._started)}"
        if work_done := self._work_done():
            text += f", {work_done}"
        if self._terminal:
            line = redact(f"    {text}")[: shutil.get_terminal_size().columns - 1]
            print(_clear_line() + line, end="", file=sys.stderr, flush=True)
        else:
            detail(text)
