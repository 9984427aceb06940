"""The programs that repair runs, all from the locked toolchain."""

import shutil
import uuid
from pathlib import Path

from wheelyard._core.runner import Runner
from wheelyard._toolchain.compiler import Compiler

NATIVE = "native"  # The scratch folder's copy of our C and assembly, which a container can see.


class Tools:
    """Runs the compiler, strip and patchelf in a scratch folder."""

    def __init__(self, runner: Runner, compiler: Compiler, scratch: Path) -> None:
        self.compiler = compiler
        self.scratch = scratch
        self._runner = runner
        self._env = compiler.env(scratch) | {"CCACHE_DISABLE": "1"}
        shutil.copytree(Path(__file__).with_name(NATIVE), scratch / NATIVE)

    def run(self, title: str, program: str, *arguments: str | Path) -> None:
        command = [self.compiler.bin / program, *arguments]
        self._runner.run(title, command, env=self._env, cwd=self.scratch)

    def patchelf(self, file: Path, *arguments: str | Path) -> None:
        self.run(f"editing {file.name}", "patchelf", *arguments, file)

    def strip(self, file: Path, debug: Path) -> None:
        """Strip a binary, after saving what a debugger needs as ``debug``."""
        debug.parent.mkdir(parents=True, exist_ok=True)
        saved = self.scratch / f"{uuid.uuid4().hex}.debug"  # Two binaries may share a build ID.
        self.run(f"saving the symbols of {file.name}", "objcopy", "--only-keep-debug", file, saved)
        saved.replace(debug)
        self.run(f"stripping {file.name}", "strip", "--strip-unneeded", file)
