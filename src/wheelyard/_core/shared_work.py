"""Lets the wheels of several Pythons share the steps that they have in common.

A step says all that it depends on, with each file by its contents. If the last wheel had an equal
step, its result is taken. Nothing here outlives the run, so tools and settings that are fixed for
a run need not be named.
"""

import contextlib
import copy
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from wheelyard._core import files

T = TypeVar("T")


@dataclass(frozen=True)
class _Result:
    value: Any
    folder: Path  # Holds a copy of each output, named by its place in the list.


class SharedWork:
    """Keeps results below ``folder``. Without one, every step is simply done."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._of_last_wheel: dict[str, _Result] = {}
        self._of_this_wheel: dict[str, _Result] = {}

    @property
    def is_on(self) -> bool:
        return self._folder is not None

    def once(
        self, inputs: Callable[[], object], make: Callable[[], T], outputs: Sequence[Path] = ()
    ) -> T:
        """Return what ``make`` returns, and leave the files ``outputs`` as it writes them.

        ``inputs`` gives a JSON value. It is a function, since hashing is wasted on a lone wheel.
        """
        if self._folder is None:
            return make()
        key = files.digest(inputs())
        result = self._of_this_wheel.get(key) or self._of_last_wheel.get(key)
        # Both ways go by copies, since a later step may edit a result in place.
        if result:
            for number, output in enumerate(outputs):
                output.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(result.folder / str(number), output)
        else:
            result = _Result(make(), Path(tempfile.mkdtemp(dir=self._folder)))
            for number, output in enumerate(outputs):
                shutil.copy(output, result.folder / str(number))
        self._of_this_wheel[key] = result
        value: T = copy.deepcopy(result.value)
        return value

    @contextlib.contextmanager
    def lending(self, folder: Path) -> Iterator[None]:
        """Fill ``folder`` with what the last borrower left there, and take it back afterwards.

        This serves a tool within a build, which keys its own results. The files are moved, since a
        container sees only the build's folder.
        """
        files.remove_tree(folder)  # A failed build of an earlier run may have left one.
        kept = self._folder and self._folder / folder.name
        if kept and kept.exists():
            shutil.move(kept, folder)
        yield
        if kept and folder.exists():
            shutil.move(folder, kept)

    def finish_wheel(self) -> None:
        """Drop what this wheel had no use for, so that no more than two wheels' worth is kept."""
        # One that made nothing may have skipped steps that the next wheel needs.
        if self._of_this_wheel.keys() - self._of_last_wheel.keys():
            for key in self._of_last_wheel.keys() - self._of_this_wheel.keys():
                files.remove_tree(self._of_last_wheel[key].folder)
            self._of_last_wheel = self._of_this_wheel
        self._of_this_wheel = {}
