"""Keeps the static constructors that only a dropped backend had the linker take.

A linker takes a member of an archive only if something refers to it. Say AMDGPU's passes are alone
in referring to LoopUnrollPass.cpp.o, of LLVMScalarOpts. Without AMDGPU that member is left out, and
so is the constructor that registers ``-unroll-threshold``. LLVM ends the process if it is given an
option that it does not know.

So the linker is asked which members it takes, with the backends and without. Those of the
difference that have a constructor join the link. Their other code is still dropped.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from wheelyard._binary import static_archive
from wheelyard._link.dialect import Dialect

# An archive's file name and a member's. The first is empty where a linker prints only the second.
_Traced = tuple[str, str]

_ARCHIVE = r"([^\s/\\()]+\.(?:a|lib))"
_IN_A_TRACE = (
    re.compile(rf"(?<![^\s/\\]){_ARCHIVE}(?:\[\d+\])?\(([^()\n]+)\)"),  # libLLVMCore.a(Type.cpp.o)
    re.compile(rf"^\((?:.*/)?{_ARCHIVE}\)(.+)$", re.MULTILINE),  # GNU ld: (libLLVMCore.a)Type.cpp.o
    re.compile(r"^()([^(\n].*\.o)$", re.MULTILINE),  # GNU ld, for a member of a thin archive
)
# Where ELF, Mach-O, COFF and bitcode list their constructors.
_LISTS = (b".init_array", b".ctors", b"__mod_init_func", b".CRT$XC", b"llvm.global_ctors")


@dataclass(frozen=True)
class LostMember:
    """An object file, and the name of the archive that it is from."""

    archive: str
    name: str
    contents: bytes


def left_out(
    with_backends: str, without: str, archives: Sequence[Path], dialect: Dialect
) -> Iterator[LostMember]:
    """Yield each member of ``archives`` that has to join the link.

    The first two arguments are what the linker printed for each link.
    """
    lost = _members_in(with_backends) - _members_in(without)
    for archive in archives:
        names = {member for owner, member in lost if owner in (archive.name, "")}
        for name, contents in _members_of(archive, names.__contains__, dialect) if names else ():
            if any(section in contents for section in _LISTS):
                yield LostMember(archive.name, name, contents)


def _members_in(trace: str) -> set[_Traced]:
    found = (pair for pattern in _IN_A_TRACE for pair in pattern.findall(trace))
    return {(archive, _file_name(member)) for archive, member in found}


def _members_of(
    archive: Path, is_wanted: Callable[[str], bool], dialect: Dialect
) -> Iterator[tuple[str, bytes]]:
    for file in dialect.files_behind(archive):  # A thin archive's members are files of their own.
        if is_wanted(file.name):
            yield file.name, file.read_bytes()
    if archive.stat().st_size:
        with static_archive.opened(archive) as data:
            for path, start, size in static_archive.named_members(data):
                if is_wanted(name := _file_name(path)):
                    yield name, data[start : start + size]


def _file_name(member: str) -> str:
    """MSVC's archives and thin ones hold paths. This kind of path takes either separator."""
    return PureWindowsPath(member).name
