"""The smoke test on Linux: hidden from the build, traced, and repeated under harder conditions."""

import contextlib
import dataclasses
import functools
import signal
from collections.abc import Iterator, Mapping
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._config.model import Settings
from wheelyard._core import files
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError
from wheelyard._facts.closure import Need
from wheelyard._smoke.test_env import PLAIN, Scenario, SmokeStep, TestEnv
from wheelyard._systems.linux import loader, policy
from wheelyard._systems.linux.binary.elf import Elf
from wheelyard._systems.linux.smoke import backtrace, gpu_files, loader_trace, sandbox, scenarios
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._systems.linux.toolchain.emulator import Qemu
from wheelyard._systems.platforms import Platform

# A machine with Windows imports this for a Linux wheel's cache key, and its `signal` lacks these.
_SIGTRAP = 5
_SIGBUS = 7
_CRASHES = {signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, _SIGTRAP, _SIGBUS}
_GLIBC_LOADERS = ("ld-linux", "ld64.so")
_SIGNAL_BASE = 128  # The sandbox adds this to a signal's number, as shells do.


class LinuxTestEnv(TestEnv):
    """Runs each command in a sandbox, under QEMU if need be, and checks what it loaded."""

    emulator_name = "QEMU"

    @classmethod
    def inputs(cls, settings: Settings) -> dict[str, object]:
        return {"glibc": settings.glibc}

    @classmethod
    def can_install(cls, platform: Platform, tag: str) -> bool:
        """The locked Pythons are built for glibc."""
        return not tag.startswith("musllinux") and super().can_install(platform, tag)

    @classmethod
    def has_sandbox(cls, context: Context) -> bool:
        return sandbox.starts(context)

    def execute(self, step: SmokeStep, scenario: Scenario) -> None:
        files.remove_tree(self._traces)
        self._traces.mkdir()
        try:
            with self.keeping(scenario.env):
                self._start_sandboxed(step, scenario, self.env | self.trace_variables())
        except CommandError as error:
            if self.with_device:
                raise  # A backtrace takes a compiler, which a machine with a GPU is not to need.
            raise self._with_backtrace(error, step, scenario) from None
        if scenario is not PLAIN:
            return  # It brings in libraries of its own.
        pythons = self._pythons()
        programs = [binary.path for binary in self.installed.binaries if binary.is_program]
        processes = loader_trace.read(self._traces, [*pythons, *programs])
        for loads in processes:
            self.loaded_files.update(path.resolve() for path in loads.loaded)
        others = [loads for loads in processes if loads.program not in pythons]
        self.note_use_of_gpu([path.name for path in loads.loaded] for loads in others)
        # A driver opens whichever of the machine's libraries it likes.
        if self._policy and not self.with_device:
            outsiders = loader_trace.outsiders(processes, self.folder, self.installed.files)
            loader_trace.check(step.title, outsiders, self._policy, self.settings.repair.exclude)

    def trace_variables(self) -> dict[str, str]:
        return loader_trace.variables(self._traces)

    def is_native(self, binary: Binary) -> bool:
        """Neither musl's libraries nor the variants for newer CPUs are for every user."""
        if not isinstance(binary, Elf) or loader.HWCAPS_FOLDER in binary.path.parts:
            return False
        interpreter = binary.interpreter.rpartition("/")[2]
        if interpreter and not interpreter.startswith(_GLIBC_LOADERS):
            return False  # Such as a program for Android.
        return binary.libc != "musl" and super().is_native(binary)

    def system_provides(self, need: Need) -> bool:
        return self._policy is not None and self._policy.provides(need.name)

    def unbound_symbols(self, binary: Binary) -> set[str]:
        """A symbol with a version was found by the linker, in a library that it names."""
        assert isinstance(binary, Elf)
        return {symbol.name for symbol in binary.references if not symbol.library}

    def scenarios(self) -> Iterator[contextlib.AbstractContextManager[Scenario]]:
        if self._emulator:  # Its glibc is the oldest already, and it has no second LLVM.
            return
        if scenarios.has_oldest_glibc(self):
            yield scenarios.oldest_glibc(self)
        if self.venv and self.installed.needs_second_llvm(self.settings):
            for order in ("before", "after"):
                yield contextlib.nullcontext(scenarios.second_llvm(self, order))

    def _pythons(self) -> list[Path]:
        """Return each name of the test's Python. They are links, unlike a package's scripts."""
        alike = self.venv.bin.glob("python*") if self.venv else ()
        return [path for path in alike if path.is_symlink()]

    @property
    def _traces(self) -> Path:
        return self.folder / "trace"

    @functools.cached_property
    def _policy(self) -> policy.Policy | None:
        return policy.for_glibc(scenarios.claimed_glibc(self), self.platform.arch)

    @functools.cached_property
    def _emulator(self) -> Qemu | None:
        if not self.platform.is_emulated:
            return None
        emulator = Qemu(self.context, self.platform, self.settings.glibc)
        if self.venv:
            emulator.adapt(self.venv.path)
        return emulator

    def _start_sandboxed(self, step: SmokeStep, scenario: Scenario, env: Mapping[str, str]) -> None:
        env = {**env, **scenario.env}
        command = step.command
        visible = self.visible(scenario)
        with contextlib.ExitStack() as stack:
            if self._emulator:
                if self.venv:
                    stack.enter_context(self.venv.on_target())
                env = {**self._emulator.env(), **env}
                command = self._emulator.command(command, env, step.cwd)
                visible += self._emulator.folders
            hidden = [*self.hidden, *gpu_files.hidden_toolkits(self.settings, self.with_device)]
            if self.with_device:
                env, drivers = gpu_files.reach_driver(self.folder / "driver", hidden, env)
                visible += drivers
            else:
                hidden += gpu_files.system_drivers()
            view = sandbox.SandboxView(self.folder, visible, hidden, self.with_device)
            prefix, env = sandbox.wrapper(self.context, view, env)
            try:
                self.start(dataclasses.replace(step, command=[*prefix, *command]), env)
            except CommandError as error:
                raise error.without_prefix(prefix) from None

    def _with_backtrace(
        self, error: CommandError, step: SmokeStep, scenario: Scenario
    ) -> CommandError:
        """For a crash, name the signal, and run the step once more for a native backtrace."""
        status = error.status or 0
        number = -status if status < 0 else status - _SIGNAL_BASE
        if number in _CRASHES:
            name = f"{signal.Signals(number).name} ({signal.strsignal(number)})"
        elif "Fatal Python error" in error.output:
            name = "a signal"  # A child of the command crashed.
        else:
            return error
        compiler = LockedCompiler.of(self.context, self.platform, self.settings)
        handler = backtrace.handler_env(self.context, compiler, self.folder)
        env = self.env | self.trace_variables() | handler
        del env["PYTHONFAULTHANDLER"]  # Python's handler would replace ours.
        rerun = dataclasses.replace(step, title=f"{step.title}, for a backtrace")
        output = ""
        try:
            with self.keeping({**scenario.env, **handler}):
                self._start_sandboxed(rerun, scenario, env)
        except CommandError as again:
            output = again.output
        frames = backtrace.describe(self.context, compiler, output, self.installed.debug)
        cause = f"{error.cause}\nIt crashed with {name}. {frames}"
        return CommandError(cause, error.fix, error.output, error.status)
