"""What the gates share: each pass is recorded beside the file's hash, and is not repeated."""

import abc
import dataclasses
import functools
from collections.abc import Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import Inputs, key_of
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, Stage, Step, TargetResult, Task
from wheelyard._release.wheelhouse import Artifact, Kind, TargetBuild


class Gate(Stage):
    """A check of each built file. It changes no file, and only adds to the file's record."""

    name: str
    kinds: tuple[Kind, ...]

    @abc.abstractmethod
    def inputs(self, run: Run, target: Target, artifact: Artifact) -> object:
        """Return what the verdict depends on beside the file. Every machine must agree on it."""

    def steps(self, run: Run, result: TargetResult) -> list[Step]:
        if result.build is None:
            return [Step(cached=False, note="once the wheels are built")]
        steps = []
        for artifact in self.artifacts(result.build):
            key = self.key(run, result.target, artifact)
            has_passed = self.has_passed(run, result.target, artifact)
            steps.append(Step(key, has_passed, note=artifact.file))
        return steps

    def artifacts(self, build: TargetBuild) -> list[Artifact]:
        return [artifact for artifact in build.files if artifact.kind in self.kinds]

    def key(self, run: Run, target: Target, artifact: Artifact) -> str:
        inputs: Inputs = {"file": artifact.sha256, "gate": self.inputs(run, target, artifact)}
        return key_of(inputs)

    def verdict(self, run: Run, target: Target, artifact: Artifact) -> str:
        """Return what a pass on this machine is recorded as."""
        return self.key(run, target, artifact)

    def has_passed(self, run: Run, target: Target, artifact: Artifact) -> bool:
        return artifact.gates.get(self.name) == self.key(run, target, artifact)

    def with_current_passes(
        self, run: Run, target: Target, build: TargetBuild, records: Sequence[Artifact]
    ) -> TargetBuild:
        """Of a file's differing passes in these records, take one that counts for the checkout."""
        for artifact in self.artifacts(build):
            ours = artifact.gates.get(self.name)
            same_bytes = [other for other in records if other.sha256 == artifact.sha256]
            rivals = [other for other in same_bytes if other.gates.get(self.name, ours) != ours]
            if not rivals or self.has_passed(run, target, artifact):
                continue
            if current := [other for other in rivals if self.has_passed(run, target, other)]:
                build = build.with_file(artifact.with_pass_of(current[0], self.name))
        return build

    def record_pass(
        self,
        run: Run,
        target: Target,
        build: TargetBuild,
        artifact: Artifact,
        warnings: Sequence[str] = (),
    ) -> TargetBuild:
        """Store a pass with its warnings, which a run that reuses the pass repeats."""
        gates = {**artifact.gates, self.name: self.verdict(run, target, artifact)}
        all_warnings = {**artifact.warnings, self.name: list(warnings)}
        updated = build.with_file(dataclasses.replace(artifact, gates=gates, warnings=all_warnings))
        run.wheelhouse.save(updated)
        return updated


def companion_hashes(run: Run, target: Target) -> list[str]:
    """Return the hashes of the companions that a gate installs with a target's wheels."""
    build = run.wheelhouse.find(target.name)
    files = build.files if build else []  # Only a plan looks at wheels that are not there yet.
    return sorted(file.sha256 for file in files if file.kind == "companion")


class FileGate(Gate):
    """A gate that looks at one file at a time, and stops at the first that fails."""

    @abc.abstractmethod
    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        """Fail unless the file passes."""

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        for result in results:
            work = functools.partial(self._run, run, result)
            yield Task(result.target.name, self.steps(run, result), work)

    def _run(self, run: Run, result: TargetResult) -> Outcome:
        assert result.build is not None, "a plan runs nothing"
        target = result.target
        build = result.build
        cached = True
        for artifact in self.artifacts(build):
            if self.has_passed(run, target, artifact):
                console.detail(f"{artifact.file} has passed already")
                console.warn_again(artifact.warnings.get(self.name, ()))
                continue
            cached = False
            key = self.key(run, target, artifact)
            with console.recording_warnings() as warnings:
                self.examine(run, target, artifact)
            # A test may run for hours, and files that were edited meanwhile must get no pass.
            if self.key(run, target, artifact) != key:
                raise WheelyardError(
                    f"The project's test files changed while {self.name} ran on {artifact.file}.",
                    "run it again.",
                )
            build = self.record_pass(run, target, build, artifact, warnings)
        keys = [artifact.gates[self.name] for artifact in self.artifacts(build)]
        return Outcome([dataclasses.replace(result, build=build)], cached, keys)
