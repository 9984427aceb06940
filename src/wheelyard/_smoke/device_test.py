"""The part of the smoke test that needs a GPU. It installs a wheel, and never needs a compiler."""

import dataclasses
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._core import console
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import Inputs
from wheelyard._gpu import vendors
from wheelyard._gpu.toolkit import DeviceError
from wheelyard._release.wheelhouse import debug_archive
from wheelyard._smoke import smoke_test
from wheelyard._smoke.test_env import SmokeStep, TestEnv

_ELSEWHERE = (
    "on a {platform} machine with such a GPU, put this wheelhouse/ into a checkout of this commit"
    " and run `nox -s smoke_device`. Then take the pass in with `nox -s gather -- --from FOLDER`."
    " Publishing to `local` needs no pass."
)


def inputs(target: Target, settings: Settings) -> Inputs:
    """Return all that the outcome depends on, apart from the wheels. Every machine agrees on it."""
    assert settings.smoke.device is not None
    # Which runner has the GPU changes no outcome, and neither do the commands that need none.
    smoke = dataclasses.replace(settings.smoke, run=settings.smoke.device.run)
    return smoke_test.inputs(target, dataclasses.replace(settings, smoke=smoke))


def require_device(context: Context, target: Target) -> None:
    """Fail unless this machine has a GPU that can run the target's wheels.

    This asks from outside the sandbox, where the driver may also load its kernel modules.
    """

    def run_script(script: Path, arguments: Sequence[str]) -> str:
        with context.scratch() as scratch:
            env = {**os.environ, "WHEELYARD_REPORT": str(scratch / "report")}
            context.runner.ask([sys.executable, "-I", str(script), *arguments], env=env)
            return (scratch / "report").read_text("utf-8")

    try:
        if not target.platform.is_host:
            raise DeviceError(f"it is no {target.platform.name} machine")
        vendors.find_device(run_script, target.settings, target.platform)
    except DeviceError as error:
        raise WheelyardError(
            f"The wheels of {target.name} have not passed smoke.device, and this machine has no GPU"
            f" for that test: {error}.",
            _ELSEWHERE.format(platform=target.platform.name),
        ) from None


def check_wheel(context: Context, target: Target, python: str, wheel: Path) -> None:
    """Install a wheel for one Python, and run the commands of ``smoke.device``."""
    settings = target.settings_for(python)
    assert settings.smoke.device is not None
    debug = debug_archive(wheel)
    with smoke_test.installed(context, target, python, wheel, debug, with_device=True) as test:
        test.installer.install_test_requirements()
        console.detail(f"the GPU is {_device_of(test.env)}")
        test.env.check(test.import_step)
        test.env.has_used_gpu = False  # Only what the commands do counts.
        smoke_test.run_commands(test.env, settings.smoke.device.run)
        if not test.env.has_used_gpu:
            raise WheelyardError(
                f"On Python {python}, nothing ran on the GPU: no command of smoke.device started"
                " its driver, or the GPU was hidden from it, or every test was skipped.",
                "have a command run a kernel, and fail where it cannot. Let the Python process"
                " that runs it end by itself, since one that is killed cannot tell.",
            )


def _device_of(test_env: TestEnv) -> str:
    """Describe the GPU as the commands will see it, with their variables and in their sandbox."""
    assert test_env.venv is not None
    python = str(test_env.venv.interpreter)

    def run_script(script: Path, arguments: Sequence[str]) -> str:
        copy = shutil.copy(script, test_env.folder)
        command = [python, "-I", str(copy), *arguments]
        test_env.check(
            SmokeStep("asking for the GPU", command, test_env.folder, "", must_report=True)
        )
        return test_env.report()

    try:
        return vendors.find_device(run_script, test_env.settings, test_env.platform)
    except DeviceError as error:
        raise WheelyardError(
            f"This machine has a GPU, but the commands of smoke.device would not get it: {error}.",
            "keep smoke.env from hiding the GPU, or its driver.",
        ) from None
