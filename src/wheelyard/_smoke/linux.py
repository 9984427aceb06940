"""The room on Linux: hidden from the build, watched, and also on old glibc and beside an LLVM."""

import contextlib
import functools
import shlex
import signal
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wheelyard._binary import elf, policy
from wheelyard._smoke import backtrace, mapped, sandbox
from wheelyard._smoke.test_env import TestEnv
from wheelyard._toolchain import emulator, inventory
from wheelyard._toolchain.emulator import Emulator
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.linux import LockedCompiler
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._util import files
from wheelyard._util.errors import CommandError, WheelyardError

_SIGTRAP, _SIGBUS = 5, 7  # On Windows, which imports this too, `signal` lacks them.
_FATAL = {signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, _SIGTRAP, _SIGBUS}
_ISOLATE = "hide or rename its LLVM symbols, as `wheels` does; or set smoke.second-llvm = false."


class LinuxTestEnv(TestEnv):
    """Runs each command in a sandbox, under QEMU if need be, and checks what it loaded."""

    _lent: Sequence[Path] = ()  # Folders that a hardship brings in.
    _advice = ""

    @functools.cached_property
    def _emulator(self) -> Emulator | None:
        if not self.platform.is_foreign:
            return None
        found = Emulator(self.context, self.platform, self.settings.glibc)
        if self.venv:
            found.adapt(self.venv.path)
        return found

    def step(self, title: str, command: Sequence[str], fix: str) -> None:
        if self._emulator:
            self.condition = " under QEMU"
        with self.venv.on_target() if self.venv and self._emulator else contextlib.nullcontext():
            super().step(title, command, self._advice or fix)

    def execute(self, title: str, command: Sequence[str], fix: str) -> None:
        trace = self.folder / "trace"
        files.remove_tree(trace)
        trace.mkdir()
        try:
            self._hidden(title, command, self.env | mapped.tracing(trace), fix)
        except CommandError as error:
            raise self._explained(title, command, error) from None
        found = policy.for_glibc(self.settings.glibc, self.platform.arch)
        if found and not self._lent:
            allowed = self.settings.repair.exclude
            mapped.check(title, trace, self.folder, self.installed_wheel.files, found, allowed)

    def scenarios(self) -> Iterator[contextlib.AbstractContextManager[None]]:
        if self._emulator:  # Its glibc is the oldest already, and it has no second LLVM.
            return
        yield self._on_oldest_glibc()
        if self.installed_wheel.holds_llvm:
            yield self._beside_llvm("before")
            yield self._beside_llvm("after")

    def _hidden(self, title: str, command: Sequence[str], env: Mapping[str, str], fix: str) -> str:
        visible = [*self._lent, *([self.venv.python.target.prefix] if self.venv else ())]
        if self._emulator:
            env = {**self._emulator.env(), **env}
            command = self._emulator.command(command, env, self.work)
            visible += self._emulator.folders
        return self.start(
            title, [*sandbox.prefix(self.context, self.folder, visible), *command], env, fix
        )

    def _explained(self, title: str, command: Sequence[str], error: CommandError) -> WheelyardError:
        """For a crash, name the signal, and run it once more for a native backtrace."""
        status = error.status or 0
        number = -status if status < 0 else status - 128  # The sandbox adds 128, as shells do.
        if number not in _FATAL and "Fatal Python error" not in error.output:
            return error
        compiler = LockedCompiler.of(self.context, self.platform, self.settings)
        env = self.env | backtrace.catching(self.context, compiler, self.folder)
        del env["PYTHONFAULTHANDLER"]
        output = ""
        try:
            self._hidden(f"{title}, for a backtrace", command, env, "")
        except CommandError as again:
            output = again.output
        frames = backtrace.frames(self.context, compiler, output, self.installed_wheel.debug)
        name = (
            f"{signal.Signals(number).name} ({signal.strsignal(number)})"
            if number in _FATAL
            else "a signal"
        )
        cause = f"{error.cause}\nIt crashed with {name}. {frames}"
        return CommandError(cause, error.fix, error.output, error.status)

    @contextlib.contextmanager
    def _under(
        self, condition: str, advice: str, lent: Sequence[Path], **env: str
    ) -> Iterator[None]:
        usual = self.env
        self.env, self.condition, self._advice, self._lent = usual | env, condition, advice, lent
        try:
            yield
        finally:
            self.env, self.condition, self._advice, self._lent = usual, "", "", ()

    @contextlib.contextmanager
    def _on_oldest_glibc(self) -> Iterator[None]:
        """Start Python, or each tool, through that loader. System programs could not use it."""
        glibc, venv = self.settings.glibc, self.venv
        prefix = LockedEnv(self.context, inventory.sysroot_spec(self.platform, glibc)).prefix
        libraries = prefix / self.platform.triple / "sysroot/lib64"
        system = emulator.system_libraries(self.context, self.platform)
        path = [libraries, system[0], *([venv.python.target.prefix / "lib"] if venv else ())]
        loader = [
            str(next(libraries.glob("ld-linux*"))),
            "--library-path",
            ":".join(map(str, path)),
        ]
        tools = (elf.read(file) for file in self.installed_wheel.files if not venv)
        programs = (
            [venv.interpreter] if venv else [one.path for one in tools if one and one.interpreter]
        )
        advice = "look newer functions up only with a fallback, or raise tool.wheelyard.glibc."
        with contextlib.ExitStack() as stack:
            for program in programs:
                real = program.rename(f"{program}-itself")
                stack.callback(real.replace, program)
                program.write_text(
                    f'#!/bin/sh\nexec {shlex.join([*loader, str(real)])} "$@"\n', "utf-8"
                )
                program.chmod(0o755)
            stack.enter_context(self._under(f" with glibc {glibc}", advice, [prefix, *system]))
            yield

    def _beside_llvm(self, order: str) -> contextlib.AbstractContextManager[None]:
        """``hooks.py`` loads it. It needs a newer C++ runtime than this machine may have."""
        prefix = LockedEnv(
            self.context, EnvSpec(inventory.SECOND_LLVM, "", self.platform.conda)
        ).prefix
        system = emulator.system_libraries(self.context, self.platform)
        libraries = [max(prefix.glob(f"lib/lib{name}.so.*.*")) for name in ("LLVM", "MLIR")]
        env = {f"WHEELYARD_LOAD_{order.upper()}": ":".join(map(str, libraries))}
        condition = f" with a second LLVM loaded {order} it"
        return self._under(
            condition, _ISOLATE, [prefix, *system], LD_LIBRARY_PATH=str(system[0]), **env
        )
