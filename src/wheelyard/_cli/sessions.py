"""The stages as Nox sessions."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Mapping

import nox
import nox.registry

from wheelyard._cli import commands, parser
from wheelyard._cli.command import Command


def register() -> None:
    """Add the sessions. They run in Nox's own environment, and only when they are named.

    A project's own session keeps its name, and a plain `nox` releases only where there is none.
    """
    taken = set(nox.registry.get())
    ours = {}
    for command in commands.SESSIONS:
        name = command.session
        if name in taken:
            name = f"wheelyard_{name}"
        ours[name] = command
    for name, command in ours.items():
        is_default = name == "release" and not taken
        nox.session(name=name, venv_backend="none", default=is_default)(_session(command, ours))


def _session(command: Command, ours: Mapping[str, Command]) -> Callable[[nox.Session], None]:
    def run(session: nox.Session) -> None:
        # Nox has no public way to ask which sessions were named with this one.
        selected = [runner.name for runner, is_selected in _all_sessions(session) if is_selected]
        others = [ours[name] for name in selected if name in ours and name != session.name]
        with _quiet_libraries():
            prog = f"nox -s {session.name} --"
            status = parser.run(command, session.posargs, prog=prog, others=others)
        if status == 1:
            session.error()
        if status:  # Nox itself would exit with 1, and go on to the next session.
            raise SystemExit(status)

    run.__doc__ = command.summary
    return run


def _all_sessions(session: nox.Session) -> Iterator[tuple["nox.sessions.SessionRunner", bool]]:
    manifest = session._runner.manifest
    finished = set(manifest._consumed)
    for runner, is_queued in manifest.list_all_sessions():
        yield runner, is_queued or runner in finished


@contextlib.contextmanager
def _quiet_libraries() -> Iterator[None]:
    """Log only warnings. Nox turns every logger up to DEBUG, which shows urllib3's requests."""
    root = logging.getLogger()
    level = root.level
    root.setLevel(logging.WARNING)
    try:
        yield
    finally:
        root.setLevel(level)
