"""Where a smoke test's commands run: a new folder, with none of the caller's variables."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._config.model import Settings
from wheelyard._smoke.installed import InstalledWheel
from wheelyard._toolchain.python import Venv
from wheelyard._util import console, environment
from wheelyard._util.context import Context
from wheelyard._util.platforms import Platform


@dataclass(frozen=True)
class Step:
    """One command, and what to suggest if it fails."""

    title: str
    command: Sequence[str]
    cwd: Path
    fix: str


@dataclass(frozen=True)
class Scenario:
    """A condition that the steps run under. The default is the plain one."""

    description: str = ""  # Continues a step's title.
    fix: str = ""  # Replaces the step's own, since the step has passed without the condition.
    env: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[Path] = ()  # Those in the cache that the condition needs.


PLAIN = Scenario()


class TestEnv:
    """Runs the steps with no further guard, which is all that macOS and Windows have."""

    def __init__(
        self,
        context: Context,
        platform: Platform,
        settings: Settings,
        folder: Path,
        installed: InstalledWheel,
        venv: Venv | None,
    ) -> None:
        self.context = context
        self.platform = platform
        self.settings = settings
        self.folder = folder
        self.installed = installed
        self.venv = venv
        programs = venv.bin if venv else folder / "tool" / "bin"
        self.env = {
            **environment.scrubbed(folder, [programs]),
            "PYTHONFAULTHANDLER": "1",
            "CUDA_VISIBLE_DEVICES": "",
            **settings.smoke.env,
        }

    def check(self, step: Step, scenario: Scenario = PLAIN) -> None:
        """Run a step, and fail if it does."""
        title = step.title
        if self.venv:
            title += f" on Python {self.venv.python.version}"
        if self.platform.is_foreign:
            title += " under QEMU"
        if scenario.description:
            title += f" {scenario.description}"
        name, *arguments = step.command
        if "/" in name:
            name = str(step.cwd / name)
        program = shutil.which(name, path=self.env["PATH"]) or name
        self.execute(
            Step(title, [program, *arguments], step.cwd, scenario.fix or step.fix), scenario
        )
        console.detail(f"passed: {title}")

    def execute(self, step: Step, scenario: Scenario) -> None:
        """Run a step under whatever guards this system has."""
        self.start(step, {**self.env, **scenario.env})

    def start(self, step: Step, env: Mapping[str, str]) -> None:
        timeout = self.settings.smoke.timeout
        self.context.runner.run(
            step.title, step.command, env=env, cwd=step.cwd, timeout=timeout, fix=step.fix
        )

    def warn_if_nothing_was_loaded(self) -> None:
        """Say so if the steps passed without any native code. Only Linux has a trace to tell."""

    def scenarios(self) -> Iterator[contextlib.AbstractContextManager[Scenario]]:
        """Yield each harder condition that the import and the commands must also pass."""
        return iter(())
