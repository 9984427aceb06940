"""A release pipeline for Python compilers built on LLVM and MLIR.

These two functions are the whole Python interface. Everything else is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from invoke.collection import Collection

__all__ = ["add_sessions", "task_collection"]


def add_sessions() -> None:
    """Register one Nox session for each stage. Call it in ``noxfile.py``."""
    from wheelyard._cli import sessions

    sessions.register()


def task_collection() -> "Collection":
    """Return the chores as Invoke tasks. Assign it to ``namespace`` in ``tasks.py``."""
    from wheelyard._cli import tasks

    return tasks.collection()
