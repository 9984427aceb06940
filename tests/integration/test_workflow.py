"""The generated workflow: its linters, and its Linux steps run with the real wheelyard."""

import copy
import os
import sys
from pathlib import Path

import pytest
import uv
import yaml
from support import gpu, llvm, pages, workflows
from support.actions import Actions, Event
from support.project import Project, run

from wheelyard._adopt.workflow.workflow import FILE
from wheelyard._core.files import remove_tree


def test_every_documented_config_passes_actionlint_and_zizmor(tmp_path, locked_program):
    blocks = [*pages.blocks("shapes.md"), *pages.blocks("workflow.md")]
    tables = [text for _, language, text in blocks if language == "toml"]
    files = []
    for number, table in enumerate([*tables, workflows.EVERYTHING]):
        project = Project(tmp_path / str(number))
        (project.root / "python").mkdir()
        for job in workflows.generate(project.configure(table))["jobs"].values():
            assert not any("${{" in step.get("run", "") for step in job["steps"])
        files += (project.root / FILE).parent.iterdir()
    # actionlint wants to be told of a project's own runners.
    run(locked_program("actionlint"), "-ignore", 'label "(gpu|linux-64-cores)" is unknown', *files)
    run(Path(sys.executable).with_name("zizmor"), "--offline", *files)


def test_native_runners_and_the_locks_that_they_need(project):
    output = project.configure(pages.blocks("shapes.md")[0][2]).invoke("workflow")
    workflow = yaml.safe_load((project.root / FILE).read_text())
    cells = workflow["jobs"]["wheels"]["strategy"]["matrix"]["include"]
    runners = [cell["runner"] for cell in cells]
    assert runners == ["ubuntu-24.04", "ubuntu-24.04-arm", "macos-15", "windows-2022"]
    assert "gcc-aarch64-2.28 (linux-aarch64)" in output
    assert "cuda-13.0 (win-64)" in output


def test_check_fails_when_it_is_stale_and_a_strangers_file_is_kept(project):
    project.package().write(FILE, "# Made from pyproject.toml by `invoke workflow`. Do not edit.")
    project.invoke("workflow")
    project.invoke("workflow", "--check")
    project.edit("pyproject.toml", "pythons =", 'variants = ["a"]\npythons =')
    assert "is stale" in project.invoke("workflow", "--check", status=1)
    project.write(FILE, "name: mine\n")
    assert "not made by wheelyard" in project.invoke("workflow", status=2)


def test_only_the_default_branch_writes_a_shared_cache_on_a_server(
    project, tmp_path, cache, file_server
):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, llvm.table(tree, f'shared-cache = "{file_server.url}"'))
    workflow = workflows.generate(project)
    project.commit()
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    # Only the step in question runs wheelyard.
    jobs = workflow["jobs"] = {name: workflow["jobs"][name] for name in ("plan", "llvm")}
    jobs["plan"]["outputs"]["needed"] = "true"
    for job in jobs.values():
        job["steps"] = [
            step
            for step in job["steps"]
            if "checkout@" in str(step) or step.get("id") == "ref" or "PUSH" in step.get("env", ())
        ]
    file_server.token = "a-token-for-the-cache"
    env = {"WHEELYARD_CACHE": str(cache), "WHEELYARD_CONTAINER": "never"}
    actions = Actions(tmp_path / "actions", project.root, Path(sys.executable).parent, env)
    actions.secrets["WHEELYARD_SHARED_CACHE_TOKEN"] = file_server.token
    for event, methods in (
        (Event("pull_request", "refs/pull/1/merge"), {"GET"}),
        (Event("push"), {"GET", "PUT"}),
    ):
        assert set(actions.run(workflow, event).values()) == {"success"}, actions.log
        assert {method for method, _ in file_server.requests} == methods
    assert list(file_server.folder.glob("llvm-*.json"))


@pytest.fixture
def installed(tmp_path, own_wheel):
    """The programs of a virtual environment with pip and wheelyard's wheel."""
    venv = tmp_path / "venv"
    run(uv.find_uv_bin(), "venv", "--seed", "--python", sys.executable, venv)
    run(uv.find_uv_bin(), "pip", "install", "--python", venv, own_wheel)
    return venv / "bin"


RELEASE_TABLE = """
publish.to = ["testpypi", "github"]
workflow = { release-on = "github-release", release-types = "prereleased" }
[tool.wheelyard.smoke]
files = ["third_party/sub/tests", "weights.bin"]
run = "python third_party/sub/tests/weights.py"
device = { run = "python third_party/sub/tests/on_gpu.py", runs-on = ["self-hosted", "gpu"] }
"""
PRE_RELEASE = Event("release", "refs/tags/v1.0", action="prereleased")


@pytest.fixture
def repository(project, tmp_path, installed, locked_program, monkeypatch):
    """A project whose LLVM pin and tests are in a submodule, and whose test data is in Git LFS."""
    monkeypatch.setenv("PATH", str(locked_program("git-lfs").parent), prepend=os.pathsep)
    settings = Project(tmp_path).write("gitconfig", '[protocol "file"]\nallow = always\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))  # The submodule's URL is a folder.
    tree = llvm.make_tree(tmp_path / "llvm")
    submodule = Project(tmp_path / "sub")
    submodule.write("llvm-hash.txt", tree.pin)
    submodule.write("tests/weights.py", 'assert open("weights.bin").read() == "no pointer"')
    submodule.write("tests/on_gpu.py", gpu.LENIENT_TEST.replace("demo", "dialect"))
    submodule.commit()

    pin = 'commit-from = "third_party/sub/llvm-hash.txt"'
    table = llvm.table(tree).replace(f'commit = "{tree.pin}"', pin)
    llvm.make_dialect(project, table, RELEASE_TABLE).commit()
    project.git("submodule", "add", str(submodule.root), "third_party/sub")
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "*.bin")
    project.write("weights.bin", "no pointer")
    for command in ("init", "workflow"):
        run(installed / "wheelyard", command, cwd=project.root)
    # The project's own session of this name must not run, where it could publish.
    own_session = "import nox\n@nox.session\ndef publish(session):\n    session.error()\n"
    project.edit("noxfile.py", "wheelyard.add_sessions()", f"{own_session}wheelyard.add_sessions()")
    project.commit()
    project.git("tag", "v1.0")
    assert "oid sha256:" in project.git("show", "HEAD:weights.bin")
    return project


def without_the_device_job(workflow):
    """Return the workflow as an older one would be, or one that was edited by hand."""
    edited = copy.deepcopy(workflow)
    del edited["jobs"]["device"]
    gather = edited["jobs"]["gather"]
    gather["needs"].remove("device")
    gather["steps"] = [step for step in gather["steps"] if "needs.device" not in str(step)]
    return edited


def test_a_private_repository_publishes_a_pre_release_by_its_steps(
    repository, tmp_path, installed, pypi, github
):
    github.tags["v1.0"] = repository.git("rev-parse", "HEAD")
    upload_url = f"{github.url}uploads/me/demo/releases/100/assets{{?name,label}}"
    release = {"id": 100, "tag_name": "v1.0", "draft": False, "prerelease": True}
    github.releases[100] = release | {"upload_url": upload_url}
    env = {name: value for name, value in pypi.job.items() if name != "HOME"} | github.env
    env |= {"WHEELYARD_CONTAINER": "never", "PYPIRC": str(tmp_path / ".pypirc")}
    actions = Actions(tmp_path / "actions", repository.root, installed, env)
    actions.visibility = "private"
    workflow = yaml.safe_load((repository.root / FILE).read_text())
    try:
        # The device job's runner has lost its GPU.
        results = actions.run(workflow, PRE_RELEASE)
        assert " ".join(results.values()) == "success success success failure failure", actions.log
        assert "this machine has no GPU" in actions.log
        assert actions.log.count("from a source build") == 1

        edited = without_the_device_job(workflow)
        assert actions.run(edited, PRE_RELEASE, only_failed=True) == {"gather": "failure"}
        assert "have not passed smoke.device" in actions.log
        assert not pypi.uploads
        assert not github.files("v1.0")

        with gpu.machine(tmp_path / "driver") as actions.env_of_label["gpu"]:
            results = actions.run(workflow, PRE_RELEASE, only_failed=True)
        assert set(results.values()) == {"success"}, actions.log
        for job in ("gather", "publish testpypi"):
            assert not list(actions.homes[job].glob(".wy/store/toolchain/*/"))
        on_the_gpu = actions.homes["device linux-x86_64"] / ".wy"
        assert list(on_the_gpu.glob("store/*/*/bin/python"))
        assert not [*on_the_gpu.glob("store/*/*/bin/*gcc"), *on_the_gpu.glob("store/llvm/*/")]
    finally:
        remove_tree(actions.folder)
    jobs = " ".join(name.split()[0] for name in results)
    assert jobs == "device gather provenance publish verify publish verify"
    assert [ref for ref, _ in actions.caches] == ["refs/tags/v1.0"]
    wheel = "dialect-1.0-py3-none-manylinux_2_28_x86_64.whl"
    assert pypi.uploads == [wheel]
    assert wheel in github.files("v1.0")
    assert github.releases[100]["prerelease"]
