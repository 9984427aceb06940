"""Lets a source build outlast a CI job: the build stops in time, and another machine resumes it.

With ``WHEELYARD_LLVM_BUDGET=18000`` and ``--push``, a build of seven hours goes like this:

    job 1   compiles for five hours, saves its progress to the shared cache, and exits with 75
    job 2   restores the progress, gets those compiles from ccache, and finishes in two hours;
            it pushes LLVM, and empties the progress
"""

import math
import os
import time
import urllib.parse
from pathlib import Path

from wheelyard._core import console, files
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._llvm.shared_cache import SharedCache

VARIABLE = "WHEELYARD_LLVM_BUDGET"
_FORMAT = 1


class OutOfTimeError(WheelyardError):
    """The build was stopped by its time budget. Nothing is wrong with it."""

    exit_code = 75  # EX_TEMPFAIL, so that a script can tell it from a failure.


class Budget:
    """The seconds that this run may spend on the build, counted from now."""

    def __init__(self) -> None:
        text = os.environ.get(VARIABLE, "").strip()
        if text and not (text.isdecimal() and int(text) > 0):
            raise UsageError(f'{VARIABLE} is "{text}".', "set it to seconds, such as 18000.")
        self.is_set = bool(text)
        self._seconds = int(text) if text else math.inf
        self._start = time.monotonic()

    def remaining(self) -> float:
        return max(0.0, self._start + self._seconds - time.monotonic())

    def error(self) -> OutOfTimeError:
        return OutOfTimeError(
            f"LLVM's build was stopped after its time budget of {console.duration(self._seconds)}.",
            "run this again; the build resumes where it stopped.",
        )


class BuildProgress:
    """What one build has compiled so far, as a second storage folder of ccache.

    The build tree would not do, since its absolute paths and dates tie it to one machine. Nor
    would the main ccache, which holds other builds' objects and drops some at its size limit.
    """

    def __init__(self, work: Path, shared: SharedCache | None) -> None:
        self._folder = work / "progress"
        self._is_shared = work / "progress-is-shared"
        self._name = f"llvm-progress{_FORMAT}-{work.name}"
        self._shared = shared

    def record(self) -> None:
        """Keep the compiles from here on."""
        self._folder.mkdir(exist_ok=True)

    def env(self) -> dict[str, str]:
        """Return the variables with which ccache reads and writes the folder."""
        if not self._folder.exists():
            return {}
        return {
            "CCACHE_REMOTE_STORAGE": f"file:{urllib.parse.quote(self._folder.as_posix())}",
            "CCACHE_RESHARE": "1",  # The next machine lacks what the main ccache had, too.
        }

    def restore(self) -> None:
        """Take what another machine has saved, if any has."""
        if self._shared and self._shared.restore_folder(self._name, self._folder):
            self._is_shared.touch()
            console.detail("resuming from the progress in the shared cache")

    def save(self) -> bool:
        """Put the progress into the shared cache. Return whether there was any."""
        if not (self._shared and any(self._folder.glob("*"))):
            return False
        self._shared.save_folder(self._name, self._folder)
        self._is_shared.touch()
        return True

    def withdraw(self) -> None:
        """Replace the shared progress with an empty folder, since not every server can delete."""
        if self._shared and self._is_shared.exists():
            files.remove_tree(self._folder)
            self._folder.mkdir()
            try:
                self._shared.save_folder(self._name, self._folder)
            except WheelyardError as error:  # It costs only space, and LLVM has just been built.
                console.detail(f"the stopped build's progress stays where it is: {error.cause}")
