"""Where a smoke test's commands run: an empty folder, with none of the caller's variables."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._toolchain.python import Venv
from wheelyard._util import console, environment
from wheelyard._util.context import Context
from wheelyard._util.platforms import Platform


@dataclass(frozen=True)
class InstalledWheel:
    """What is tried: its files once they are in place, and the archive of their debug data."""

    files: Sequence[Path]
    debug: Path
    holds_llvm: bool = False


class TestEnv:
    """The plain room, which is all that macOS and Windows have. Linux adds its guards."""

    def __init__(
        self,
        context: Context,
        platform: Platform,
        settings: Settings,
        folder: Path,
        installed_wheel: InstalledWheel,
        venv: Venv | None,
    ) -> None:
        self.context, self.platform, self.settings = context, platform, settings
        self.folder, self.installed_wheel, self.venv = folder, installed_wheel, venv
        self.work = folder / "work"
        self.work.mkdir()
        self.env = environment.scrubbed(folder, [venv.bin if venv else folder / "tool" / "bin"])
        self.env |= {"PYTHONFAULTHANDLER": "1", "CUDA_VISIBLE_DEVICES": "", **settings.smoke.env}
        self.where = f" on Python {venv.python.version}" if venv else ""
        self.condition = ""

    def step(self, title: str, command: Sequence[str], fix: str) -> None:
        """Run a command, and fail if it does."""
        title = f"{title}{self.where}{self.condition}"
        name = str(self.work / command[0]) if "/" in command[0] else command[0]
        program = shutil.which(name, path=self.env["PATH"]) or name
        self.execute(title, [program, *command[1:]], fix)
        console.detail(f"passed: {title}")

    def execute(self, title: str, command: Sequence[str], fix: str) -> None:
        self.start(title, command, self.env, fix)

    def start(self, title: str, command: Sequence[str], env: Mapping[str, str], fix: str) -> str:
        limit = self.settings.smoke.timeout
        return self.context.runner.run(
            title, command, env=env, cwd=self.work, timeout=limit, fix=fix
        )

    def scenarios(self) -> Iterator[contextlib.AbstractContextManager[None]]:
        """Yield each harder condition that the import and the commands must also pass."""
        return iter(())
