"""The programs that repair runs, all from the locked toolchain."""

import shutil
from pathlib import Path

from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._util import files
from wheelyard._util.runner import Runner

NATIVE = "native"  # The scratch folder's copy of our C and assembly, which a container can see.


class Tools:
    """Runs the compiler, strip and patchelf in a scratch folder."""

    def __init__(
        self, runner: Runner, compiler: LockedCompiler, scratch: Path, timeout: int
    ) -> None:
        self.compiler, self._timeout = compiler, timeout
        self.scratch = scratch
        self._runner = runner
        self._env = compiler.env(scratch) | {"CCACHE_DISABLE": "1"}
        shutil.copytree(Path(__file__).with_name(NATIVE), scratch / NATIVE)

    def run(self, title: str, program: str, *arguments: str | Path) -> None:
        command = [self.compiler.bin / program, *arguments]
        self._runner.run(title, command, env=self._env, cwd=self.scratch, timeout=self._timeout)

    def patchelf(self, file: Path, *arguments: str | Path) -> None:
        self.run(f"editing {file.name}", "patchelf", *arguments, file)

    def strip(self, source: Path, stripped: Path) -> None:
        self.run(f"stripping {stripped.name}", "strip", "--strip-unneeded", source, "-o", stripped)

    def save_debug_data(self, source: Path, debug: Path) -> None:
        """Write what a debugger needs of a binary."""
        with files.replacing(debug) as partial:  # Two binaries may share a build ID.
            self.run(f"saving {debug.name}", "objcopy", "--only-keep-debug", source, partial)
