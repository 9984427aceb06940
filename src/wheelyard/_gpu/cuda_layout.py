"""Lays conda-forge's CUDA packages out as NVIDIA's installer does, keeping conda's paths too."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._systems import platforms
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.toolchain import stubs
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.compiler import Compiler

RECIPE = 1  # Part of the toolkit's cache key. Raise it when the layout changes.
_DRIVER_STUB = "lib/stubs/libcuda.so"


def add_nvidia_paths(root: Path, platform: Platform) -> None:
    """Add ``include`` and ``lib64``, which builds expect below ``/usr/local/cuda``."""
    target = Path("targets", platform.cuda)
    (root / "include").symlink_to(target / "include")
    (root / "lib64").symlink_to(target / "lib")
    # conda's nvcc names the target's folder as its root, so CMake looks there as well.
    (root / target / "lib64").symlink_to("lib")
    for program in sorted((root / "bin").iterdir()):
        link = root / target / "bin" / program.name
        if not link.is_symlink():
            link.symlink_to(Path("../../../bin", program.name))


def windows_include(root: Path, compiler_env: Mapping[str, str]) -> str:
    """Return ``INCLUDE``. conda keeps some headers apart, and only its activation says where."""
    headers = root / "include" / "targets" / "x64"
    folders = [compiler_env.get("INCLUDE", "").rstrip(";"), str(headers), str(headers / "cccl")]
    return ";".join(filter(None, folders))


def retarget(context: Context, root: Path, wheels: Path, compiler: Compiler) -> None:
    """Keep this machine's nvcc and headers, and take the target's libraries from ``wheels``."""
    native = root / "targets" / platforms.host().cuda
    driver = elf.require(native / _DRIVER_STUB)
    exports = [symbol for symbol in driver.symbols if symbol.defined]
    soname = driver.soname
    target = native.rename(native.with_name(compiler.platform.cuda))
    files.remove_tree(target / "lib")
    for link in root.glob("lib/**/*"):  # Some led to the libraries that have just gone.
        if link.is_symlink() and not link.exists():
            link.unlink()
    (target / "lib/stubs").mkdir(parents=True)
    for library in wheels.glob("nvidia/*/lib/*"):
        shutil.copyfile(library, target / "lib" / library.name)
        # Wheels hold no symbolic links, so they lack the name that `-lcudart` finds.
        if versioned := re.fullmatch(r"(lib\w+\.so)\.\d+", library.name):
            (target / "lib" / versioned[1]).symlink_to(library.name)
    # No wheel has the driver's stub, so one is compiled with the same exports.
    with context.scratch() as scratch:
        command = ["gcc", *stubs.write(scratch, soname, exports), "-o", str(target / _DRIVER_STUB)]
        env = compiler.env(scratch)
        context.runner.run("making the driver's stub", command, env=env, cwd=scratch)
