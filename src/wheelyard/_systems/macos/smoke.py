"""The smoke test on macOS: hidden from the build and traced, where this machine allows that."""

import dataclasses
import functools
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._core.context import Context
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._facts.closure import Need
from wheelyard._smoke.test_env import Guard, Scenario, SmokeStep, TestEnv
from wheelyard._systems.macos import loader_trace, sandbox, tags
from wheelyard._systems.macos.macho import MachO


class MacTestEnv(TestEnv):
    """Runs a test behind macOS's guards. One that is not seen to work is reported as lacking."""

    @classmethod
    def has_sandbox(cls, context: Context) -> bool:
        return sandbox.works(context)

    def lacking_guards(self) -> Sequence[Guard]:
        lacking = [] if self.has_sandbox(self.context) else [Guard.HIDING]
        if not self._has_trace:
            lacking.append(Guard.LOADER_TRACE)
        return [*lacking, Guard.OLDEST_SYSTEM, Guard.SECOND_LLVM, Guard.BACKTRACE]

    def execute(self, step: SmokeStep, scenario: Scenario) -> None:
        self._trace.unlink(missing_ok=True)
        prefix = self._prefix(scenario)
        try:
            super().execute(dataclasses.replace(step, command=[*prefix, *step.command]), scenario)
        except CommandError as error:
            raise error.without_prefix(prefix) from None
        # They stay out of `loaded_files`, since dyld also lists a file whose load then fails.
        processes = loader_trace.read(self._trace, self._own_folders(scenario))
        own_files = set(self.installed.files)
        excluded = self.settings.repair.exclude
        loader_trace.check(step.title, processes, self.folder, own_files, excluded)

    def trace_variables(self) -> dict[str, str]:
        return loader_trace.variables(self._trace)

    def is_native(self, binary: Binary) -> bool:
        """Code for iOS has the same format and architecture."""
        return isinstance(binary, MachO) and any(
            part.arch == self.platform.arch and part.for_macos for part in binary.slices
        )

    def system_provides(self, need: Need) -> bool:
        return any(path.startswith(tags.PART_OF_MACOS) for path in (need.name, *need.tried))

    def unbound_symbols(self, binary: Binary) -> set[str]:
        # dyld gives this one to each file that binds lazily, and `dlsym` does not know it.
        return binary.imports - {"yld_stub_binder"}  # The reader drops each name's first letter.

    @property
    def _trace(self) -> Path:
        return self.folder / "trace"

    @functools.cached_property
    def _has_trace(self) -> bool:
        """Try whether dyld writes a trace. It does not for a Python with the hardened runtime."""
        python = self.venv.interpreter if self.venv else sys.executable
        self._trace.unlink(missing_ok=True)
        try:
            command = [*self._tracing(self.env), python, "-I", "-S", "-c", ""]
            self.context.runner.ask(command, env=self.env, cwd=self.folder)
        except WheelyardError:
            return False
        return bool(loader_trace.read(self._trace, [Path("/")]))

    def _prefix(self, scenario: Scenario) -> list[str]:
        tracing = self._tracing({**self.env, **scenario.env})
        if not self.has_sandbox(self.context):
            return tracing
        return [*sandbox.prefix(self._own_folders(scenario), self.hidden), *tracing]

    def _own_folders(self, scenario: Scenario) -> list[Path]:
        return [path.resolve() for path in (self.folder, *self.visible(scenario))]

    def _tracing(self, env: Mapping[str, str]) -> list[str]:
        """Return an `env` command with dyld's variables, which macOS's own programs drop."""
        for_dyld = {name: value for name, value in env.items() if name.startswith("DYLD_")}
        for_dyld |= self.trace_variables()
        return ["/usr/bin/env", *(f"{name}={value}" for name, value in for_dyld.items())]
