"""examples/adder on Linux, by way of the workflow that is committed for it."""

import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from support.actions import Actions, Event
from support.project import REPOSITORY, Project, copy_checkout, run

WORKFLOW = ".github/workflows/wheelyard-examples-adder.yml"


@pytest.fixture
def workflow():
    return yaml.safe_load((REPOSITORY / WORKFLOW).read_text())


def test_the_committed_workflow_is_the_generators_and_passes_the_linters(locked_program):
    programs = Path(sys.executable).parent
    # If this fails, run `wheelyard workflow` in that folder.
    run(programs / "wheelyard", "workflow", "--check", cwd=REPOSITORY / "examples/adder")
    run(locked_program("actionlint"), REPOSITORY / WORKFLOW)
    run(programs / "zizmor", "--offline", REPOSITORY / WORKFLOW)


def test_it_uses_each_systems_own_runner_and_can_publish_nothing(workflow):
    cells = workflow["jobs"]["wheels"]["strategy"]["matrix"]["include"]
    runners = ["ubuntu-24.04", "ubuntu-24.04-arm", "macos-15", "windows-2022", "windows-11-arm"]
    assert [cell["runner"] for cell in cells] == runners
    assert all(job["permissions"] == {"contents": "read"} for job in workflow["jobs"].values())
    assert "secrets." not in str(workflow)


def test_the_runners_install_this_checkouts_wheelyard(workflow):
    (step,) = (step for step in workflow["jobs"]["plan"]["steps"] if "$PIN" in step.get("run", ""))
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-deps", "--ignore-installed"]
    output = run(*pip, workflow["env"]["PIN"], cwd=REPOSITORY / step["working-directory"])
    assert f"Would install wheelyard-{version('wheelyard')}" in output


def test_its_linux_jobs_build_the_example_and_run_its_jit(workflow, tmp_path, cache):
    checkout = copy_checkout(REPOSITORY, tmp_path / "checkout")
    checkout.git("tag", "v9.0")  # One of wheelyard's own, which is not the example's version.
    for job in workflow["jobs"].values():
        job["steps"] = [step for step in job["steps"] if step.get("name") != "Install wheelyard"]
        if "strategy" in job:
            del job["strategy"]["matrix"]["include"][1:]
    env = {"WHEELYARD_CACHE": str(cache), "WHEELYARD_CONTAINER": "never"}
    actions = Actions(tmp_path / "actions", checkout.root, Path(sys.executable).parent, env)

    results = actions.run(workflow, Event("push"))
    assert results["wheels linux-x86_64"] == "success", actions.log
    assert "LLVM 23.1.1 from the third-party preset mlc-llvm-static" in actions.log
    assert "passed: python tests/smoke.py on Python 3.14" in actions.log
    # `gather` got this wheel, and misses only those of the runners that were left out.
    gathered = Project(actions.homes["gather"] / "work/examples/adder")
    assert gathered.wheel.name.endswith("cp310-abi3-manylinux_2_28_x86_64.whl")
    assert gathered.wheel.stat().st_size < 17_000_000
    assert results["gather"] == "failure"
    assert actions.log.count("It has no wheels for") == 4
