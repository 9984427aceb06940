"""Puts the wheel's own files in order, before their needs are looked at."""

import collections
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from wheelyard._binary import elf, formats, loader
from wheelyard._binary.elf import Elf
from wheelyard._llvm.install import Install
from wheelyard._repair.mentions import Mentions
from wheelyard._util import console, files
from wheelyard._wheel.unpacked import UnpackedWheel

_CPP_HEADERS = (".hpp", ".hh", ".hxx", ".cuh")
_CPP = re.compile(rb"^\s*(namespace\s+[\w:]+\s*\{|template\s*<)", re.MULTILINE)
_EXPORTS = re.compile(r".*([Cc]onfig|[Tt]argets|Exports)\.cmake")
_LAUNCHER = """\
#!python
import os
import sys
import sysconfig

program = os.path.join(sysconfig.get_path("platlib"), {member!r})
os.execv(program, [program, *sys.argv[1:]])
"""


def sign_of_sdk(members: Iterable[Path]) -> Path | None:
    """Return a file which suggests that others compile and link against this wheel."""
    for path in members:
        if path.suffix in (".a", *_CPP_HEADERS) or _EXPORTS.fullmatch(path.name):
            return path
        if path.suffix == ".h" and _CPP.search(path.read_bytes()):
            return path
    return None


def move_scripts(tree: UnpackedWheel) -> None:
    """No relative path leads from ``bin/`` to the libraries, so a launcher stays there."""
    for script in sorted(tree.data.glob("scripts/*")):
        if script.is_file() and (binary := formats.read(script)) and binary.needed:
            moved = tree.folder / f"{tree.name}.scripts" / script.name
            moved.parent.mkdir(exist_ok=True)
            script.rename(moved)
            script.write_text(_LAUNCHER.format(member=tree.member(moved)), "utf-8")
            script.chmod(0o755)


def restore_run_bits(binaries: Sequence[formats.Binary]) -> None:
    """Some backends drop them."""
    for binary in binaries:
        if binary.is_program:
            binary.path.chmod(0o755)


def drop_duplicates(
    tree: UnpackedWheel, binaries: Sequence[Elf], mentions: Mentions
) -> dict[Elf, Elf]:
    """Remove the copies that symbolic links turned into. Map each to the one that stays."""
    sizes = collections.Counter(binary.path.stat().st_size for binary in binaries)
    groups = collections.defaultdict(list)
    for binary in binaries:
        if binary.soname and sizes[binary.path.stat().st_size] > 1 and not binary.is_module:
            groups[files.sha256(binary.path)].append(binary)
    dropped = {}
    for group in (group for group in groups.values() if len(group) > 1):
        # Code that puts a name together most likely ends it with ".so".
        first = min(
            group,
            key=lambda one: (
                not mentions.names_exactly(one),
                not (mentions.may_name(one) and one.path.suffix == ".so"),
                one.path.name != one.soname,
            ),
        )
        for copy in group:
            if copy is not first and not mentions.names_exactly(copy):
                console.detail(f"dropped {tree.member(copy.path)}, a copy of {first.path.name}")
                dropped[copy] = first
    return dropped


def copies_of_llvm(binaries: Sequence[Elf], llvm: Install, mentions: Mentions) -> dict[Elf, Elf]:
    """Map each copy of libLLVM or libMLIR in the wheel to its original, which can be relinked."""
    copies = {}
    for binary in binaries:
        found = loader.WHOLE_LLVM.fullmatch(binary.soname)
        original = llvm.prefix / "lib" / "".join(found.groups()) if found else None
        if original and original.is_file() and not mentions.names_exactly(binary):
            theirs = elf.require(original.resolve())
            if theirs.definitions.keys() == binary.definitions.keys():
                copies[binary] = theirs
    return copies
