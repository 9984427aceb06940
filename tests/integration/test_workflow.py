"""The generated workflow: its linters, and its Linux steps run with the real wheelyard."""

import sys
from pathlib import Path

import pytest
import uv
import yaml
from support import llvm, pages, workflows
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
        files.append(project.root / FILE)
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


def test_a_private_repository_releases_a_tag_by_its_steps(project, tmp_path, installed, pypi):
    tree = llvm.make_tree(tmp_path / "llvm")
    llvm.make_dialect(project, llvm.table(tree), 'publish.to = "testpypi"')
    for command in ("init", "workflow"):
        run(installed / "wheelyard", command, cwd=project.root)
    # The project's own session of this name must not run, where it could publish.
    own_session = "import nox\n@nox.session\ndef publish(session):\n    session.error()\n"
    project.edit("noxfile.py", "wheelyard.add_sessions()", f"{own_session}wheelyard.add_sessions()")
    project.commit()
    project.git("tag", "v1.0")
    env = {name: value for name, value in pypi.job.items() if name != "HOME"}
    env |= {"WHEELYARD_CONTAINER": "never", "PYPIRC": str(tmp_path / ".pypirc")}
    actions = Actions(tmp_path / "actions", project.root, installed, env)
    actions.visibility = "private"
    workflow = yaml.safe_load((project.root / FILE).read_text())
    try:
        results = actions.run(workflow, Event("push", "refs/tags/v1.0"))
        assert set(results.values()) == {"success"}, actions.log
        for job in ("gather", "publish testpypi"):
            assert not list(actions.homes[job].glob(".wy/store/toolchain/*/"))
    finally:
        remove_tree(actions.folder)
    jobs = " ".join(name.split()[0] for name in results)
    assert jobs == "plan llvm wheels gather provenance publish verify"
    assert actions.log.count("from a source build") == 1
    assert [ref for ref, _ in actions.caches] == ["refs/tags/v1.0"]
    assert pypi.uploads == ["dialect-1.0-py3-none-manylinux_2_28_x86_64.whl"]
