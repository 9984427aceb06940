"""The workflow's job on a GPU, run in the stand-in for GitHub Actions."""

import pytest
from support import workflows
from support.actions import Event
from support.repository import (
    DEFAULT,
    LLVM,
    MERGE_QUEUE,
    PULL_REQUEST,
    SCHEDULE,
    TAG,
    Repository,
)

from wheelyard._core.errors import UsageError

DEVICE = 'smoke.device = { run = "pytest", runs-on = ["self-hosted", "gpu"] }\n'
FROM_A_FORK = Event("pull_request", PULL_REQUEST.ref, head_repository="stranger/project")


@pytest.fixture
def repository(project, tmp_path):
    return Repository(project, tmp_path / "actions")


def on_own_runners(repository):
    labels = repository.actions.labels
    return [job for job in labels if labels[job] != ["ubuntu-24.04"]]


@pytest.fixture
def with_device(repository):
    repository.actions.env["DEVICE_TARGETS"] = '["linux-x86_64", "linux-x86_64-b"]'
    return repository


@pytest.mark.parametrize("event", [PULL_REQUEST, MERGE_QUEUE, TAG])
def test_a_failure_on_the_gpu_fails_the_required_check_and_publishes_nothing(with_device, event):
    with_device.set_up(DEVICE)
    with_device.actions.env["STUCK"] = "smoke-device"
    assert with_device.run(event)["gather"] == "failure"
    assert on_own_runners(with_device) == ["device linux-x86_64"]
    assert not with_device.arguments_of("publish")


def test_a_fork_reaches_no_runner_of_the_project_and_its_builds_decide_the_check(with_device):
    own = 'runner = "small", runners.linux-x86_64 = ["a", "b"], llvm-runners.linux-x86_64 = "big"'
    with_device.set_up(f"{DEVICE}{LLVM}workflow = {{ {own} }}")
    assert with_device.outcome(PULL_REQUEST) == "build"
    assert on_own_runners(with_device) == list(with_device.actions.results)

    assert with_device.outcome(FROM_A_FORK) == "build"
    assert with_device.actions.results["gather"] == "success"
    assert on_own_runners(with_device) == []
    assert "was not tested on a GPU" in with_device.actions.log
    with_device.actions.env["STUCK"] = "wheels"
    assert with_device.run(FROM_A_FORK)["gather"] == "failure"


def test_a_run_with_no_device_test_waits_for_no_gpu_and_still_publishes(repository):
    override = '[[tool.wheelyard.override]]\nwhen.run = "nightly"\nsmoke.device = false'
    repository.set_up(f"{DEFAULT}\n{DEVICE}{override}")
    assert repository.outcome(SCHEDULE) == "nightly to github"
    assert on_own_runners(repository) == []


@pytest.mark.parametrize(("variant", "jobs"), [("a", []), ("b", ["device linux-x86_64-b"])])
def test_a_cheaper_pull_request_tests_on_a_gpu_what_it_builds(with_device, variant, jobs):
    cheaper = f'workflow.pull-request = {{ variants = "{variant}", pythons = "3.12" }}'
    override = f'[[tool.wheelyard.override]]\nwhen.variant = "b"\n{DEVICE}'
    with_device.set_up(f'variants = ["a", "b"]\n{cheaper}\n{override}')
    assert with_device.outcome(PULL_REQUEST) == "build"
    assert on_own_runners(with_device) == jobs
    assert all("--python 3.12" in words for words in with_device.arguments_of("smoke-device"))
    assert with_device.outcome(TAG) == "build to pypi"
    assert on_own_runners(with_device) == ["device linux-x86_64-b"]


def test_the_device_job_has_no_right_secret_or_cache(project):
    project.configure(f'[tool.wheelyard]\n{DEVICE}workflow.secrets = "TWINE_PASSWORD"')
    job = workflows.generate(project)["jobs"]["device"]
    assert job["permissions"] == {"contents": "read"}
    assert not any(word in str(job) for word in ("secrets.", "token", "cache", "'environment'"))


@pytest.mark.parametrize(
    ("table", "refusal"),
    [
        ('smoke.device.run = "pytest"', "names no runner with a GPU"),
        (
            f'platforms = ["linux-x86_64", "linux-aarch64"]\n{DEVICE}',
            "is the same for linux-x86_64",
        ),
        (f'platforms = "macos-arm64"\n{DEVICE}', "knows no GPU of macos-arm64"),
        (
            f'{DEVICE}[[tool.wheelyard.override]]\nwhen.run = "tag"\nsmoke.device.runs-on = "big"',
            "differs with the Python or the kind of run",
        ),
        (f'{DEVICE}workflow = {{ git-token = "PAT", github-token = "PAT" }}', "can publish"),
    ],
)
def test_a_device_job_that_could_not_pass_or_could_publish_is_refused(repository, table, refusal):
    with pytest.raises(UsageError, match=refusal):
        repository.set_up(table)
