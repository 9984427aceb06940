"""Where a smoke test's commands run: a new folder, with none of the caller's variables."""

import abc
import contextlib
import dataclasses
import enum
import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wheelyard._binary import tags
from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._core import console, environment
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._facts.closure import Need
from wheelyard._facts.code import Code
from wheelyard._gpu import libraries, vendors
from wheelyard._smoke import build_machine, startup
from wheelyard._smoke.installed import InstalledWheel
from wheelyard._systems.platforms import Platform
from wheelyard._toolchain.python import Venv


@dataclass(frozen=True)
class SmokeStep:
    """One command, and what to suggest if it fails."""

    title: str
    command: Sequence[str]
    cwd: Path
    fix: str
    timeout: float | None = None  # In place of smoke.timeout.
    must_report: bool = False  # Its last act is to write the report, which an early exit skips.


@dataclass(frozen=True)
class Scenario:
    """A condition that the steps run under. The default is the plain one."""

    description: str = ""  # Continues a step's title.
    fix: str = ""  # Replaces the step's own, since the step has passed without the condition.
    env: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[Path] = ()  # Those in the cache that the condition needs.


PLAIN = Scenario()


class Guard(enum.Enum):
    """A guard that not every system allows. Each value says what goes untested without it."""

    HIDING = "native code is not kept from the build machine's files"
    LOADER_TRACE = "the libraries that were loaded are not checked"
    OLDEST_SYSTEM = "nothing runs on the oldest supported system"
    SECOND_LLVM = "nothing runs beside a second LLVM"
    BACKTRACE = "a crash gets no native backtrace"


class TestEnv(abc.ABC):
    """Runs the steps. Each system's class adds what its loader does, and any guards of its own."""

    has_executable_bit = True
    emulator_name = "an emulator"

    def __init__(
        self,
        context: Context,
        platform: Platform,
        settings: Settings,
        folder: Path,
        installed: InstalledWheel,
        venv: Venv | None,
        *,
        with_device: bool = False,
    ) -> None:
        self.context = context
        self.platform = platform
        self.settings = settings
        self.folder = folder
        self.installed = installed
        self.venv = venv
        self.with_device = with_device  # Otherwise the GPU is hidden, since most users have none.
        self.has_used_gpu = False  # By the steps so far.
        self.hidden = build_machine.folders(context, settings)
        self.loaded_files: set[Path] = set()  # By the steps so far, where the system has a trace.
        self.imported_files: set[Path] = set()  # The extension modules of the steps so far.
        self._report = folder / "report"
        self._imports = folder / "imported"
        self._imports.mkdir()
        self._gpu_notes = folder / "seen-gpu"  # By ``watch_driver.py``.
        self._gpu_notes.mkdir()
        programs = venv.bin if venv else folder / "tool" / "bin"
        self.env = {
            **environment.scrubbed(folder, [programs]),
            "PYTHONFAULTHANDLER": "1",
            **(environment.inherited(*vendors.CHOOSING_ENV) if with_device else vendors.HIDING_ENV),
            "WHEELYARD_IMPORTED": str(self._imports),
            "WHEELYARD_REPORT": str(self._report),
            **settings.smoke.env,
        }
        if with_device:
            request = {"folder": str(self._gpu_notes), "counters": libraries.DEVICE_COUNTERS}
            self.env["WHEELYARD_DRIVER"] = json.dumps(request)

    @classmethod
    def inputs(cls, settings: Settings) -> dict[str, object]:
        """Return the system's own settings that the outcome depends on."""
        return {}

    @classmethod
    def can_install(cls, platform: Platform, tag: str) -> bool:
        """Say whether the locked Pythons of a platform take wheels with this platform tag."""
        return tags.is_for(platform, tag)

    @classmethod
    def has_sandbox(cls, context: Context) -> bool:
        """Say whether the steps would run in a sandbox on this machine."""
        return False

    def lacking_guards(self) -> Sequence[Guard]:
        """Return the guards that the steps run without, on this machine."""
        return ()

    def say_what_lacks(self) -> None:
        if lacking := self.lacking_guards():
            listed = "; ".join(guard.value for guard in lacking)
            console.detail(f"note: the smoke test lacks guards on {self.platform.name}: {listed}")

    def check(self, step: SmokeStep, scenario: Scenario = PLAIN) -> None:
        """Run a step, and fail if it does."""
        title = step.title
        if self.venv:
            title += f" on Python {self.venv.python.version}"
        if self.platform.is_emulated:
            title += f" under {self.emulator_name}"
        if scenario.description:
            title += f" {scenario.description}"
        name, *arguments = step.command
        if "/" in name:
            name = str(step.cwd / name)
        program = shutil.which(name, path=self.env["PATH"]) or name
        step = dataclasses.replace(
            step, title=title, command=[program, *arguments], fix=scenario.fix or step.fix
        )
        for note in [*self._imports.iterdir(), *self._gpu_notes.iterdir(), self._report]:
            note.unlink(missing_ok=True)
        try:
            self.execute(step, scenario)
        finally:
            self.imported_files |= self.last_imported()
        console.detail(f"passed: {title}")

    def execute(self, step: SmokeStep, scenario: Scenario) -> None:
        """Run a step. With no help from the system, ``hooks.py`` hides the build machine."""
        view = {
            "hidden": list(map(str, self.hidden)),
            "visible": [str(path.resolve()) for path in (self.folder, *self.visible(scenario))],
        }
        guarding = {**scenario.env, "WHEELYARD_VIEW": json.dumps(view)}
        with self.keeping(guarding):
            self.start(step, {**self.env, **guarding})

    def trace_variables(self) -> dict[str, str]:
        """Return the variables that have the system's loader write its trace."""
        return {}

    def keeping(self, more: Mapping[str, str]) -> contextlib.AbstractContextManager[None]:
        """Keep the guards' variables, and ``more``, in the tests of a runner that drops them."""
        if not self.venv:
            return contextlib.nullcontext()
        hiding = {} if self.with_device else vendors.HIDING_ENV
        own = {
            name: value
            for name, value in self.env.items()
            if name.startswith("WHEELYARD_") or name in hiding
        }
        return startup.keeping(self.venv, {**own, **self.trace_variables(), **more})

    def note_use_of_gpu(self, other_programs: Iterable[Collection[str]]) -> None:
        """Take in the names of the files that each process of the last step loaded, but Python.

        The test's Python says by itself whether it started the driver. Another program cannot, so
        there it counts that the driver was loaded.
        """
        self.has_used_gpu |= any(self._gpu_notes.iterdir())
        self.has_used_gpu |= any(map(libraries.could_run_kernels, other_programs))

    def visible(self, scenario: Scenario) -> list[Path]:
        """Return the folders of the cache that a step cannot do without."""
        python = [self.venv.python.target.prefix] if self.venv else []
        return [*python, *scenario.folders]

    def start(self, step: SmokeStep, env: Mapping[str, str]) -> None:
        timeout = step.timeout or self.settings.smoke.timeout
        self.context.runner.run(
            step.title, step.command, env=env, cwd=step.cwd, timeout=timeout, fix=step.fix
        )
        if step.must_report and not self._report.exists():
            cause = f"{step.title} ended the process before it was done, with exit code 0."
            raise CommandError(cause, "remove the call of exit() from what it loads.", "", 0)

    def report(self) -> str:
        """Return what the last step wrote as its report."""
        return self._report.read_text("utf-8") if self._report.exists() else ""

    def last_imported(self) -> set[Path]:
        """Return the extension modules that the last step imported, by ``hooks.py``."""
        return {Path(note.read_text("utf-8")).resolve() for note in self._imports.iterdir()}

    def is_native(self, binary: Binary) -> bool:
        """Say whether a binary is for the platform under test. Others are a compiler's data."""
        return binary.system == self.platform.system and self.platform.arch in binary.arches

    @abc.abstractmethod
    def system_provides(self, need: Need) -> bool:
        """Say whether every machine of the platform has a library."""

    @abc.abstractmethod
    def unbound_symbols(self, binary: Binary) -> set[str]:
        """Return the symbols that a binary would take from whichever file has them."""

    def may_preload(self, code: Code, library: str) -> bool:
        """Say whether the wheel's Python code may bring a library within the loader's reach."""
        return code.has("ctypes") and code.names(library.partition(".")[0])

    def scenarios(self) -> Iterator[contextlib.AbstractContextManager[Scenario]]:
        """Yield each harder condition that the import and the commands must also pass."""
        return iter(())
