"""Opens a shell with a build's exact environment, in the container or on this machine."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from wheelyard._build import versions, work_folder
from wheelyard._build.backend import Backend
from wheelyard._build.inputs import BuildOptions
from wheelyard._build.work_folder import WorkFolder
from wheelyard._config.load import Config
from wheelyard._config.matrix import Target
from wheelyard._container.runners import Runners
from wheelyard._core import console, environment
from wheelyard._core.context import Context
from wheelyard._core.errors import UsageError
from wheelyard._core.runner import Runner
from wheelyard._llvm.provider import LlvmOptions
from wheelyard._pipeline import runner, table
from wheelyard._pipeline.options import RunOptions
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult
from wheelyard._systems import machine


def run(context: Context, config: Config, arches: Sequence[str], variants: Sequence[str]) -> None:
    """Enter the folder that the last build left, or else prepare one as a build would."""
    options = RunOptions(arches=arches, variants=variants, llvm=LlvmOptions(require_cached=True))
    with Run(context, config, options) as pipeline_run:
        targets = {target.name: target for target in pipeline_run.targets()}
    if not targets:
        raise UsageError("An override skips all of these builds.", "choose another --variant.")
    for folder in work_folder.of_project(context):
        record = folder.record
        if record["target"] in targets and "env" in record and Path(record["cwd"]).is_dir():
            _enter_kept_folder(context, targets[record["target"]], folder)
            return
    in_container = dataclasses.replace(options, build=BuildOptions(container=True))
    with Run(context, config, in_container) as pipeline_run:
        _enter_new_folder(pipeline_run, next(iter(targets.values())))


def _enter_kept_folder(context: Context, target: Target, folder: WorkFolder) -> None:
    with folder.locked():
        record = folder.record
        runners = Runners(context, target.settings, everything=True)
        mounts = {Path(outside): Path(inside) for outside, inside in record["mounts"].items()}
        shell_runner = context.runner
        if record["container"]:  # It ran there, so this does too, unless containers are off now.
            shell_runner = runners.runner("wheels", [folder.path], mounts)
        console.say(
            f"This is the folder of the last build: the {record['purpose']}, on {target.name}."
            " It is a copy, so make lasting edits in the checkout."
        )
        _interact(shell_runner, record["env"], Path(record["cwd"]))


def _enter_new_folder(pipeline_run: Run, target: Target) -> None:
    rows = table.needed_for(table.named("version"))
    (result,), _ = runner.execute(pipeline_run, rows, [TargetResult(target)])
    version = versions.with_suffix(str(result.base_version), target)
    backend = Backend(pipeline_run.build_inputs(result), target.pythons()[0])
    with backend.prepared("shell", version) as ready:
        console.say("This is a copy of the project. Changes to it are lost on exit.")
        _interact(ready.workspace.runner, ready.workspace.env, ready.package)


def _interact(shell_runner: Runner, env: Mapping[str, str], folder: Path) -> None:
    shell_runner.interact(
        [machine.system.SHELL], env={**env, **environment.inherited("TERM")}, cwd=folder
    )
