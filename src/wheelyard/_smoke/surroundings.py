"""Works out, from the installed binaries, what loading each of them would bring in."""

import functools
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._binary.malformed import MalformedBinaryError
from wheelyard._facts.closure import Closure, Link, Need, Resolver
from wheelyard._facts.code import Code
from wheelyard._smoke.test_env import TestEnv


class Surroundings(Resolver):
    """The wheel's binaries that are for this platform, and those of the packages beside it.

    A library that no search path reaches still counts if it would be in the process already:
    a dependency's, one that the wheel's Python code loads, or one that a plugin's host has loaded.

    For example, mycc/_ops.so needs libtorch.so, and has no search path to it. torch/lib/libtorch.so
    is installed, and mycc's Python code names `torch`. So the need is met, with ``was_loaded``, and
    ``to_load_first`` gives that file. Without the mention of `torch`, the need stays open.
    """

    def __init__(self, test_env: TestEnv, site: Path) -> None:
        self._test_env = test_env
        self._site = site
        self.own = list(filter(test_env.is_native, test_env.installed.binaries))
        super().__init__({binary: binary.path.as_posix() for binary in self.own})
        self.code = Code({self.member(file): file for file in test_env.installed.files})
        self._others: dict[Path, Binary | None] = {}

    def at(self, path: str, user: Binary) -> Binary | None:
        return super().at(path, user) or self._read_other(Path(path))

    def settle(self, need: Need, found: Link | None, closure: Closure) -> Link | None:
        if found or self._test_env.system_provides(need):
            return found
        library = self._loaded_earlier(need, closure.start)
        return Link(need.binary, need.name, library, was_loaded=True) if library else None

    def to_load_first(self, closure: Closure) -> list[Path]:
        """Return the libraries that no search path reaches, each after those that it needs."""
        reached = {closure.start}
        first = []
        for link in closure.links:
            if link.was_loaded and link.library not in reached:
                first.append(link.library.path)
            reached.add(link.library)
        return first[::-1]

    def member(self, path: Path) -> str:
        """Name an installed file by its path from ``site-packages``, as the wheel does."""
        return Path(os.path.relpath(path, self._site)).as_posix()

    def binary_at(self, path: Path) -> Binary | None:
        """Return the binary of the wheel, or of a package beside it, that is at a path."""
        own = (binary for binary in self.own if binary.path == path)
        return next(own, None) or self._read_other(path)

    def holds(self, need: Need) -> bool:
        """Say whether the wheel has a library anywhere."""
        return any(_answers_to(library, need) for library in self.own)

    def hosts(self) -> Iterator[Binary]:
        """Yield every binary of the environment, the wheel's own first."""
        yield from self.own
        yield from filter(None, map(self._read_other, self._other_files))

    @functools.cached_property
    def linked(self) -> set[Binary]:
        """The libraries that another of the wheel's binaries brings in."""
        return {library for closure in self._plain_closures for library in closure.loaded[1:]}

    @functools.cached_property
    def of_programs(self) -> set[Binary]:
        """The libraries that one of the wheel's programs brings in."""
        closures = [closure for closure in self._plain_closures if closure.start.is_program]
        return {library for closure in closures for library in closure.loaded}

    @functools.cached_property
    def _plain_closures(self) -> list[Closure]:
        """What each of the wheel's binaries finds in the wheel by its own search path."""
        plain = Resolver({binary: self.paths[binary] for binary in self.own})
        return list(map(plain.load, self.own))

    def _loaded_earlier(self, need: Need, start: Binary) -> Binary | None:
        for library in self.own:
            if _answers_to(library, need):
                is_in_a_host = library in self.linked or library.is_module or library.is_program
                if is_in_a_host and not start.is_module:
                    return library
                return library if self._test_env.may_preload(self.code, need.file) else None
        # A library's file may have a longer or a shorter version in its name than its soname.
        stem = need.file.partition(".")[0].lower()
        alike = [file for file in self._other_files if file.name.lower().startswith(stem)]
        if start.is_module:  # Only the wheel's own code can have imported that package by then.
            alike = [file for file in alike if self.code.names(self._package_of(file))]
        libraries = filter(None, map(self._read_other, alike))
        return next((library for library in libraries if _answers_to(library, need)), None)

    def _package_of(self, file: Path) -> str:
        """Return ``numpy`` for a file below ``numpy/`` or ``numpy.libs/``."""
        return file.relative_to(self._site).parts[0].partition(".")[0]

    @functools.cached_property
    def _other_files(self) -> list[Path]:
        own = set(self._test_env.installed.files)
        everything = itertools.filterfalse(own.__contains__, self._site.rglob("*"))
        return sorted(file for file in everything if file.suffix not in (".py", ".pyc"))

    def _read_other(self, file: Path) -> Binary | None:
        """Read a binary of another package. One that is damaged is not this wheel's fault."""
        if file not in self._others:
            is_installed = file.is_relative_to(self._test_env.folder) and file.is_file()
            try:
                binary = formats.read(file) if is_installed else None
            except MalformedBinaryError:
                binary = None
            self._others[file] = binary if binary and self._test_env.is_native(binary) else None
            if binary:
                self.paths[binary] = file.as_posix()
        return self._others[file]


def _answers_to(library: Binary, need: Need) -> bool:
    return need.name == library.soname or need.file.lower() == library.path.name.lower()
