"""Proves that each file works where it was not built, on each Python that it serves."""

from collections.abc import Iterator, Sequence

from wheelyard._build import hints
from wheelyard._config.matrix import Target
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._pipeline import left_out_pythons, unfinished
from wheelyard._pipeline.gate import FileGate, companion_hashes
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult, Task, finished
from wheelyard._publish.destination import LOCAL
from wheelyard._release.wheelhouse import Artifact, debug_archive
from wheelyard._smoke import smoke_test

_NO_SANDBOX = "-without-sandbox"  # Follows the key in the record of such a pass.


class SmokeStage(FileGate):
    name = "smoke"
    kinds = ("wheel", "archive")

    def check(self, run: Run, target: Target) -> None:
        smoke_test.check_settings(target)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> object:
        pythons = artifact.pythons or [""]  # A tool archive has none.
        return {
            "companions": companion_hashes(run, target),
            "pythons": {
                python: smoke_test.inputs(target, target.settings_for(python)) for python in pythons
            },
        }

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        if run.schedule.uploads and run.options.destination != LOCAL:
            for target, build in finished(results):
                if not unfinished.is_of_a_trial(build):  # A trial is not for users.
                    left_out_pythons.refuse(build, target.pythons(), "the smoke test")
        # Other systems' files come first: they are refused at once, or need no work.
        ordered = sorted(results, key=lambda result: result.target.platform.can_run_here)
        return super().resolve(run, ordered)

    def verdict(self, run: Run, target: Target, artifact: Artifact) -> str:
        key = self.key(run, target, artifact)
        return key if smoke_test.has_sandbox(run.context, target) else key + _NO_SANDBOX

    def has_passed(self, run: Run, target: Target, artifact: Artifact) -> bool:
        """A pass without a sandbox counts only on a machine that could do no better."""
        key = self.key(run, target, artifact)
        recorded = artifact.gates.get(self.name)
        if recorded == key + _NO_SANDBOX:
            return not smoke_test.has_sandbox(run.context, target)
        return recorded == key

    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        if not target.platform.can_run_here:
            raise WheelyardError(
                f"{artifact.file} has no smoke pass from this version of wheelyard with these"
                " settings, and this machine cannot run it.",
                f"run `nox -s smoke` on {target.platform.name} with this version, then gather its"
                " wheelhouse/ again.",
            )
        file = run.wheelhouse.path(artifact)
        try:
            debug = debug_archive(file)
            smoke_test.run(run.context, target, artifact, file, debug, passes=run.scenario_passes)
        except CommandError as error:
            # A build may succeed without an ignored module, such as a generated `_version.py`.
            raise hints.with_missing_files(run.context, target.config, error) from None


STAGE = SmokeStage()
