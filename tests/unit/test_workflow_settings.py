"""What the workflow's settings put into its file."""

import pytest
from support import workflows
from support.project import run

from wheelyard._util import git
from wheelyard._util.errors import UsageError

LLVM = 'llvm.release = "21.1.8"\n'


def test_a_table_from_before_these_settings_keeps_its_triggers(project):
    project.configure('[tool.wheelyard]\ntag-prefix = "py-"\npublish.nightly-to = "github"')
    events = workflows.generate(project)["on"]
    assert list(events.pop("workflow_dispatch")["inputs"]) == ["ref", "nightly"]
    assert events == {
        "pull_request": {},
        "merge_group": {},
        "push": {"branches": ["main"], "tags": ["py-v[0-9]*", "py-[0-9]*"]},
        "schedule": [{"cron": "17 3 * * *"}],
    }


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
    assert with_aws_key == {"publish-bucket-3", "verify-bucket-3"}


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
