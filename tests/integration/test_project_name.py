"""Nightlies and `promote` for projects whose name only the build backend knows."""

import uuid

import pytest
from support.project import Project
from support.publisher import nightly_version

CONFIG = '[build-system]\nrequires = ["setuptools"]\n[tool.wheelyard]\npythons = ["3.10"]\n'
DECLARATIONS = {
    "setup.py": "import setuptools\nsetuptools.setup(name='{0}', version='1.0', packages=['{0}'])",
    "setup.cfg": "[metadata]\nname = {0}\nversion = 1.0\n[options]\npackages = {0}\n",
}


@pytest.fixture(autouse=True)
def commits_of_one_time(monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00 +0000")


def declare(project, name, file):
    project.write("pyproject.toml", CONFIG)
    project.write(file, DECLARATIONS[file].format(name))
    project.write(f"{name}/__init__.py", f"# {uuid.uuid4()}\n")
    return project


def test_two_projects_of_one_commit_each_publish_and_promote_their_own(project, tmp_path):
    first = declare(Project(project.root / "first"), "first", "setup.py")
    second = declare(Project(project.root / "second"), "second", "setup.cfg")
    project.commit()
    index = f"folder:{tmp_path / 'site'}"
    for each in (first, second):
        each.wheelyard("release", index, "--nightly")
    assert len(list(tmp_path.glob("site/**/*.whl"))) == 2
    output = second.wheelyard("release", index, "--nightly")
    assert "already has this commit's nightly" in output
    assert "==> wheels" not in output
    second.wheelyard("promote", "--from", index, nightly_version(1))
    assert second.wheel.name == "second-1.0-py3-none-any.whl"


def test_a_nightly_of_uncommitted_work_is_not_promoted_however_it_was_uploaded(project, index):
    declare(project, "demo", "setup.cfg").commit()
    project.write("demo/__init__.py", f"# Unfinished {uuid.uuid4()}\n")
    project.wheelyard("wheels", "--nightly")
    project.wheel.rename(index.folder / project.wheel.name)
    output = project.wheelyard("promote", "--from", index.url, nightly_version(1), status=1)
    assert "built from uncommitted work" in output
