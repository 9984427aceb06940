"""Makes a stub for a library that users may lack. It opens the real one at the first call.

Import then works on a machine with no GPU driver, even for a binary linked with ``-z now``.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from wheelyard._core.errors import WheelyardError
from wheelyard._gpu.libraries import LAZY_INTERFACES
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.binary.elf import Elf, Symbol
from wheelyard._systems.linux.repair.tools import NATIVE, RepairTools
from wheelyard._systems.linux.toolchain import stubs


def build(
    tools: RepairTools, name: str, real: Elf | None, users: Sequence[Elf], output: Path
) -> None:
    """Build ``output``, with each function that ``users`` take from the library ``name``."""
    pattern, status = LAZY_INTERFACES.get(name.partition(".")[0], ("", None))
    if not (real or pattern):
        raise WheelyardError(
            f"{name} is to be lazy, but it was not found, so its functions are not known.",
            "keep it on the search path of the binaries that link it, or on LD_LIBRARY_PATH.",
        )

    def is_taken(symbol: Symbol) -> bool:
        theirs = symbol.name in real.exports if real else re.fullmatch(pattern, symbol.name)
        return symbol.library == name or bool(theirs and not symbol.defined and not symbol.library)

    taken = {symbol.name: symbol for user in users for symbol in filter(is_taken, user.symbols)}
    offered = real.symbols if real else []
    variables = {symbol.name for symbol in offered if symbol.kind in elf.DATA}
    if data := sorted(variables.intersection(taken)):
        raise WheelyardError(
            f"{name} cannot be lazy, since the wheel uses its variable {data[0]}.",
            "reach that variable through dlsym, or take the library out of repair.lazy.",
        )
    names = sorted(taken)
    (tools.scratch / "entries.S").write_text(_entries(names, tools.compiler.platform.arch))
    versions = {function: taken[function].version for function in names}
    tools.compile(
        f"making {name} lazy",
        *("gcc", "-shared", "-fPIC", "-O2", f"-I{NATIVE}", f'-DLIBRARY="{name}"'),
        *([f"-DSTATUS={status}"] if status else []),
        *stubs.version_script(tools.scratch / "entries.map", versions),
        *("entries.S", f"{NATIVE}/lazy.c", "-ldl", "-lpthread", f"-Wl,-soname,{output.name}"),
        *("-o", output),
    )


def _entries(functions: Sequence[str], arch: str) -> str:
    """Return the assembly of the stub's functions, and of their tables.

    Function N jumps through slot N. At first that leads to ``lazy_first_N``, which has lazy.c look
    name N up in the real library and store its address in the slot.
    """
    numbers = range(len(functions))
    lines = [f'#include "lazy-{arch}.S"']
    lines += [f"lazy_entry {name}, {number}" for number, name in enumerate(functions)]
    lines += [".data", ".balign 8"]
    lines += [".globl lazy_slots, lazy_names", ".hidden lazy_slots, lazy_names"]
    lines += ["lazy_slots:", *(f".quad lazy_first_{number}" for number in numbers)]
    lines += ["lazy_names:", *(f".quad .Lname{number}" for number in numbers)]
    lines += [f'.Lname{number}: .asciz "{name}"' for number, name in enumerate(functions)]
    return "\n".join([*lines, stubs.NO_EXECUTABLE_STACK, ""])
