"""Checks what the processes of a command really loaded, from the loader's own trace.

The test's Python is conda-forge's. It brings libraries that users' Pythons lack, and the machine
has more, so a wheel can work here by luck.
"""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from wheelyard._config import exclusions
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.policy import Policy

_EVENT = re.compile(
    r"\t(?: +trying file=(?P<tried>.*)"
    r"|file=(?P<mapped>.*) \[\d+\];  generating link map"
    r"|file=(?P<unmapped>.*) \[\d+\];  destroying link map"
    r"|opening file=(?P<opened>.+) \[\d+\];.*"
    r"|transferring control: (?P<program>.*))$",
    re.MULTILINE,
)
# Parts of Python and of glibc, which open them by themselves.
_RUNTIME_PARTS = re.compile(r"/lib-dynload/|/gconv/|/libnss_|/ossl-modules/")
_MINOR_VERSIONS = re.compile(r"(\.so\.\d+)[.\d]*$")


class Outsider(NamedTuple):
    """A library that came from outside the test's folder."""

    path: str
    how: str


@dataclass
class ProcessLoads:
    """The files that one process loaded, and those of them that it named to ``dlopen``."""

    loaded: list[Path] = field(default_factory=list)
    opened: list[Path] = field(default_factory=list)
    program: Path | None = None  # The last one, if the process has replaced its program.


def variables(traces: Path) -> dict[str, str]:
    """Return the variables that make each process write its trace into a folder."""
    return {"LD_DEBUG": "files,libs", "LD_DEBUG_OUTPUT": str(traces / "process")}


def check(title: str, found: Iterable[Outsider], policy: Policy, excluded: Sequence[str]) -> None:
    """Fail for each library that neither the policy nor ``repair.exclude`` allows."""

    def is_allowed(outsider: Outsider) -> bool:
        name = Path(outsider.path).name
        if policy.provides(_MINOR_VERSIONS.sub(r"\1", name)):
            return True
        return exclusions.excludes(excluded, outsider.path)

    if problems := {outsider.how for outsider in found if not is_allowed(outsider)}:
        raise WheelyardError(
            f"{title} worked only because of libraries that neither the wheel, its dependencies nor"
            f" {policy.tag} provides:{bullets(sorted(problems))}",
            "bundle them. List one that users must have, or that is optional, in repair.exclude.",
        )


def read(traces: Path, programs: Sequence[Path] = ()) -> list[ProcessLoads]:
    """Return what each traced process loaded. ``programs`` are the test's own."""
    return [_parse(trace.read_text("utf-8", "replace"), programs) for trace in traces.iterdir()]


def outsiders(
    processes: Iterable[ProcessLoads], folder: Path, own_files: Sequence[Path]
) -> Iterator[Outsider]:
    """Yield what the processes took from outside ``folder``."""
    own = set(own_files)
    for loads in processes:
        yield from _outsiders_of(loads, folder, own)


def _parse(trace: str, programs: Sequence[Path]) -> ProcessLoads:
    """Read one process's trace. A file counts once its ``dlopen`` returns or its program starts.

    A ``dlopen`` that fails maps some files first, and unmaps them again before any of them runs:

        trying file=/x/liba.so
        file=liba.so [0];  generating link map       /x/liba.so is pending
        file=/x/liba.so [0];  destroying link map    it does not count
        opening file=/x/libb.so [0]; ...             all that is still pending counts
    """
    loads = ProcessLoads()
    pending: list[Path] = []
    last_tried = ""
    for event in _EVENT.finditer(trace):
        if event["tried"]:
            last_tried = event["tried"]
        elif name := event["mapped"]:
            pending.append(Path(name if "/" in name else last_tried))
        elif event["unmapped"]:
            pending = [path for path in pending if path != Path(event["unmapped"])]
        else:
            loads.loaded += pending
            pending.clear()
            if event["opened"]:
                loads.opened.append(Path(event["opened"]))
            elif event["program"]:
                loads.program = _program_called(Path(event["program"]), loads.loaded, programs)
                loads.loaded.append(loads.program)
    return loads


def _program_called(word: Path, loaded: Sequence[Path], programs: Sequence[Path]) -> Path:
    """Return the file behind a command's first word, which is all that the trace has.

    A shell and lit pass a bare name on. That would make the test's program look like one of the
    system's, whose loads are not checked.
    """
    if word.is_absolute():
        return Path(os.path.normpath(word))
    names = {path.name for path in loaded}
    for program in programs:
        if program.name == word.name and (binary := elf.read(program)):
            # The system may have a program of that name too, such as `as`, with other libraries.
            needed = {Path(name).name for name in binary.needed}
            if needed - {Path(binary.interpreter).name} <= names:
                return program
    return word


def _outsiders_of(loads: ProcessLoads, folder: Path, own_files: set[Path]) -> Iterator[Outsider]:
    inside = {path for path in loads.loaded if path.is_relative_to(folder)}
    if not inside:
        return  # It is one of the system's programs, such as a compiler.
    own_binaries = list(filter(None, map(elf.read, set(map(Path.resolve, inside)) & own_files)))
    names_inside = {path.name for path in inside}
    sources = {path.name: str(path) for path in loads.loaded}

    @functools.cache
    def sonames_inside() -> set[str]:
        """A need is also met by a file of another name that was loaded first, by its soname."""
        existing = filter(Path.is_file, inside)  # A JIT deletes what it has loaded.
        return {binary.soname for binary in map(elf.read, existing) if binary}

    for binary in own_binaries:
        for name in binary.needed:
            file_name = Path(name).name
            if file_name in names_inside:
                continue
            need = f"{binary.path.name} needs {name}"
            if source := sources.get(file_name):
                yield Outsider(source, f"{need}, and got {source}")
            elif name not in sonames_inside():
                yield Outsider(name, f"{need}, which was already loaded from outside")
    for path in loads.opened:
        is_outside = path.is_absolute() and not path.is_relative_to(folder)
        if is_outside and not _RUNTIME_PARTS.search(str(path)):
            yield Outsider(str(path), f"{path} was opened at run time")
