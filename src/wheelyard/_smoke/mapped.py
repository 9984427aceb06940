"""Checks what the processes of a command really loaded, from the loader's own trace.

The test's Python is conda-forge's. It brings libraries that users' Pythons lack, and the machine
has more, so a wheel can work here by luck.
"""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._binary import elf
from wheelyard._binary.policy import Policy
from wheelyard._util.errors import WheelyardError, bullets

_EVENT = re.compile(
    r"\t(?: +trying file=(?P<tried>.*)|file=(?P<mapped>.*) \[\d+\];  generating link map"
    r"|opening file=(?P<opened>.+) \[\d+\];.*|transferring control: (?P<program>.*))$",
    re.MULTILINE,
)
# Parts of Python and of glibc, which open them by themselves.
_OWN_PARTS = re.compile(r"/lib-dynload/|/gconv/|/libnss_|/ossl-modules/")


def tracing(folder: Path) -> dict[str, str]:
    """Return the variables that make each process write its trace into ``folder``."""
    return {"LD_DEBUG": "files,libs", "LD_DEBUG_OUTPUT": str(folder / "process")}


def check(
    title: str,
    traces: Path,
    test_env: Path,
    ours: Sequence[Path],
    policy: Policy,
    excused: Sequence[str],
) -> None:
    """Fail if a process loaded a library from outside ``test_env`` that the policy lacks."""
    known = set(ours)

    def is_allowed(name: str) -> bool:
        whole = re.sub(r"(\.so\.\d+)[.\d]*$", r"\1", name)
        return policy.provides(whole) or any(fnmatch.fnmatchcase(name, one) for one in excused)

    problems = {
        problem
        for trace in traces.iterdir()
        for name, problem in _outsiders(trace.read_text("utf-8", "replace"), test_env, known)
        if not is_allowed(name)
    }
    if problems:
        raise WheelyardError(
            f"{title} worked only because of libraries that neither the wheel, its dependencies nor"
            f" {policy.tag} provides:{bullets(sorted(problems))}",
            "bundle them. List one that users must have, or that is optional, in repair.exclude.",
        )


def _outsiders(trace: str, test_env: Path, ours: set[Path]) -> Iterator[tuple[str, str]]:
    loaded, opened, tried = [], [], ""
    for event in _EVENT.finditer(trace):
        tried = event["tried"] or tried
        if name := event["mapped"]:
            loaded.append(Path(name if "/" in name else tried))
        loaded += [Path(event["program"])] if event["program"] else []
        opened += [Path(event["opened"])] if event["opened"] else []
    inside = {path.resolve() for path in loaded if path.is_relative_to(test_env)}
    if not inside:
        return  # It is one of the system's programs, such as a compiler.
    binaries = list(filter(None, map(elf.read, inside & ours)))
    names = {path.name for path in loaded if path.is_relative_to(test_env)}
    names |= {binary.soname for binary in binaries}
    sources = {path.name: path for path in loaded}
    for binary in binaries:
        for name in (name for name in binary.needed if Path(name).name not in names):
            yield name, f"{binary.path.name} needs {name}, and got {sources.get(name, name)}"
    for path in opened:
        if path.is_absolute() and not (
            path.is_relative_to(test_env) or _OWN_PARTS.search(str(path))
        ):
            yield path.name, f"{path} was opened at run time"
