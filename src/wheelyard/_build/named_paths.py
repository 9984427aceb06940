"""The files and folders of this machine that a config names, as in ``CFLAGS = "-I/opt/dep"``.

No cache key covers what they hold. So each is an optional input of the build, and the build runs
again once a file there is written, added or removed.
"""

import itertools
import os
import re
import shlex
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._core import files

PREFIX = "path:"  # Starts the name of such an optional input.
_BETWEEN_PATHS = re.compile(rf"[=,;{os.pathsep}]|^-(?:[ILBF]|isystem)")
_MOST_FILES = 50_000  # A look at more would delay each run by seconds.
_THIS_RUN = uuid.uuid4().hex


def inputs_in(*settings: object) -> list[str]:
    """Return an optional input for each absolute path in these values, tables and commands."""
    paths: set[Path] = set()
    for text in _texts(settings):
        # A value may be one path with spaces in it, or a list of arguments.
        for word in (text, *_words(text)):
            paths.update(map(Path, _BETWEEN_PATHS.split(word)))
    return [f"{PREFIX}{path}" for path in sorted(paths) if path.is_absolute() and path.name]


def digest(name: str) -> str:
    """Return what changes with the files at such an input. Too many of them always do."""
    stamps = list(itertools.islice(_stamps(name.removeprefix(PREFIX), set()), _MOST_FILES + 1))
    return files.digest(stamps) if len(stamps) <= _MOST_FILES else _THIS_RUN


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _words(text: str) -> list[str]:
    """Return the words of a command, and those of a script that it has in quotes."""
    try:
        return [*shlex.split(text), *text.split()]
    except ValueError:  # A variable may have a lone quotation mark.
        return text.split()


def _stamps(path: str, seen: set[Path]) -> Iterator[tuple[str, int, int]]:
    """Yield each file's real name, size and time. Links are followed, as a compiler does."""
    try:
        real = Path(os.path.realpath(path))
        if real.is_file():
            status = real.stat()
            yield str(real), status.st_size, status.st_mtime_ns
        elif real.is_dir() and real not in seen:
            seen.add(real)
            for entry in sorted(real.iterdir()):
                yield from _stamps(str(entry), seen)
    except OSError:  # What cannot be read here, the build cannot read either.
        return
