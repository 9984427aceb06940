"""Runs every child process: logged, time-limited, and never outliving the run."""

import collections
import contextlib
import itertools
import os
import re
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._core import console, locks
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._core.secrets import redact

Arguments = Sequence[str | Path]
DEFAULT_TIMEOUT = 1800
_TAIL_LINES = 30
# Leads the child's process group, and ends that group when our end of its input closes
# without a word, as it does if we are killed. TERM comes first so that Ninja can pass it on.
_WATCHDOG = """trap '' TERM; read -r done || { kill -TERM 0; sleep 1; "$@"; }; kill -KILL 0"""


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

    place: str | None = None  # The base of the container that commands run in.

    def __init__(self, logs: Path, numbers: Iterator[int] | None = None) -> None:
        self.logs = logs
        self.numbers = numbers or itertools.count(1)

    def launch(self, plain: Launch) -> Launch:
        """Say how a command is started. A runner for another place wraps it."""
        return plain

    def also_writing(self, folder: Path) -> "Runner":
        """Return a runner whose commands can write to one more folder."""
        return self

    def interact(self, arguments: Arguments, *, env: Mapping[str, str], cwd: Path) -> int:
        """Hand the terminal to a command, and return its exit code."""
        launch = self.launch(Launch(arguments, env, cwd, interactive=True))
        with _watchdog(launch) as watchdog:
            status = subprocess.call(launch.arguments, env=launch.env, cwd=launch.cwd)
            watchdog.communicate(b"done\n")
        return status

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
        self.logs.mkdir(parents=True, exist_ok=True)
        slug = re.sub(r"[^a-z0-9.]+", "-", redact(title).lower())[:60]
        log = self.logs / f"{next(self.numbers):03}-{slug}.log"
        command = redact(shlex.join(map(str, arguments)))
        lines: list[str] = []
        with (
            log.open("w", encoding="utf-8", buffering=1) as stream,
            console.Progress(title) as progress,
            _started(self.launch(Launch(arguments, env, cwd))) as child,
        ):
            stream.write(f"$ {command}\n")
            deadline = time.monotonic() + timeout
            for line in _follow(child, deadline):
                if line is not None:
                    lines.append(redact(line))
                    stream.write(lines[-1] + "\n")
                    progress.read(line)
                progress.tick()
            status = child.poll()
        output = "\n".join(lines)
        if status == 0:
            return output
        tail = "".join(f"  | {line[:500]}\n" for line in collections.deque(lines, _TAIL_LINES))
        cause = f"{title} {_ending(status, timeout)}.\n  $ {command[:2000]}\n{tail}Full log: {log}"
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
        command = redact(shlex.join(map(str, arguments)))
        try:
            done = subprocess.run(
                arguments, env=env, cwd=cwd, input=given, capture_output=True, timeout=timeout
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


def _watchdog(launch: Launch) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "watchdog", *launch.cleanup],
        env={"PATH": os.defpath, **(launch.env if launch.cleanup else {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=tuple(locks.held),
        process_group=0,
    )


@contextlib.contextmanager
def _started(launch: Launch) -> Iterator["subprocess.Popen[bytes]"]:
    with _watchdog(launch) as watchdog:
        try:
            child = subprocess.Popen(
                launch.arguments,
                env=launch.env,
                cwd=launch.cwd,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=watchdog.pid,
            )
        except OSError as error:
            raise _cannot_start(launch.arguments, error) from None
        with child:
            try:
                yield child
            finally:
                watchdog.communicate(b"" if child.poll() is None else b"done\n")
                child.kill()  # It may have left the group.


def _follow(child: "subprocess.Popen[bytes]", deadline: float) -> Iterator[str | None]:
    """Yield the child's lines, and ``None`` while it is silent, until it ends or time is up."""
    assert child.stdout is not None
    pending = b""
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            if selector.get_map() and selector.select(0.2):
                chunk = os.read(child.stdout.fileno(), 1 << 16)
                if not chunk:
                    selector.unregister(child.stdout)
                *whole, pending = (pending + chunk).split(b"\n")
                yield from (line.decode(errors="replace") for line in whole)
                continue
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0 if selector.get_map() else 0.2)
                if not (selector.get_map() and selector.select(0)):
                    break
            yield None
    if pending:
        yield pending.decode(errors="replace")


def _ending(status: int | None, timeout: float) -> str:
    if status is None:
        return f"ran past its time limit of {console.duration(timeout)}"
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"failed with exit code {status}"


def _cannot_start(arguments: Arguments, error: OSError) -> WheelyardError:
    return WheelyardError(
        f"Cannot run {arguments[0]}: {error.strerror}.",
        "check the name; `invoke doctor` lists the programs that wheelyard itself needs.",
    )
