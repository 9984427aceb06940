"""Windows on Arm: its names, and the Pythons that it takes from the machine."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import pytest
from support import workflows

from wheelyard._config import load, matrix
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError
from wheelyard._systems import platforms
from wheelyard._toolchain import inventory, machine_python
from wheelyard._toolchain.python import Python, Venv

ARM = platforms.named("windows-arm64")
TABLE = '[tool.wheelyard]\nplatforms = ["windows-x86_64", "windows-arm64"]\n'
OWN_VERSION = f"3.{sys.version_info.minor}"


def arm_target(project, more=""):
    return matrix.target(load.load(project.configure(TABLE + more).root), ARM, "")


def test_windows_calls_the_machine_arm64(monkeypatch):
    monkeypatch.setattr(platforms, "host_names", lambda: ("windows", "ARM64"))
    assert platforms.host() == platforms.for_arch("aarch64") == ARM


def test_the_default_pythons_start_where_the_platforms_do(project):
    target = arm_target(project, '[tool.wheelyard.llvm]\nrelease = "21.1.8"')
    assert target.pythons() == ["3.11", "3.12", "3.13", "3.14"]
    assert inventory.missing(project.root, inventory.specs_of(target, ARM)) == []


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ('pythons = ["3.10", "3.12"]', r"no Python 3\.10 for windows-arm64"),
        ('cuda = { version = "13.0", targets = ["sm_80"] }', "CUDA.*windows-arm64"),
    ],
)
def test_what_does_not_exist_there_is_refused(project, more, expected):
    with pytest.raises(UsageError, match=expected):
        arm_target(project, more).pythons()


def test_the_workflow_gives_its_runner_the_pythons(project):
    job = workflows.generate(project.configure(TABLE + 'pythons = ["3.12", "3.14t"]'))["jobs"]
    runners = [cell["runner"] for cell in job["wheels"]["strategy"]["matrix"]["include"]]
    assert runners == ["windows-2022", "windows-11-arm"]
    steps = [step for step in job["wheels"]["steps"] if "setup-python" in step.get("uses", "")]
    # The last one is the runner's `python`, into which wheelyard is installed.
    assert [(step.get("if"), step["with"]["python-version"]) for step in steps] == [
        ("matrix.platform == 'windows-arm64'", "3.12\n3.14t"),
        (None, "3.13"),
    ]


@pytest.fixture
def context(project, empty_cache, tmp_path, monkeypatch):
    """A machine whose only Python is the tests' own, behind a launcher."""
    launcher = tmp_path / "launchers/python3"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec "{sys._base_executable}" "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(launcher.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    with open_context(project.root) as opened:
        yield opened


def test_a_machines_own_python_makes_a_working_environment(context, tmp_path, monkeypatch):
    unlocked = dataclasses.replace(platforms.host(), has_locked_pythons=False)
    monkeypatch.setitem(platforms.PLATFORMS, unlocked.name, unlocked)
    python = Python(context, OWN_VERSION, unlocked)
    assert python.target.prefix == Path(sys.base_prefix)
    venv = Venv.create(context, python, tmp_path / "venv")
    command = [venv.interpreter, "-c", "import sys; print(sys.version)"]
    assert subprocess.check_output(command, text=True).strip() == sys.version


def test_a_python_of_another_kind_does_not_stand_in(context):
    host = platforms.host()
    other_arch = dataclasses.replace(host, arch="riscv64")
    for version, platform in (("3.99", host), (f"{OWN_VERSION}t", host), (OWN_VERSION, other_arch)):
        with pytest.raises(UsageError, match=f"has no Python {version} for {platform.arch}"):
            machine_python.find(context, version, platform)
