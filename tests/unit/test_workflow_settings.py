"""What the workflow's settings put into its file."""

import pytest
import yaml
from support import workflows
from support.expressions import expand
from support.project import Project, run

from wheelyard._core import git
from wheelyard._core.errors import UsageError

LLVM = 'llvm.release = "21.1.8"\n'


def test_a_table_from_before_these_settings_keeps_its_triggers(project):
    project.configure('[tool.wheelyard]\ntag-prefix = "py-"\npublish.nightly-to = "github"')
    events = workflows.generate(project)["on"]
    assert list(events.pop("workflow_dispatch")["inputs"]) == ["ref", "nightly"]
    assert events == {
        "pull_request": {},
        "merge_group": {},
        "push": {"branches": ["main"], "tags": ["py-v[0-9]*", "py-[0-9]*"]},
    }
    timer = yaml.safe_load((project.root / workflows.SCHEDULE_FILE).read_text())
    assert timer["on"] == {"schedule": [{"cron": "17 3 * * *"}]}


def test_the_schedules_file_is_checked_and_goes_with_the_nightlies(project):
    timer = project.root / workflows.SCHEDULE_FILE
    workflows.generate(project.configure('[tool.wheelyard]\npublish.nightly-to = "github"'))
    project.edit(workflows.SCHEDULE_FILE, "17 3", "17 4")
    assert "schedule.yml is stale" in project.call("workflow", "--check", status=1)
    workflows.generate(project.configure("[tool.wheelyard]"))
    assert not timer.exists()

    timer.write_text("name: mine\n")
    workflows.generate(project)
    with pytest.raises(UsageError, match="not made by wheelyard"):
        workflows.generate(project.configure('[tool.wheelyard]\npublish.nightly-to = "github"'))
    assert timer.read_text() == "name: mine\n"


@pytest.mark.parametrize(
    ("repository", "expected"),
    [
        ("", {"publish-github"}),
        ('publish.github.repository = "me/wheels"', {"plan", "publish-github", "verify-github"}),
    ],
)
def test_the_token_for_releases_reaches_only_the_jobs_that_need_it(project, repository, expected):
    table = f'publish.to = "github"\nworkflow.github-token = "RELEASES"\n{repository}'
    jobs = workflows.generate(project.configure(f"[tool.wheelyard]\n{table}"))["jobs"]
    assert {name for name, job in jobs.items() if "secrets.RELEASES" in str(job)} == expected


def test_the_git_token_reaches_wheelyards_own_git_and_only_its_host(project, monkeypatch):
    table = 'workflow = { git-token = "FORK_TOKEN", git-host = "git.example.org" }'
    workflow = workflows.generate(project.configure(f"[tool.wheelyard]\n{LLVM}{table}"))
    (build,) = (
        step for step in workflow["jobs"]["llvm"]["steps"] if step.get("name") == "build_llvm"
    )
    assert build["env"][git.TOKEN] == "${{ secrets.FORK_TOKEN }}"
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", workflow["env"]["GIT_CONFIG_PARAMETERS"])
    monkeypatch.setenv(git.TOKEN, "a token")

    def credentials(host):
        script = f"echo url=https://{host}/llvm | git credential fill || true"
        return run("env", "-i", *map("=".join, git.env().items()), "sh", "-c", script)

    assert "password=a token" in credentials("git.example.org")
    assert "a token" not in credentials("other.example.org")


def cells(workflow, job):
    return workflow["jobs"][job]["strategy"]["matrix"]["include"]


def test_targets_with_the_same_llvm_share_its_job(project):
    override = '[[tool.wheelyard.override]]\nwhen.variant = "c"\nllvm.rtti = false'
    project.configure(f'[tool.wheelyard]\nvariants = ["a", "b", "c"]\n{LLVM}{override}')
    workflow = workflows.generate(project)
    assert [cell["variant"] for cell in cells(workflow, "llvm")] == ["a", "c"]
    assert [cell["llvm"][-1] for cell in cells(workflow, "wheels")] == ["a", "a", "c"]
    assert workflow["env"]["CCACHE_MAXSIZE"] == "1000M"


@pytest.mark.parametrize(
    ("table", "in_container"),
    [
        ('llvm.prebuilt.conda = "21.1.8"', True),
        ('llvm.launcher = "sccache"', True),
        ('llvm.prebuilt.debian = "21.1.8"', False),
        (f'llvm.prebuilt = {{ url = "https://example.org/a.tgz", sha256 = "{"0" * 64}" }}', False),
        ('llvm.prebuilt.debian = "21.1.8"\ncontainer.base = "debian:12"', True),
    ],
)
def test_a_prebuilt_that_may_need_a_newer_glibc_stays_out_of_the_image(
    project, table, in_container
):
    workflow = workflows.generate(project.configure(f"[tool.wheelyard]\n{LLVM}{table}"))
    assert bool(cells(workflow, "wheels")[0]["container"]) == in_container


def test_runners_launchers_and_rights_follow_the_settings(project):
    project.write("models/.gitattributes", "*.bin filter=lfs\n")
    project.commit()
    workflow = workflows.generate(project.configure(workflows.EVERYTHING))
    jobs = workflow["jobs"]
    assert cells(workflow, "verify-pypi")[0]["runner"] == ["self-hosted", "linux"]
    for_later = cells(workflow, "llvm-for-later")
    assert {cell["launchers"] for cell in for_later} == {"sccache"}
    assert "macos-15-xlarge" in [cell["runner"] for cell in for_later]
    assert "LAUNCHERS" in str(jobs["llvm"]["steps"])
    assert jobs["wheels"]["steps"][1]["with"]["lfs"]
    with_identity = {name for name, job in jobs.items() if "id-token" in job["permissions"]}
    assert with_identity == {"provenance", "publish-pypi"}
    with_aws_key = {name for name, job in jobs.items() if "AWS_SECRET" in str(job)}
    assert {name[:-9] for name in with_aws_key} == {
        "publish-bucket-bucket-nightly",
        "verify-bucket-bucket-nightly",
    }
    for job in ("gather", "publish-pypi"):  # The smoke test's files count in its verdict.
        assert "'lfs': True" in str(jobs[job]["steps"])


def test_every_job_that_reads_the_config_has_the_submodules(project):
    project.write(".gitmodules", '[submodule "x"]\npath = third_party/x\nurl = ../x\n')
    jobs = workflows.generate(project.configure("[tool.wheelyard]"))["jobs"]
    lacking = [name for name, job in jobs.items() if "third_party/x" not in str(job["steps"])]
    assert lacking == ["provenance"]


def environments(project, table):
    """Return each publishing job's environment, by its destination."""
    jobs = workflows.generate(project.configure(f"[tool.wheelyard.publish]\n{table}"))["jobs"]
    publishing = [job for name, job in jobs.items() if name.startswith("publish-")]
    return {job["steps"][-1]["env"]["DESTINATION"]: job["environment"] for job in publishing}


def test_an_environment_follows_its_destination_alone(project):
    url = "https://example.org/a/b/"
    alone = environments(project, f'to = ["{url}"]')
    assert alone[url].startswith("index-example-org-a-b-")
    alike = ["https://example.org/a-b/", "http://example.org/a/b/", "https://example.org/A/b/"]
    among_others = environments(project, f'to = {alike}\nnightly-to = ["{url}"]')
    assert among_others[url] == alone[url]
    assert len(set(among_others.values())) == 4
    with_login = environments(project, 'to = ["https://me:word@example.org/a/b"]')
    assert list(with_login.values()) == [alone[url]]


def test_a_bucket_at_another_service_has_another_environment(project):
    table = 'to = ["s3://wheels"]\n'
    moved = table + 'static.endpoint = "https://example.org"'
    assert environments(project, table) != environments(project, moved)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('publish.to = "folder:/srv/whl"', "GitHub's own runner"),
        ('publish.nightly-to = "folder:/whl"\nworkflow.runner = "ubuntu-24.04"', "GitHub's own"),
        ('publish.to = "folder:site/whl"\nworkflow.runner = "self-hosted"', "the job's checkout"),
        ('workflow = { release-on = "manual", manual-to = "local" }', "cannot publish to local"),
    ],
)
def test_a_destination_that_the_runner_throws_away_is_refused(project, table, expected):
    with pytest.raises(UsageError, match=expected):
        workflows.generate(project.configure(f"[tool.wheelyard]\n{table}"))
    assert not (project.root / ".github").exists()


def test_a_folder_is_published_and_verified_on_the_machine_that_has_it(project):
    table = '[tool.wheelyard]\npublish.to = "folder:/srv/whl"\nworkflow.runner = "web-host"'
    workflow = workflows.generate(project.configure(table))
    publish, verify = (name for name in workflow["jobs"] if "folder" in name)
    assert (
        workflow["jobs"][publish]["runs-on"] == cells(workflow, verify)[0]["runner"] == "web-host"
    )
    guard = workflow["jobs"][publish]["steps"][0]
    assert (guard["if"], guard["run"]) == ("runner.environment == 'github-hosted'", "exit 1")


def test_an_action_can_get_a_buckets_keys_with_the_jobs_identity(project):
    table = 'publish.to = "s3://wheels"\nworkflow.before = { uses = "./role", jobs = "publish" }'
    jobs = workflows.generate(project.configure(f"[tool.wheelyard]\n{table}"))["jobs"]
    (job,) = (job for name, job in jobs.items() if name.startswith("publish-"))
    assert job["permissions"]["id-token"] == "write"
    key = job["steps"][-1]["env"]["AWS_ACCESS_KEY_ID"]
    assert expand(key, {"secrets": {}, "env": {"AWS_ACCESS_KEY_ID": "exported"}}) == "exported"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('schedule = "0 4 * * *"', "schedule has no effect"),
        ('schedule = "daily"', "five cron fields"),
        ('manual-to = "pypi"', 'add "manual"'),
        ('release-on = ["tag", "github-release"]', "publish twice"),
        ('build-on = "pull_request"', "one of pull-request"),
        ('paths = "a"\npaths-ignore = "b"', "only one of paths"),
        ('tags = "${{ github.ref }}"', "never becomes an expression"),
        ('before.run = "echo ${{ github.head_ref }}"', "never becomes an expression"),
        ('env.A = "${{ secrets.A }}"', "env.A must not hold"),
        ('after = { uses = "./a", with.key = "${{ secrets.A }}" }', "with.key must not hold"),
        ('llvm-runners.linux-x86_64 = ["${{ vars.A }}"]', "llvm-runners.linux-x86_64 must not"),
        ('before.uses = "someone/action@main"', "owner/name@COMMIT"),
        (
            'after = { run = "true", jobs = "gather", platforms = "linux-x86_64" }',
            "only in the jobs",
        ),
        ('git-token = "ghp_pasted"', "the name of a secret"),
        ('pull-request.variants = "gpu"', "no build for:\n  - gpu"),
        ('pull-request.platforms = "macos-arm64"', "no build for:\n  - macos-arm64"),
        ("runners.linux-x86_64 = []", "needs a label"),
        ("timeout-minutes = 20", "at least 60"),
        ('env.ARCH = "arm"', "uses itself"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(project, table, expected):
    with pytest.raises(UsageError, match=expected):
        workflows.generate(project.configure(f"[tool.wheelyard.workflow]\n{table}"))


def test_a_matrix_with_nothing_in_it_is_refused(project):
    table = '[tool.wheelyard]\n[[tool.wheelyard.override]]\nwhen.platform = "*"\nskip = true'
    with pytest.raises(UsageError, match="nothing to build"):
        workflows.generate(project.configure(table))


@pytest.mark.parametrize(
    ("setting", "is_needed"),
    [
        ("", False),
        ('smoke.files = ["third_party"]', True),
        ('smoke.files = ["tests"]', True),
        ('smoke.requirements-files = ["third_party/x/requirements.txt"]', True),
        ('llvm = { release-from = "third_party/x/pin", prebuilt.conda = "21.1.8" }', True),
    ],
)
def test_a_left_out_submodule_is_checked_out_if_a_setting_names_its_files(
    project, setting, is_needed
):
    project.write(".gitmodules", '[submodule "x"]\npath = third_party/x\nurl = ../x\n')
    project.write("third_party/x/pin", "llvmorg-21.1.8")
    project.write("tests/a.py", "").with_name("suite").symlink_to("../third_party/x")
    project.configure(f'[tool.wheelyard]\nleave-out = ["third_party/x"]\n{setting}')
    assert ("third_party/x" in str(workflows.generate(project)["jobs"]["gather"])) == is_needed


def test_a_project_in_a_folder_gets_a_workflow_at_the_top_of_its_repository(project):
    for name in ("packages/cc/llvm", "packages/other/data"):
        for key, value in (("path", name), ("url", "https://example.org/x")):
            project.git("config", "--file", ".gitmodules", f"submodule.{name}.{key}", value)
    inner = Project(project.root / "packages/cc").configure("[tool.wheelyard]")
    project.commit()
    file = "../../.github/workflows/wheelyard-packages-cc.yml"
    jobs = workflows.generate(inner, file=file)["jobs"]
    for job in jobs.values():
        for step in job["steps"]:
            script = step.get("run", "")
            is_ours = script.startswith("wheelyard") or "$PIN" in script
            assert step.get("working-directory") == ("packages/cc" if is_ours else None)
            if "submodule update" in script:
                assert script.endswith(" -- packages/cc/llvm")
    assert "packages/cc/llvm" in str(jobs["wheels"])
    download, attest = jobs["provenance"]["steps"]
    assert download["with"]["path"] == "packages/cc/wheelhouse"
    assert attest["with"]["subject-path"].startswith("packages/cc/wheelhouse/*.whl")
