"""Proves that each file works where it was not built, on each Python that it serves."""

from wheelyard._build import hints
from wheelyard._config.matrix import Target
from wheelyard._pipeline import old_verdicts
from wheelyard._pipeline.gate import FileGate
from wheelyard._pipeline.run import Run
from wheelyard._smoke import smoke_test
from wheelyard._util.errors import CommandError
from wheelyard._wheel.wheelhouse import Artifact, debug_archive


class Smoke(FileGate):
    name = "smoke"
    kinds = ("wheel", "archive")

    def check(self, run: Run, target: Target) -> None:
        smoke_test.check_settings(target)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> object:
        pythons = artifact.pythons or [""]  # A tool archive has none.
        return {
            python: smoke_test.inputs(target, target.settings_for(python)) for python in pythons
        }

    def has_passed(self, run: Run, target: Target, artifact: Artifact) -> bool:
        if super().has_passed(run, target, artifact):
            return True
        recorded = artifact.gates.get(self.name)
        return recorded is not None and recorded == old_verdicts.smoke_key(target, artifact)

    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        file = run.wheelhouse.path(artifact)
        try:
            smoke_test.run(run.context, target, artifact, file, debug_archive(file))
        except CommandError as error:
            # A build may succeed without an ignored module, such as a generated `_version.py`.
            raise hints.with_missing_files(run.context, target.config, error) from None


STAGE = Smoke()
