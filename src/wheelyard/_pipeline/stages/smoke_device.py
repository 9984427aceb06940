"""Proves that each wheel works on a GPU. The pass travels with the wheel, to where none is."""

from collections.abc import Iterator, Sequence

from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._gpu import vendors
from wheelyard._pipeline import left_out_pythons, table
from wheelyard._pipeline.gate import FileGate, companion_hashes
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import Outcome, TargetResult, Task, finished
from wheelyard._publish.destination import LOCAL
from wheelyard._release.wheelhouse import Artifact
from wheelyard._smoke import device_test


class SmokeDeviceStage(FileGate):
    name = "smoke_device"
    kinds = ("wheel",)

    def skip_reason(self, target: Target) -> str | None:
        return None if target.device_tests() else "has no smoke.device"

    def check(self, run: Run, target: Target) -> None:
        """A release that must end for want of a GPU ends before it builds."""
        vendors.check_device_platform(target.platform)
        if table.named(self.name) not in run.schedule.rows or run.options.destination == LOCAL:
            return
        last = run.wheelhouse.find(target.name)
        # The build may give the same bytes again, and those keep their pass.
        if not (last and any(self.name in wheel.gates for wheel in last.wheels)):
            device_test.require_device(run.context, target)

    def resolve(self, run: Run, results: Sequence[TargetResult]) -> Iterator[Task]:
        tested = [result for result in results if not self.skip_reason(result.target)]
        if tested and run.options.destination == LOCAL:
            yield Task("", [], _say_that_local_needs_no_pass)
            return
        if run.schedule.uploads:
            for target, build in finished(tested):
                pythons = _with_device_test(target, target.pythons())
                left_out_pythons.refuse(build, pythons, "smoke.device")
        yield from super().resolve(run, tested)

    def inputs(self, run: Run, target: Target, artifact: Artifact) -> object:
        """A split wheel's GPU code is in its companions, so the pass is for their bytes too."""
        return {
            "companions": companion_hashes(run, target),
            "pythons": {
                python: device_test.inputs(target, target.settings_for(python))
                for python in _with_device_test(target, artifact.pythons)
            },
        }

    def examine(self, run: Run, target: Target, artifact: Artifact) -> None:
        for python in _with_device_test(target, artifact.pythons):
            device_test.require_device(run.context, target)
            device_test.check_wheel(run.context, target, python, run.wheelhouse.path(artifact))


def _with_device_test(target: Target, pythons: Sequence[str]) -> list[str]:
    return [python for python in pythons if target.settings_for(python).smoke.device]


def _say_that_local_needs_no_pass() -> Outcome:
    console.say("smoke.device is not run, since local needs no pass on a GPU. All others do.")
    return Outcome()


STAGE = SmokeDeviceStage()
