"""Finds the programs in ``bin/`` that must stay there.

A program that needs a bundled library usually moves into ``site-packages``, behind a launcher. That
would break one that reads ``/proc/self/exe`` and then opens ``../share/tool/data``.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._repair.launchers import is_script
from wheelyard._systems.linux import loader
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.repair import own_path, spelling
from wheelyard._systems.linux.repair.mentions import is_llvms
from wheelyard._wheel.unpacked import UnpackedWheel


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
