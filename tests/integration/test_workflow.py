"""The generated workflow: its linters, its shape, and its Linux steps run in order."""

import sys
from pathlib import Path

import pytest
import uv
import yaml
from support import llvm, pages
from support.actions import Actions, Context, holds
from support.project import run

from wheelyard._util.files import remove_tree

FILE = ".github/workflows/wheelyard.yml"


def generated(project):
    project.output = project.invoke("workflow")
    return yaml.safe_load((project.root / FILE).read_text())


def check_with_linters(project, actionlint):
    run(actionlint, FILE, cwd=project.root)
    run(Path(sys.executable).with_name("zizmor"), "--offline", FILE, cwd=project.root)


@pytest.fixture(scope="module")
def actionlint(locked_program):
    return locked_program("actionlint")


@pytest.fixture
def shape(project):
    def make(number):
        (project.root / "python").mkdir(exist_ok=True)
        return generated(project.configure(pages.blocks("shapes.md")[number][2]))

    return make


@pytest.mark.parametrize("number", range(4))
def test_it_passes_actionlint_and_zizmor(project, shape, actionlint, number):
    workflow = shape(number)
    check_with_linters(project, actionlint)
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert not any("${{" in step.get("run", "") for step in steps)


def cells(workflow, job):
    return workflow["jobs"][job]["strategy"]["matrix"]["include"]


def test_native_runners_and_the_locks_that_they_need(project, shape):
    runners = [cell["runner"] for cell in cells(shape(0), "wheels")]
    assert runners == ["ubuntu-24.04", "ubuntu-24.04-arm", "macos-15", "windows-2022"]
    assert "gcc-aarch64-2.28 (linux-aarch64)" in project.output
    assert "cuda-13.0 (win-64)" in project.output


def test_one_llvm_job_for_each_key_and_only_the_default_branch_saves(project):
    table = 'variants = ["a", "b", "c"]\nllvm.release = "21.1.8"\n[[tool.wheelyard.override]]\n'
    workflow = generated(project.package(table + 'when.variant = "c"\nllvm.rtti = false'))
    assert [cell["variant"] for cell in cells(workflow, "llvm")] == ["a", "c"]
    assert [cell["llvm"][-1] for cell in cells(workflow, "wheels")] == ["a", "a", "c"]
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    saves = [step for step in steps if "cache/save" in step.get("uses", "")]
    missed = {name: {"outputs": {}} for name in ("store", "ccache")}
    for event, kind, count in (
        ("push", "branch", 3),
        ("push", "tag", 0),
        ("pull_request", "branch", 0),
        ("workflow_dispatch", "branch", 0),
    ):
        context = Context(github={"event_name": event, "ref_type": kind}, steps=missed)
        assert sum(holds(step, context) for step in saves) == count


def test_only_the_default_branch_writes_a_shared_cache_on_a_server(
    project, tmp_path, cache, file_server, actionlint
):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, llvm.table(tree, f'shared-cache = "{file_server.url}"'))
    project.nox("--list"), project.commit()
    workflow = generated(project)
    check_with_linters(project, actionlint)
    job = workflow["jobs"]["llvm"]
    wanted = [
        one for one in job["steps"] if "checkout" in one.get("uses", "") or "PUSH" in str(one)
    ]
    workflow["jobs"] = {"llvm": job | {"steps": wanted, "needs": [], "if": "True"}}
    file_server.token = "a-token-for-the-cache"
    env = {"WHEELYARD_CACHE": str(cache), "WHEELYARD_CONTAINER": "never"}
    actions = Actions(tmp_path / "actions", project.root, Path(sys.executable).parent, env)
    for event, methods in (("pull_request", {"GET"}), ("push", {"GET", "PUT"})):
        secrets = {"WHEELYARD_SHARED_CACHE_TOKEN": file_server.token}
        actions.run(workflow, secrets, event_name=event, ref_type="branch")
        assert {method for method, _ in file_server.requests} == methods
    assert list(file_server.folder.glob("llvm-*.json"))


def test_check_fails_when_it_is_stale_and_a_strangers_file_is_kept(project):
    generated(project.package())
    project.invoke("workflow", "--check")
    project.edit("pyproject.toml", "pythons =", 'variants = ["a"]\npythons =')
    assert "is stale" in project.invoke("workflow", "--check", status=1)
    project.write(FILE, "name: mine\n")
    assert "not made by wheelyard" in project.invoke("workflow", status=2)


def test_a_tag_is_released_by_its_steps(project, tmp_path, own_wheel, pypi):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, llvm.table(tree), 'publish.to = "testpypi"')
    venv = tmp_path / "venv"
    run(uv.find_uv_bin(), "venv", "--seed", "--python", sys.executable, venv)
    run(uv.find_uv_bin(), "pip", "install", "--python", venv, own_wheel)
    for command in ("init", "workflow"):
        run(venv / "bin/wheelyard", command, cwd=project.root)
    project.commit(), project.git("tag", "v1.0")
    env = {k: v for k, v in pypi.job.items() if k != "HOME"}
    env |= {"WHEELYARD_CONTAINER": "never", "PYPIRC": str(tmp_path / ".pypirc")}
    actions = Actions(tmp_path / "actions", project.root, venv / "bin", env)
    workflow = yaml.safe_load((project.root / FILE).read_text())
    try:
        actions.run(workflow, event_name="push", ref_type="tag", sha="abc", token="")
        assert not (actions.folder / "job-6/.wy/store/toolchain").exists()
    finally:
        remove_tree(actions.folder)
    assert [name.split()[0] for name in actions.ran] == [
        "plan",
        "llvm",
        "wheels",
        "gather",
        "provenance",
        "publish",
        "verify",
    ]
    assert actions.log.count("from a source build") == 1
    assert actions.saved == []
    assert pypi.uploads == ["dialect-1.0-py3-none-manylinux_2_28_x86_64.whl"]
