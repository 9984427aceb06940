"""Loads each module and library of the wheel that no earlier step has, in a process of its own."""

import fnmatch
import shutil
import signal
from collections.abc import Iterator
from pathlib import Path

from wheelyard._binary.formats import Binary
from wheelyard._core.errors import CommandError
from wheelyard._facts.closure import Closure
from wheelyard._smoke import importable, load_binary, passing_over
from wheelyard._smoke.extras import WheelExtras
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import SmokeStep, TestEnv
from wheelyard._toolchain.python import Venv
from wheelyard._wheel.split_record import MOVED_SUFFIX

_SCRIPT = "_wheelyard_load"
_FIX = (
    "correct it, or leave it out of the wheel. If it needs a library that users bring, list that in"
    " repair.exclude. If it loads only after other code, add a command that loads it to smoke.run."
    " If it cannot load on a test machine at all, list its path in smoke.skip-scripts."
)
# As Python reports that signal, and as a shell or the sandbox does.
_UNKNOWN_INSTRUCTION = (-signal.SIGILL, 128 + signal.SIGILL)


class Loads:
    """Loads the wheel's binaries. ``passed`` collects the steps, for the other scenarios."""

    def __init__(
        self, test_env: TestEnv, around: Surroundings, venv: Venv, extras: WheelExtras, cwd: Path
    ) -> None:
        self._test_env = test_env
        self._around = around
        self._venv = venv
        self._extras = extras
        self._cwd = cwd
        self.passed: list[SmokeStep] = []

    def load_the_rest(self) -> None:
        """Load each binary, or say why not."""
        test_env = self._test_env
        around = self._around
        shutil.copyfile(load_binary.__file__, self._venv.site / f"{_SCRIPT}.py")
        for binary in test_env.installed.binaries:
            if binary not in around.own:
                passing_over.say(binary, around, "is for another target")

        brought_in: set[Binary] = set()
        for binary in self._in_order():
            way = importable.way_to_load(binary, around)
            if way == load_binary.LIBRARY:
                is_done = binary in brought_in or binary.path in test_env.loaded_files
            else:  # That a module's file was loaded does not show that its import succeeded.
                is_done = binary.path in test_env.imported_files
            if is_done:
                continue
            closure = around.load(binary)
            if reason := self._reason_not_to_try(closure) or self._try(way, closure):
                passing_over.say(binary, around, reason)
            else:
                brought_in.update(closure.loaded)

    def _in_order(self) -> Iterator[Binary]:
        """Linked libraries come last, since they may rely on the search path of their users."""
        linked = self._around.linked
        for binary in sorted(self._around.own, key=lambda binary: (binary in linked, binary.path)):
            # A file that a split has moved is loaded through the stand-in at its old path.
            if not binary.is_program and binary.path.suffix != MOVED_SUFFIX:
                yield binary

    def _reason_not_to_try(self, closure: Closure) -> str | None:
        member = self._around.member(closure.start.path)
        # Only by a path, so that a pattern for scripts, such as "*", turns no load off.
        patterns = [text for text in self._test_env.settings.smoke.skip_scripts if "/" in text]
        if any(fnmatch.fnmatch(member, pattern) for pattern in patterns):
            return "is listed in smoke.skip-scripts"
        python = self._venv.python.version
        reason = passing_over.for_another_python(closure.start, self._around.own, python)
        return reason or passing_over.before_loading(closure, self._test_env, self._around)

    def _step(self, way: str, closure: Closure) -> SmokeStep:
        path = closure.start.path
        paths = map(str, [path, *self._around.to_load_first(closure)])
        command = [str(self._venv.interpreter), "-m", _SCRIPT, way, *paths]
        title = f"loading {self._around.member(path)}"
        if way in (load_binary.BARE, load_binary.ALONE):
            title += " without its package"
        return SmokeStep(title, command, self._cwd, _FIX, must_report=True)

    def _try(self, way: str, closure: Closure) -> str | None:
        """Load a binary, or return why that cannot be done here."""
        step = self._step(way, closure)
        try:
            self._test_env.check(step)
        except CommandError as error:
            if reason := self._excuse(error, way, closure):
                return reason
            raise
        self.passed.append(step)
        return None

    def _excuse(self, error: CommandError, way: str, closure: Closure) -> str | None:
        """Return why a load that failed is no fault of the wheel."""
        if error.status == load_binary.REFUSED:
            return passing_over.after_refusal(closure, self._test_env, self._around)
        if error.status == load_binary.LACKS_MODULE:
            reason: str | None = self._for_lack_of_module(error)
        elif error.status == load_binary.LACKS_LIBRARY:
            library = self._test_env.report()
            reason = passing_over.for_lack_of(library, closure, self._test_env, self._around)
        else:
            return self._as_another_build(closure)
        if reason and way == load_binary.MODULE:
            # It may be a package around it that has the need. The file itself must still be sound.
            self._try(load_binary.BARE, closure)
        return reason

    def _for_lack_of_module(self, error: CommandError) -> str:
        module = self._test_env.report()
        if extra := self._extras.that_brings(module):
            return f"needs {module}, which comes with the extra {extra}"
        fix = f"put {module} into the wheel, or declare its package as a dependency or in an extra."
        raise CommandError(error.cause, fix, error.output, error.status) from None

    def _as_another_build(self, closure: Closure) -> str | None:
        """Excuse a build of a module that its package did not pick, if it loads alone.

        For example, avx2/core.so and plain/core.so both export `PyInit_core`, and cannot share a
        process. The package has imported the latter, so the former is tried without the package.
        """
        entries = importable.entries(closure.start)
        imported = self._test_env.last_imported() - {closure.start.path}
        for other in self._around.own:
            if other.path in imported and not entries.isdisjoint(importable.entries(other)):
                try:
                    self._test_env.check(self._step(load_binary.ALONE, closure))
                except CommandError as error:
                    if error.status not in _UNKNOWN_INSTRUCTION:  # It may be for a newer CPU.
                        raise
                return f"is another build of {self._around.member(other.path)}, which was imported"
        return None
