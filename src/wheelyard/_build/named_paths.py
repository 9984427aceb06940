"""The files and folders of this machine that a config names, as in ``CFLAGS = "-I/opt/dep"``.

No cache key covers what they hold. So each is an optional input of the build, and the build runs
again once a file there is written, added or removed. The files are stamped before the build, so
that a change while it runs counts too.
"""

import contextlib
import itertools
import os
import re
import shlex
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.tables.build import Build
from wheelyard._core import files
from wheelyard._gpu import vendors
from wheelyard._gpu.toolkit import SidecarRecipe

PREFIX = "path:"  # Starts the name of such an optional input.
_BETWEEN_PATHS = re.compile(rf"""[=,;"'<>|&(){os.pathsep}]""")
_OPTION = re.compile(r"^(@|-[ILBF]|-[a-z]+)")  # What a path may follow with no space.
_PLAIN_NAME = re.compile(r"[^*?[{$]+")  # A pattern or a placeholder stands for its whole folder.
_MOST_FILES = 50_000  # A look at more would delay each run by seconds.
_THIS_RUN = uuid.uuid4().hex


def of_wheel(build: Build) -> list[str]:
    return inputs_in(build.cmake, build.env, build.config_settings, build.before, build.command)


def of_sidecar(recipe: SidecarRecipe) -> list[str]:
    return inputs_in(recipe.cmake, recipe.env, recipe.command)


def are_here(target: Target) -> bool:
    """Say whether a target's builds name a path that this machine has."""
    names = [
        name for each in target.pythons() for name in of_wheel(target.settings_for(each).build)
    ]
    if recipe := vendors.sidecar_of(target.settings):
        names += of_sidecar(recipe)
    return any(os.path.lexists(name.removeprefix(PREFIX)) for name in names)


def inputs_in(*settings: object) -> list[str]:
    """Return an optional input for each absolute path in these values, tables and commands.

    `-DFLAGS="-O2 -I/opt/a" @/opt/b/*.rsp` names `/opt/a` and `/opt/b`.
    """
    paths: set[Path] = set()
    for text in _texts(settings):
        for word in _words(text):
            for piece in _BETWEEN_PATHS.split(word):
                parts = Path(_OPTION.sub("", piece)).parts
                paths.add(Path(*itertools.takewhile(_PLAIN_NAME.fullmatch, parts)))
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
    """Return each way to read a text: one path with spaces in it, a command, or a list of flags."""
    words = [text, *text.split()]
    with contextlib.suppress(ValueError):  # A variable may have a lone quotation mark.
        words += shlex.split(text)
    return words


def _stamps(path: str, seen: set[Path]) -> Iterator[object]:
    """Yield each file's real name, size and time. Links are followed, as a compiler does."""
    try:
        real = Path(os.path.realpath(path))
        if real.is_file():
            status = real.stat()
            yield path, str(real), status.st_size, status.st_mtime_ns
        elif real.is_dir():
            yield path, str(real)  # A link may move to a folder that is stamped anyway.
            if real not in seen:
                seen.add(real)
                for entry in sorted(real.iterdir()):
                    yield from _stamps(str(entry), seen)
    except OSError:  # What cannot be read here, the build cannot read either.
        return
