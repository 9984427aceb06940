"""Moves a program out of ``bin/``, from where no fixed path leads to ``site-packages``."""

from collections.abc import Collection, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import own_path, spelling
from wheelyard._systems.linux.repair.mentions import is_llvms
from wheelyard._wheel.unpacked import UnpackedWheel

_LAUNCHER = """\
#!python
import os
import signal
import sys
import sysconfig

# Python ignores these signals, and the program would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)

# The wheel may have been installed with --user, --prefix or --target.
above = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
beside = sysconfig.get_path("platlib", "posix_prefix", {{"platbase": above}})
for folder in (beside, above, *sys.path):
    program = os.path.join(folder, {member!r})
    if os.path.exists(program):
        os.execv(program, sys.argv)
sys.exit({member!r} + " is not on this Python's path")
"""


def is_script(tree: UnpackedWheel, file: Path) -> bool:
    return file.parent == tree.data / "scripts"


def looks_beside_itself(
    tree: UnpackedWheel, program: Elf, libraries: Sequence[Elf], moving: Collection[Path]
) -> bool:
    """Say whether a program may find a file from its place in ``bin/``, and so cannot move.

    ``moving`` are the programs that would move along with it, and so still be beside it.
    """
    # A library may look from the program's path too. LLVM's only does that for its caller.
    llvms = [
        library
        for library in libraries
        if is_llvms(library.path.name) or formats.holds_llvm(library)
    ]
    code = [program, *(library for library in libraries if library not in llvms)]
    opens_nearby = "dlopen" in program.imports and any(map(loader.is_relative, program.search_path))
    seekers = [binary for binary in code if own_path.is_known(binary)]
    if not (seekers or opens_nearby):
        return False
    nearby = [file for file in tree.files() if not tree.is_in_site(file) and file not in moving]
    data = [file for file in nearby if not is_script(tree, file)]
    # Every tool of LLVM's knows its path, so for those a file's name has to be seen as well.
    uses_llvm = bool(llvms) or formats.holds_llvm(program)
    if data and not uses_llvm:
        return True
    names = {"site-packages", *(file.name for file in nearby)}
    if not uses_llvm:  # MLIR has the word for other reasons.
        names |= {"python", "python3"}
    for file in data:
        _scheme, *folders = file.parent.relative_to(tree.data).parts
        names.update(set(folders) - {"bin", "lib"})
    return any(
        not names.isdisjoint(spelling.path_steps(binary)) or spelling.builds(binary, b"/../")
        for binary in {program, *seekers}
    )


def destination(tree: UnpackedWheel, script: Path) -> Path:
    """Return where in ``site-packages`` a program goes."""
    return tree.folder / f"{tree.name}.scripts" / script.name


def write(tree: UnpackedWheel, script: Path) -> None:
    """Put a launcher where a program was."""
    member = tree.member(destination(tree, script))
    script.write_text(_LAUNCHER.format(member=member), "utf-8", newline="\n")
    script.chmod(0o755)
