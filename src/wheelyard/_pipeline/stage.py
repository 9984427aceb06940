"""What a stage is. It first resolves to tasks, with no side effect, and those can then be run.

``plan`` prints the tasks that a run would run, so the two cannot disagree.
"""

import abc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._build.sidecar import Sidecar
from wheelyard._config.matrix import Target
from wheelyard._core.store import Inputs, key_of
from wheelyard._release.wheelhouse import TargetBuild

if TYPE_CHECKING:
    from wheelyard._pipeline.run import Run


@dataclass(frozen=True)
class TargetResult:
    """What the stages so far have made for one target, or in a plan, would make."""

    target: Target
    llvm: ProvidedLlvm | None = None
    base_version: str | None = None
    sidecar: Sidecar | None = None
    build: TargetBuild | None = None


@dataclass(frozen=True)
class Step:
    """One result of a stage: its cache key, and whether it is there already.

    Either may be unknown until an earlier stage has run. Then ``note`` says why.
    """

    key: str | None = None
    cached: bool | None = None
    inputs: Inputs | None = None
    python: str | None = None
    note: str = ""

    @classmethod
    def of(
        cls, inputs: Inputs, *, cached: bool, python: str | None = None, note: str = ""
    ) -> "Step":
        return cls(key_of(inputs), cached, inputs, python, note)


@dataclass(frozen=True)
class Outcome:
    """What a task did. Its ``results`` take the place of the same targets' earlier ones."""

    results: Sequence[TargetResult] = ()
    cached: bool | None = None
    keys: Sequence[str] = ()
    container: str | None = None


@dataclass(frozen=True)
class Task:
    """A stage's work for one target, or for the whole release.

    One with no ``steps`` is bookkeeping, and is neither announced nor timed.
    """

    label: str
    steps: Sequence[Step]
    run: Callable[[], Outcome]
    predicted: Sequence[TargetResult] = ()  # What later stages resolve against in a plan.

    @classmethod
    def waiting_for_version(cls, label: str, pythons: Sequence[str | None]) -> "Task":
        """Hold a task's place in a plan. A run resolves it again once the version is known."""

        def refuse() -> Outcome:
            raise AssertionError("the version stage runs first")

        note = "known once the backend has given the version"
        return cls(label, [Step(python=python, note=note) for python in pythons], refuse)


class Stage(abc.ABC):
    """The code of one row of the table."""

    uses_wheelhouse = True

    def skip_reason(self, target: Target) -> str | None:
        """Say why a target has nothing for this stage to do, in words that follow its name."""
        return None

    def check(self, run: "Run", target: Target) -> None:
        """Refuse what the config and the checkout alone show to be wrong."""
        return

    def outline(self, target: Target) -> Sequence[str | None]:
        """Return the Python of each of its steps, for a plan that cannot resolve them."""
        return [] if self.skip_reason(target) else [None]

    @abc.abstractmethod
    def resolve(self, run: "Run", results: Sequence[TargetResult]) -> Iterator[Task]:
        """Yield the tasks. Build nothing, and change neither the project nor a destination."""


class BuildStage(Stage):
    """A stage with one task for each target whose files are not in wheelhouse/ yet."""

    uses_wheelhouse = False

    def resolve(self, run: "Run", results: Sequence[TargetResult]) -> Iterator[Task]:
        for result in results:
            if result.build is None and not self.skip_reason(result.target):
                yield self.resolve_target(run, result)

    @abc.abstractmethod
    def resolve_target(self, run: "Run", result: TargetResult) -> Task: ...


def finished(results: Sequence[TargetResult]) -> list[tuple[Target, TargetBuild]]:
    """Return the targets that have their files. Only in a plan may some not."""
    return [(result.target, result.build) for result in results if result.build]
