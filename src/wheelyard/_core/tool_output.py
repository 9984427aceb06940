"""What the user sees of a tool's output: all of it, the work done so far, or why it failed."""

import contextlib
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._core import console

QUICK_SECONDS = 3.0  # A step that ends sooner prints nothing.
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# pip indents the output of a backend, and uv puts its log level before it.
_RELAYED = r"\s*(?:DEBUG\s+)?"
_NINJA_STEP = re.compile(_RELAYED + r"\[(\d{1,9})/(\d{1,9})\]")
_MAKE_PERCENT = re.compile(_RELAYED + r"\[ *(\d{1,3})%\]")
_SOURCE_FILE = re.compile(r"# .*\.(c|cc|cpp|cxx|c\+\+|cu)", re.IGNORECASE)
# CMake compiles most of its probes in their own folder, so ccache logs only these bare names.
_CMAKE_PROBE = re.compile(r"CMakeScratch|CMakeTmp|CompilerId|CompilerABI|^# (src|Check\w+)\.\w+$")

_TAIL_LINES = 30
_SHOWN_ERRORS = 5
_SHOWN_LINE_CHARS = 500
_CMAKE_MESSAGE_LINES = 8
_ERROR = re.compile(r"\berror( \w+)?: |^\s*CMake Error")


class Steps:
    """How far a build has come, by the counts that Ninja and CMake's Makefiles print.

    No time left is estimated from the counts. One step takes milliseconds and the next minutes,
    and the quick steps, such as TableGen's and ccache's hits, come first.
    """

    def __init__(self) -> None:
        self._text = ""

    def read(self, line: str) -> None:
        """Take the count from a line of output, if it has one."""
        line = _COLOUR.sub("", line)
        if counted := _NINJA_STEP.match(line):
            done, total = map(int, counted.groups())
            self._text = f"{done}/{total} steps" if done < total else ""
        elif counted := _MAKE_PERCENT.match(line):
            self._text = f"{counted[1]}%" if int(counted[1]) < 100 else ""

    def describe(self) -> str:
        """Return the steps done, or nothing if no build is under way."""
        return self._text


class Compiles:
    """Counts compiles in ccache's log, which grows even while a backend holds its output back."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._offset = log.stat().st_size if log.exists() else 0  # Earlier steps share the log.
        self._count = 0

    def describe(self) -> str:
        """Return the number of files so far, or nothing if there is none."""
        with contextlib.suppress(FileNotFoundError), self._log.open("rb") as stream:
            stream.seek(self._offset)
            whole_lines, newline, _ = stream.read().rpartition(b"\n")
            self._offset += len(whole_lines + newline)
            for line in whole_lines.decode(errors="replace").splitlines():
                if _SOURCE_FILE.fullmatch(line) and not _CMAKE_PROBE.search(line):
                    self._count += 1
        return f"files compiled: {self._count}" if self._count else ""


class Watcher:
    """Reports on one running command."""

    def __init__(self, title: str, log: Path, env: Mapping[str, str]) -> None:
        self.progress = console.Progress(title, self._work_done)
        self._announcement = f"{title}: the log is {log}"
        self._started = time.monotonic()
        self._steps = Steps()
        ccache_log = env.get("CCACHE_STATSLOG")
        self._compiles = Compiles(Path(ccache_log)) if ccache_log else None

    def announce(self) -> None:
        """Say where the log is, once."""
        if self._announcement:
            console.detail(self._announcement)
            self._announcement = ""

    def read(self, line: str) -> None:
        """Take a line of the command's output."""
        self._steps.read(line)
        if console.is_verbose():
            console.detail(f"| {line}")
            self.progress.postpone()

    def tick(self) -> None:
        """Show whatever is due."""
        if time.monotonic() - self._started >= QUICK_SECONDS:
            self.announce()
        self.progress.tick()

    def _work_done(self) -> str:
        if steps := self._steps.describe():
            return steps
        return self._compiles.describe() if self._compiles else ""


@contextlib.contextmanager
def watch(title: str, command: str, log: Path, env: Mapping[str, str]) -> Iterator[Watcher]:
    """Yield the watcher for a command that is about to start."""
    watcher = Watcher(title, log, env)
    if console.is_verbose():
        watcher.announce()
        console.detail(f"$ {command}")
    with watcher.progress:
        yield watcher


def excerpt(lines: Sequence[str]) -> str:
    """Quote a failed command's last lines, after the errors that later output pushed out."""
    earlier = lines[:-_TAIL_LINES]
    starts = [index for index, line in enumerate(earlier) if _ERROR.search(_COLOUR.sub("", line))]
    shown = []
    for start in starts[:_SHOWN_ERRORS]:
        shown += _message_at(earlier, start)
    if shown:
        shown.append("...")
    shown += lines[-_TAIL_LINES:]
    return "".join(f"  | {line[:_SHOWN_LINE_CHARS]}\n" for line in shown)


def _message_at(lines: Sequence[str], start: int) -> list[str]:
    """Return an error's lines: one for a compiler, and for CMake also the indented cause below."""
    message = [lines[start]]
    if "CMake Error" in lines[start]:
        for line in lines[start + 1 : start + 1 + _CMAKE_MESSAGE_LINES]:
            if line and not line.startswith(" "):
                break
            message.append(line)
    return list(filter(str.strip, message))
