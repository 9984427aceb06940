"""Versions, kinds of run, sdists and gathering."""

import re
import shutil
import tarfile

import pytest
from support.project import Project
from support.wheels import read

STAMPED = """
import os, setuptools
open("demo/built.py", "w").write(f"VERSION = {os.environ['V']!r}")
setuptools.setup()
"""
AGREES = """
build.env.V = "{version}"
smoke.run = '''python -c "import demo.built as b, importlib.metadata as m
assert b.VERSION == m.version('NAME')"'''
"""


def commit_at(project, monkeypatch, date):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{date} +0200")
    return project.commit()


def test_a_trial_has_another_name_and_version_and_the_build_agrees(project):
    extras = 'optional-dependencies = { a = ["six"], all = ["demo[a]"] }'
    project.package(AGREES.replace("NAME", "demo-try"), metadata=extras).write("setup.py", STAMPED)
    project.wheelyard("release", "--name", "demo-try", "--version", "0.0.7")
    assert project.wheel.name == "demo_try-0.0.7-py3-none-any.whl"
    assert b"Requires-Dist: demo-try[a]" in read(project.wheel, "demo_try-0.0.7.dist-info/METADATA")


def test_a_command_can_give_the_version(project):
    project.package(AGREES.replace("NAME", "demo") + 'version-command = "python v.py"')
    project.write("setup.py", STAMPED), project.write("v.py", "print('2.5rc1')")
    project.wheelyard("smoke")
    assert project.wheel.name == "demo-2.5rc1-py3-none-any.whl"
    project.write("v.py", "print('soon')")
    assert '"soon" is not a valid version' in project.wheelyard("wheels", status=2)


def test_a_tag_must_equal_the_version_and_chooses_overrides(project):
    project.package('[[tool.wheelyard.override]]\nwhen.run = "tag"\nname = "final"').commit()
    project.git("tag", "v0.9")
    assert "The tag is v0.9, and the version is 1.0" in project.wheelyard("wheels", status=1)
    project.git("tag", "v1.0")
    project.wheelyard("wheels")
    assert project.wheel.name.startswith("final-1.0")
    project.edit("pyproject.toml", '"1.0"', '"1.1"')
    assert "The tag is v0.9, v1.0, and the version is 1.1" in project.wheelyard("wheels", status=1)
    project.commit()  # Work goes on from the tag.
    project.wheelyard("wheels")
    assert project.wheel.name.startswith("demo-1.1")
    env = {"GITHUB_REF_TYPE": "tag", "GITHUB_REF_NAME": "release-1.1"}
    assert "tag-prefix" in project.wheelyard("wheels", env=env, status=1)


def test_a_second_nightly_of_a_commit_does_nothing_for_each_variant(project, pypi, monkeypatch):
    table = (
        'variants = ["a", "b"]\n[[tool.wheelyard.override]]\nwhen.variant = "b"\nname = "demo-b"'
    )
    commit_at(project.package(table), monkeypatch, "2026-03-04T07:06:07")
    nightly = ("release", "testpypi", "--nightly")
    project.wheelyard(*nightly, "--variant", "a", env=pypi.env)
    assert pypi.uploads == ["demo-1.0.dev20260304050607-py3-none-any.whl"]
    output = project.wheelyard(*nightly, env=pypi.env)
    assert re.findall(r"==> wheels (.*)", output) == ["linux-x86_64-b"]
    assert "==>" not in project.wheelyard(*nightly, env=pypi.env)
    project.wheelyard("wheels", "--nightly", env={"SOURCE_DATE_EPOCH": "1700000000"})
    assert "==>" not in project.wheelyard("publish", "testpypi", env=pypi.env)
    assert len(pypi.uploads) == 2


def test_what_only_pypi_refuses_blocks_only_pypi(project, pypi, index):
    project.package('version-suffix = "+cu130"').committed().wheelyard("release")
    assert "[local-version]" in project.wheelyard("publish", "testpypi", env=pypi.env, status=1)
    assert pypi.files() == []
    project.wheelyard("publish", index.url, env=pypi.env | {"TWINE_USERNAME": "__token__"})
    assert len(index.files()) == 1


def test_the_sdist_goes_last_and_is_known_to_build(project, pypi):
    project.package("publish.sdist = true").write("needed.txt", "")
    project.write("setup.py", "import setuptools; open('needed.txt'); setuptools.setup()")
    assert "No wheel builds from demo-1.0.tar.gz" in project.wheelyard("wheels", status=1)
    project.write("MANIFEST.in", "include needed.txt")
    project.wheelyard("release", "testpypi", "--version", "2.0", "--allow-dirty", env=pypi.env)
    assert pypi.uploads == ["demo-2.0-py3-none-any.whl", "demo-2.0.tar.gz"]
    with tarfile.open(project.root / "wheelhouse/demo-2.0.tar.gz") as sdist:
        assert b'version = "2.0"' in sdist.extractfile("demo-2.0/pyproject.toml").read()


@pytest.fixture
def machines(project, tmp_path):
    """Two checkouts, each of which has built and gated one variant."""
    table = 'variants = ["a", "b"]\n[[tool.wheelyard.override]]\nwhen.variant = "b"\nname = "b"'
    project.package(table).commit()
    copies = [Project(shutil.copytree(project.root, tmp_path / "others" / name)) for name in "ab"]
    for copy in copies:
        copy.wheelyard("release", "--variant", copy.root.name)
    return copies


def test_wheels_and_their_gates_are_gathered(project, machines, pypi, tmp_path):
    output = project.wheelyard("gather", "--from", machines[0].root, status=1)
    assert "no wheels for linux-x86_64 b" in output
    output = project.nox(
        "-s", "gather", "publish", "--", "testpypi", "--from", tmp_path / "others", env=pypi.env
    )
    assert "passed: import" not in output
    assert len(pypi.files()) == 2
    machines[1].commit()
    machines[1].wheelyard("wheels", "--variant", "b")
    output = project.wheelyard("gather", "--from", machines[1].root, status=1)
    assert "linux-x86_64-b was built from commit" in output
