"""Answers "which libraries stay out?", by their names and by the config."""

from packaging.requirements import Requirement

from wheelyard._config.exclusions import excludes, matches
from wheelyard._config.tables.repair import Repair
from wheelyard._gpu import libraries
from wheelyard._systems import protocol


def is_libpython(name: str) -> bool:
    """Say whether a file's name is that of a shared Python, on any system."""
    return any(system.loader.libpython.fullmatch(name) for system in protocol.every())


def is_never_bundled(name: str) -> bool:
    """Say whether a library is Python, a GPU driver or a GPU runtime.

    A second copy of any of those in one process would not work.
    """
    return libraries.is_driver(name) or libraries.is_runtime(name) or is_libpython(name)


def left_to_users(repair: Repair) -> list[str]:
    """Return the patterns of the libraries that the config says users get in another way."""
    provided = [pattern for listed in repair.provided_by.values() for pattern in listed]
    return [*repair.exclude, *provided]


def is_left_out(repair: Repair, name: str) -> bool:
    """Say whether the config keeps a library out, by its name or the path that it is linked as."""
    return excludes([*left_to_users(repair), *repair.lazy], name)


def declared_provider(repair: Repair, name: str) -> str | None:
    """Return the dependency that ``provided-by`` gives for a library."""
    for requirement, patterns in repair.provided_by.items():
        if any(matches(name, pattern) for pattern in patterns):
            return Requirement(requirement).name
    return None
