"""The workflow's jobs, run in the stand-in for GitHub Actions with a script for wheelyard."""

import os
import shlex
import types

import pytest
import yaml
from support import pages, workflows
from support.actions import Event
from support.project import Project, run
from support.repository import (
    DEFAULT,
    LLVM,
    MERGE_QUEUE,
    OTHER_PUSH,
    PULL_REQUEST,
    PUSH,
    SCHEDULE,
    TAG,
    Repository,
    by_hand,
    release,
)

from wheelyard._cli import commands, parser


@pytest.fixture
def repository(project, tmp_path):
    return Repository(project, tmp_path / "actions")


def documented(number):
    return pages.blocks("workflow.md")[number][2]


BY_HAND, ON_RELEASE, ON_TAG = 1, 2, 3  # The examples in the docs.


@pytest.mark.parametrize(
    ("table", "event", "expected"),
    [
        (DEFAULT, MERGE_QUEUE, "build"),
        (DEFAULT, OTHER_PUSH, "no run"),
        (DEFAULT, TAG, "build to pypi"),
        (DEFAULT, SCHEDULE, "nightly to github"),
        (DEFAULT, Event("push", TAG.ref, quiet_days=60), "build to pypi"),
        (f'{DEFAULT}\nworkflow.nightly-on = "schedule"', SCHEDULE, "nightly to github"),
        (f'{DEFAULT}\nworkflow.nightly-on = "schedule"', by_hand(nightly=True), "build"),
        (BY_HAND, PULL_REQUEST, "no run"),
        (BY_HAND, PUSH, "no run"),
        (BY_HAND, TAG, "no run"),
        (BY_HAND, by_hand(), "build"),
        (BY_HAND, by_hand(ref="v1.0.0", publish="testpypi"), "build to testpypi"),
        (BY_HAND, by_hand(ref="v1.0.0", publish="pypi"), "build to pypi"),
        (ON_RELEASE, OTHER_PUSH, "build"),
        (ON_RELEASE, TAG, "no run"),
        (ON_RELEASE, release("published"), "no run"),
        (ON_RELEASE, release("prereleased"), "build to github"),
        (ON_RELEASE, SCHEDULE, "nightly to github"),
        (ON_TAG, PULL_REQUEST, "build"),
        (ON_TAG, PUSH, "no run"),
        (ON_TAG, Event("push", "refs/tags/v1"), "no run"),
        (ON_TAG, TAG, "build to github"),
        (ON_TAG, by_hand(nightly=True), "nightly to github"),
        (f'{DEFAULT}\nworkflow.nightly-on = "push"', PUSH, "nightly to github"),
        (f'{DEFAULT}\nworkflow = {{ nightly-on = "push", branches = "*" }}', OTHER_PUSH, "build"),
        ('workflow.paths-ignore = "src/**"', PULL_REQUEST, "no run"),
        ('workflow.paths = "docs/**"', PUSH, "no run"),
        ('workflow.paths = "docs/**"', TAG, "build to pypi"),
    ],
)
def test_each_event_builds_and_publishes_as_configured(repository, table, event, expected):
    repository.set_up(documented(table) if isinstance(table, int) else table)
    assert repository.outcome(event) == expected


def test_the_schedule_starts_a_nightly_and_reports_the_last_ones_failure(repository, github, needs):
    needs("curl")
    repository.set_up(DEFAULT)
    timer = yaml.safe_load((repository.project.root / workflows.SCHEDULE_FILE).read_text())
    repository.actions.env |= github.env | {"GITHUB_API_URL": github.url.rstrip("/")}
    bot = "github-actions[bot]"
    for actor, conclusion, expected in (
        ("someone", "failure", "success"),
        (bot, "failure", "failure"),
        (bot, "success", "success"),
    ):
        github.runs.append({"actor": actor, "conclusion": conclusion})
        results = repository.actions.run(timer, Event("schedule"))
        assert results == {"start a nightly": expected}, repository.actions.log
    request = {"ref": SCHEDULE.ref, "inputs": {"nightly": "true"}}
    assert github.dispatches == [("wheelyard.yml", request)] * 3


def test_a_private_repository_keeps_one_copy_of_the_wheels_and_no_llvm(repository):
    repository.set_up(LLVM)
    actions = repository.actions
    actions.visibility = "private"
    actions.env["STUCK"] = "wheels"
    repository.run(PUSH)
    del actions.env["STUCK"]
    assert actions.run(repository.workflow, PUSH, only_failed=True)["gather"] == "success"
    assert actions.artifacts() == {
        "llvm-linux-x86_64": {"emptied.txt"},
        "wheelhouse-linux-x86_64": {"emptied.txt"},
        "release": {".wheelyard", "demo-x86_64.whl"},
    }
    actions.wait(days=2)
    assert actions.artifacts() == {}


def test_a_release_outlasts_the_longest_wait_for_its_approval(repository):
    repository.set_up("")
    actions = repository.actions
    actions.visibility = "private"
    actions.after_job = lambda name: name == "provenance" and actions.wait(days=30)
    assert repository.outcome(TAG) == "build to pypi"


def test_a_nightly_that_is_there_already_stops_after_the_plan(repository):
    repository.set_up(DEFAULT)
    repository.actions.env["NEEDED"] = "false"
    assert repository.run(SCHEDULE) == {"plan": "success"}
    assert repository.commands[0].startswith("plan github --nightly")


def test_jobs_run_the_stages_of_the_table_and_never_the_projects_noxfile(repository):
    stages = list(workflows.STAGES)
    position = [stage.name for stage in stages].index("smoke")
    stages.insert(position, types.SimpleNamespace(name="sign_files", job="wheels", is_command=True))
    repository.set_up(LLVM, stages=stages)
    repository.run(TAG)
    names = [command.split()[0] for command in repository.commands if command[:5] != "plan "]
    assert " ".join(names) == (
        "build-llvm build-cuda wheels check-size audit sign-files smoke gather"
        " compare publish verify"
    )
    assert "nox" not in str(repository.workflow["jobs"])


def test_the_real_command_line_takes_every_command_that_the_jobs_run(repository):
    override = '[[tool.wheelyard.override]]\nwhen.run = "tag"\nllvm.rtti = false'
    cheaper = 'workflow.pull-request.pythons = ["3.12", "3.13"]'
    repository.set_up(f'variants = ["a"]\n{DEFAULT}\n{LLVM}{cheaper}\n{override}')
    for event in (PULL_REQUEST, SCHEDULE):
        repository.outcome(event)
        for name, *words in map(str.split, repository.commands):
            (command,) = (command for command in commands.ALL if command.name == name)
            parser.parse(command, words)


def test_each_variants_destination_gets_a_job(repository):
    override = '[[tool.wheelyard.override]]\nwhen.variant = "b"\npublish.to = "github"'
    repository.set_up(f'variants = ["a", "b"]\n{override}')
    assert repository.outcome(TAG) == "build to pypi to github"


@pytest.mark.parametrize(
    ("table", "visibility", "attested"),
    [
        ("", "public", True),
        ("", "private", False),
        ("workflow.provenance = false", "public", False),
    ],
)
def test_a_release_is_attested_only_where_github_can(repository, table, visibility, attested):
    repository.set_up(table)
    repository.actions.visibility = visibility
    assert repository.outcome(TAG) == "build to pypi"
    assert bool(repository.actions.attested) == attested


def test_a_run_by_hand_attests_no_commit_that_it_did_not_build(repository):
    repository.set_up(documented(BY_HAND))
    repository.project.commit()
    assert repository.outcome(by_hand(ref="v1.0.0", publish="pypi")) == "build to pypi"
    assert not repository.actions.attested
    repository.outcome(by_hand(ref="main", publish="pypi"))
    assert repository.actions.attested


def test_a_push_during_a_run_does_not_change_what_it_builds(repository):
    repository.set_up(DEFAULT)
    start = repository.project.git("rev-parse", "HEAD")
    repository.actions.after_job = lambda _: repository.project.commit()
    repository.run(by_hand(ref="main", nightly=True))
    assert repository.arguments_of("verify")
    assert repository.commits == {start}


def test_an_llvm_build_that_outlasts_its_job_goes_on_in_the_next_run(repository):
    repository.set_up(LLVM)
    repository.actions.env |= {"LLVM_RUNS": "3", "STUCK": "build-llvm"}
    assert repository.run(TAG)["gather"] == "failure"
    del repository.actions.env["STUCK"]
    assert repository.run(TAG) == {
        "plan": "success",
        "llvm linux-x86_64": "failure",
        "gather": "failure",
    }
    assert repository.outcome(TAG) == "build to pypi"


def test_an_llvm_build_that_runs_out_of_time_keeps_its_ccache(repository):
    repository.set_up(LLVM)
    repository.actions.env["LLVM_RUNS"] = "2"
    assert repository.run(PUSH)["gather"] == "failure"
    repository.run(PUSH)
    assert "LLVM's files are in ccache" in repository.actions.log


def test_a_wheel_build_that_runs_out_of_time_keeps_its_ccache(repository):
    repository.set_up("")
    repository.actions.env["STUCK"] = "wheels"
    assert repository.run(PUSH)["gather"] == "failure"
    repository.run(PULL_REQUEST)
    assert "ccache is warm" in repository.actions.log


@pytest.mark.parametrize(
    ("first", "second", "is_reused"),
    [
        (PUSH, TAG, True),
        (SCHEDULE, SCHEDULE, True),
        (PULL_REQUEST, PULL_REQUEST, True),
        (PULL_REQUEST, PUSH, False),
        (by_hand(ref="v1.0.0"), by_hand(), True),
    ],
)
def test_an_llvm_that_only_some_runs_use_is_cached_too(repository, first, second, is_reused):
    overrides = """
        [[tool.wheelyard.override]]
        when.run = "tag"
        llvm.rtti = false
        [[tool.wheelyard.override]]
        when.run = "nightly"
        llvm.assertions = true
        """
    repository.set_up(f"{DEFAULT}\n{LLVM}{overrides}")
    repository.actions.env["KEY_FOLLOWS_RUN"] = "yes"
    repository.outcome(first)
    assert "compiled LLVM" in repository.actions.log
    repository.outcome(second)
    assert ("compiled LLVM" not in repository.actions.log) == is_reused


def test_a_run_by_hand_on_unmerged_code_writes_no_cache(repository):
    repository.set_up(LLVM)
    repository.project.git("switch", "--quiet", "topic")
    run("git", "commit", "--allow-empty", "--message", "Unmerged", cwd=repository.project.root)
    assert repository.outcome(by_hand(ref="topic")) == "build"
    assert repository.actions.caches == {}


def test_a_pull_request_builds_its_part_of_the_matrix_and_a_push_builds_all(repository):
    cheaper = 'workflow.pull-request = { variants = "b", pythons = "3.12" }'
    repository.set_up(f'variants = ["a", "b"]\n{LLVM}{cheaper}')
    assert repository.outcome(PULL_REQUEST) == "build"
    (arguments,) = repository.arguments_of("wheels")
    assert "--variant b" in arguments
    assert "--python 3.12" in arguments
    assert not repository.arguments_of("gather")

    assert repository.outcome(PUSH) == "build"
    assert len(repository.arguments_of("wheels")) == 2
    assert "--python" not in str(repository.commands)
    assert repository.arguments_of("gather")


def test_the_required_check_fails_with_a_cheaper_pull_requests_build(repository):
    repository.set_up('workflow.pull-request.pythons = "3.12"')
    repository.actions.env["STUCK"] = "wheels"
    assert repository.run(PULL_REQUEST)["gather"] == "failure"


def test_own_steps_run_around_the_stages_with_their_text_unchanged(repository):
    repository.set_up("""
        [tool.wheelyard.workflow]
        env = { EVERYWHERE = "$(date) '$HOME'" }
        [[tool.wheelyard.workflow.before]]
        run = 'wheelyard before "$EVERYWHERE" "$HOOK"'
        secrets = ["HOOK"]
        [[tool.wheelyard.workflow.before]]
        run = "exit 1"
        platforms = ["macos-arm64"]
        [[tool.wheelyard.workflow.after]]
        run = 'wheelyard after "$OWN" "$HOOK"'
        env = { OWN = "a: b # c" }
        jobs = ["gather"]
        """)
    repository.actions.secrets["HOOK"] = "hush"
    assert repository.outcome(PUSH) == "build"
    assert repository.commands[1] == "before $(date) '$HOME' hush"
    assert repository.commands[-1] == "after a: b # c "


def test_a_submodule_with_an_ssh_url_and_an_odd_name_is_checked_out(repository, tmp_path):
    name = "it's ${{ github.token }} [x]"
    library = Project(tmp_path / "library")
    library.write("header.h", "")
    library.commit()
    project = repository.project
    project.commit()
    project.git("clone", "--quiet", str(library.root), name)
    project.write(".gitmodules", f'[submodule "x"]\npath = {name}\nurl = git@github.com:a/b\n')
    repository.set_up("")
    # Only an HTTPS URL can be fetched: this git leads it to the folder, and has no SSH.
    real_git = shlex.quote(run("sh", "-c", "command -v git").strip())
    remote = Project(tmp_path / "helpers")
    helper = f'#!/bin/sh\nexec {real_git} remote-ext origin "git %s {library.root}"\n'
    remote.write("git-remote-https", helper).chmod(0o755)
    for program in os.scandir(run("git", "--exec-path").strip()):
        if program.name != "git-remote-https":
            (remote.root / program.name).symlink_to(program.path)
    repository.actions.env |= {"GIT_EXEC_PATH": str(remote.root), "GIT_SSH_COMMAND": "false"}
    assert repository.outcome(PUSH) == "build"
    for job in ("wheels linux-x86_64", "gather"):
        assert (repository.actions.homes[job] / "work" / name / "header.h").exists()


def test_a_run_by_hand_takes_a_short_hash_unless_a_branch_has_that_name(repository):
    repository.set_up("")
    first = repository.project.git("rev-parse", "HEAD")
    second = repository.project.commit()
    repository.project.commit()
    assert repository.outcome(by_hand(ref=first[:8])) == "build"
    assert repository.commits == {first}
    repository.project.git("branch", first[:8], second)
    repository.outcome(by_hand(ref=first[:8]))
    assert repository.commits == {second}
    assert repository.run(by_hand(ref="0123abcd"))["plan"] == "failure"


@pytest.mark.parametrize("table", ["", 'publish.github.repository = "owner/project"'])
def test_only_a_tags_plan_asks_github_about_its_release(repository, table):
    repository.set_up(table)
    for event, asks in ((TAG, True), (PUSH, False)):
        repository.outcome(event)
        assert repository.arguments_of("plan")[0].startswith("github ") == asks
