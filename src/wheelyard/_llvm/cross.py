"""Makes another architecture's LLVM install usable by a build on this machine."""

import dataclasses
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._core.store import Inputs
from wheelyard._llvm.install import Install
from wheelyard._toolchain.toolchain import Emulator

NATIVE_TOOLS = "native/bin"  # Where a cross build keeps its generators, in its install.
GENERATORS = (
    "llvm-tblgen",
    "llvm-min-tblgen",
    "clang-tblgen",
    "mlir-tblgen",
    "mlir-pdll",
    "mlir-linalg-ods-yaml-gen",
    "mlir-src-sharder",
)


def usable_here(
    context: Context, llvm: Install, native: Path, native_key: str, emulator: Emulator
) -> Install:
    """Return a copy of the install, in which the programs that builds run do run.

    The generators are taken from the folder ``native``. ``llvm-config`` describes its own
    install, so it is emulated, as is a generator that ``native`` lacks.
    """
    inside = llvm.prefix.relative_to(llvm.folder)
    emulator.install()  # The wrapped programs need it.

    def make(folder: Path) -> None:
        files.link_tree(llvm.folder, folder)
        for name in ("llvm-config", *GENERATORS):
            program = folder / inside / "bin" / name
            if name != "llvm-config" and (native / name).exists():
                program.parent.mkdir(exist_ok=True)
                program.unlink(missing_ok=True)
                program.symlink_to(native / name)
            elif program.exists():
                emulator.wrap(program, folder)

    entry = context.store.get(
        "llvm-cross", inputs(llvm.key, native_key, emulator), make, rooted=True
    )
    return dataclasses.replace(llvm, folder=entry.path, prefix=entry.path / inside, key=entry.key)


def inputs(llvm: str, native: str, emulator: Emulator) -> Inputs:
    """Return what that copy is made from, given two cache keys."""
    # A copy from before recipe 2 may be of an install that lacked parts, under the same key.
    return {"recipe": 2, "llvm": llvm, "native": native, "emulator": emulator.key}
