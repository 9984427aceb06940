"""The programs that repair runs, all from the locked toolchain."""

from pathlib import Path

from wheelyard._core.yard import Yard
from wheelyard._toolchain.compiler import Compiler


class Tools:
    """Runs the linker, strip and patchelf in a scratch folder."""

    def __init__(self, yard: Yard, compiler: Compiler, scratch: Path) -> None:
        self.compiler = compiler
        self.scratch = scratch
        self._runner = yard.runner
        self._env = compiler.env(scratch) | {"CCACHE_DISABLE": "1"}

    def run(self, title: str, program: str, *arguments: str | Path) -> None:
        command = [self.compiler.bin / program, *arguments]
        self._runner.run(title, command, env=self._env, cwd=self.scratch)

    def patchelf(self, file: Path, *arguments: str | Path) -> None:
        self.run(f"editing {file.name}", "patchelf", *arguments, file)
