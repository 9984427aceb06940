"""Runs every child process: logged, time-limited, and never outliving the run."""

import contextlib
import copy
import itertools
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, Queue

from wheelyard._core import console, locks, tool_output
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._core.secrets import redact
from wheelyard._systems import machine

Arguments = Sequence[str | Path]
DEFAULT_TIMEOUT = 1800
_POLL_SECONDS = 0.2
_CHUNK_BYTES = 1 << 16
_LOG_NAME_CHARS = 60
_SHOWN_COMMAND_CHARS = 2000
_FIRST_WINDOWS_CRASH = 1 << 31  # An NTSTATUS with this bit is a warning or an error.
_GRACE = 2.0  # Seconds to wait for output, from a process that has ended and left a child behind.


def module_command(name: str) -> list[str]:
    """Return the command for a module of our environment. No project's file can replace it."""
    return [sys.executable, "-P", "-m", name]


@dataclass(frozen=True)
class Launch:
    """One process to start. ``cleanup`` runs if it has to be ended early."""

    arguments: Arguments
    env: Mapping[str, str]
    cwd: Path | None
    cleanup: Sequence[str] = ()
    interactive: bool = False


class Runner:
    """Runs commands on this machine, with one log file each."""

    container: str | None = None  # The base of the container that commands run in.

    def __init__(self, logs: Path, numbers: Iterator[int] | None = None) -> None:
        self.logs = logs
        self.numbers = numbers or itertools.count(1)
        self._meanwhile: Callable[[], None] | None = None

    def calling(self, meanwhile: Callable[[], None]) -> "Runner":
        """Return a runner that polls ``meanwhile`` during a step. If that raises, the step ends."""
        runner = copy.copy(self)
        runner._meanwhile = meanwhile
        return runner

    def launch(self, plain: Launch) -> Launch:
        """Say how a command is started. The container's runner wraps it."""
        return plain

    def also_writing(self, folder: Path) -> "Runner":
        """Return a runner whose commands can write to one more folder."""
        return self

    def interact(self, arguments: Arguments, *, env: Mapping[str, str], cwd: Path) -> int:
        """Hand the terminal to a command, and return its exit code."""
        launch = self.launch(Launch(arguments, env, cwd, interactive=True))
        with _tree(launch) as child:
            return child.wait()

    def run(
        self,
        title: str,
        arguments: Arguments,
        *,
        env: Mapping[str, str],
        cwd: Path | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        fix: str = "",
    ) -> str:
        """Run a step with exactly the variables in ``env``, and return its output."""
        env = _able_to_start_our_python(arguments, env)
        self.logs.mkdir(parents=True, exist_ok=True)
        slug = re.sub(r"[^a-z0-9.]+", "-", redact(title).lower())[:_LOG_NAME_CHARS]
        log = self.logs / f"{next(self.numbers):03}-{slug}.log"
        command = redact(shlex.join(map(str, arguments)))
        lines: list[str] = []
        with (
            log.open("w", encoding="utf-8", buffering=1) as stream,
            tool_output.watch(title, command, log, env) as watcher,
            _started(self.launch(Launch(arguments, env, cwd))) as (child, chunks),
        ):
            stream.write(f"$ {command}\n")
            deadline = time.monotonic() + timeout
            next_call = 0.0
            for line in _follow(child, chunks, deadline):
                if self._meanwhile and time.monotonic() >= next_call:
                    self._meanwhile()
                    next_call = time.monotonic() + _POLL_SECONDS
                if line is not None:
                    lines.append(redact(line))
                    stream.write(lines[-1] + "\n")
                    watcher.read(lines[-1])
                watcher.tick()
            status = child.poll()
        output = "\n".join(lines)
        if status == 0:
            return output
        cause = (
            f"{title} {_ending(status, timeout)}.\n"
            f"  $ {command[:_SHOWN_COMMAND_CHARS]}\n"
            f"{tool_output.excerpt(lines)}Full log: {log}"
        )
        raise CommandError(cause, fix, output, status)

    def ask(
        self,
        arguments: Arguments,
        *,
        env: Mapping[str, str],
        cwd: Path | None = None,
        given: bytes = b"",
        timeout: float = 300,
    ) -> str:
        """Run a short query on this machine. Return its output unchanged and unlogged."""
        env = _able_to_start_our_python(arguments, env)
        command = redact(shlex.join(map(str, arguments)))
        try:
            done = subprocess.run(
                _found(arguments, env, cwd),
                env=env,
                cwd=cwd,
                input=given,
                capture_output=True,
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise CommandError(f"`{command}` {_ending(None, timeout)}.", "", "") from None
        except OSError as error:
            raise _cannot_start(arguments, error) from None
        if done.returncode:
            output = redact(done.stderr.decode(errors="replace").strip())
            cause = f"`{command}` {_ending(done.returncode, timeout)}:\n{output}"
            raise CommandError(cause, "", output)
        return os.fsdecode(done.stdout)


def _able_to_start_our_python(arguments: Arguments, env: Mapping[str, str]) -> Mapping[str, str]:
    """Pass the loader's path on to a command that starts the Python which runs wheelyard.

    Outside GitHub's own runners, the Pythons of actions/setup-python find libpython only by it.
    """
    if sys.executable in map(str, arguments) and "LD_LIBRARY_PATH" in os.environ:
        return {"LD_LIBRARY_PATH": os.environ["LD_LIBRARY_PATH"], **env}
    return env


def _found(arguments: Arguments, env: Mapping[str, str], cwd: Path | None) -> list[str]:
    """Find the program as POSIX does. Windows would use our own PATH and folder."""
    name, *rest = map(str, arguments)
    where = str(cwd / name) if cwd and "/" in name else name
    return [shutil.which(where, path=env.get("PATH", "")) or name, *rest]


@contextlib.contextmanager
def _tree(
    launch: Launch, held: Sequence[int] = (), **options: int
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a process whose descendants all end with the block, or with the run if that dies."""
    arguments = _found(launch.arguments, launch.env, launch.cwd)
    tree = machine.system.process_tree(
        arguments, launch.env, launch.cleanup, [*locks.held, *held], cwd=launch.cwd, **options
    )
    with contextlib.ExitStack() as stack:
        try:
            child = stack.enter_context(tree)
        except OSError as error:
            raise _cannot_start(launch.arguments, error) from None
        yield child


@contextlib.contextmanager
def _started(launch: Launch) -> Iterator[tuple["subprocess.Popen[bytes]", "Queue[bytes]"]]:
    """Yield the child and its output, which a thread reads since Windows cannot poll a pipe."""
    chunks: Queue[bytes] = Queue()
    reading, writing = os.pipe()

    def read() -> None:
        while chunk := os.read(reading, _CHUNK_BYTES):
            chunks.put(chunk)
        os.close(reading)
        chunks.put(b"")

    threading.Thread(target=read, daemon=True).start()
    with contextlib.ExitStack() as stack:
        try:
            # With no reader left, SIGPIPE would end Ninja before it has stopped its compilers.
            tree = _tree(
                launch, [reading], stdin=subprocess.DEVNULL, stdout=writing, stderr=writing
            )
            child = stack.enter_context(tree)
        finally:
            os.close(writing)
        yield child, chunks


def _follow(
    child: "subprocess.Popen[bytes]", chunks: "Queue[bytes]", deadline: float
) -> Iterator[str | None]:
    """Yield the child's lines, and ``None`` while it is silent, until it ends or time is up."""
    pending = b""
    is_open = True
    while time.monotonic() < deadline and (is_open or child.poll() is None):
        if chunks.empty() and child.poll() is not None:
            deadline = min(deadline, time.monotonic() + _GRACE)
        try:
            if is_open:
                chunk = chunks.get(timeout=_POLL_SECONDS)
                is_open = chunk != b""
                *whole, pending = (pending + chunk).split(b"\n")
                yield from (line.removesuffix(b"\r").decode(errors="replace") for line in whole)
            else:
                child.wait(_POLL_SECONDS)
        except (Empty, subprocess.TimeoutExpired):
            yield None
    if pending:
        yield pending.decode(errors="replace")


def _ending(status: int | None, timeout: float) -> str:
    if status is None:
        return f"ran past its time limit of {console.duration(timeout)}"
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    if status >= _FIRST_WINDOWS_CRASH:
        return f"crashed with the Windows status {status:#x}"
    return f"failed with exit code {status}"


def _cannot_start(arguments: Arguments, error: OSError) -> WheelyardError:
    return WheelyardError(
        f"Cannot run {arguments[0]}: {error.strerror}.",
        "check the name; `invoke doctor` lists the programs that wheelyard itself needs.",
    )
