"""Answers "which libraries stay out?", as far as their names tell."""

from wheelyard._gpu import libraries
from wheelyard._systems import protocol


def is_libpython(name: str) -> bool:
    """Say whether a file's name is that of a shared Python, on any system."""
    return any(system.loader.libpython.fullmatch(name) for system in protocol.every())


def is_never_bundled(name: str) -> bool:
    """A second Python, GPU driver or GPU runtime in one process would not work."""
    return libraries.is_driver(name) or libraries.is_runtime(name) or is_libpython(name)
