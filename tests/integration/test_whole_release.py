"""What `gather`, the gates and `plan` make of a wheelhouse/ or an index with several builds."""

import dataclasses
import json
import shutil

import pytest
from support.project import Project

from wheelyard._release.wheelhouse import Wheelhouse

VARIANTS = """
variants = ["a", "b"]
[[tool.wheelyard.override]]
when.variant = "b"
name = "demo-b"
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("whole") / "project").plain(VARIANTS).committed()
    project.call("wheels")
    return project


@pytest.fixture
def built(original, tmp_path):
    return Project(shutil.copytree(original.root, tmp_path / "built"))


def test_a_nightly_and_another_build_are_no_release_and_no_gate_guesses(built):
    built.call("wheels", "--variant", "b", "--nightly")
    assert "are of differing kinds of run" in built.call("gather", status=1)
    assert "holds builds of differing kinds" in built.call("check-size", status=2)
    assert "==> wheels" not in built.call("check-size", "--variant", "b")


def test_wheels_that_came_without_their_records_are_not_gathered(built, tmp_path):
    shutil.copytree(built.root / "wheelhouse", tmp_path / "in", ignore=shutil.ignore_patterns(".*"))
    assert "with its hidden files" in built.call("gather", "--from", tmp_path / "in", status=2)


def test_a_build_that_was_cut_off_is_not_gathered(built):
    wheelhouse = Wheelhouse(built.root / "wheelhouse")
    wheelhouse.save(dataclasses.replace(wheelhouse.target_builds()[0], finished=False))
    assert "did not finish" in built.call("gather", status=1)


def test_a_record_names_no_file_outside_its_folder(built):
    record = built.root / "wheelhouse/.wheelyard/linux-x86_64-a.batch.json"
    fields = json.loads(record.read_text())
    fields["files"][0]["file"] = "../pyproject.toml"
    record.write_text(json.dumps(fields))
    assert "batch.json is damaged" in built.call("gather", status=1)


def test_a_plan_needs_a_nightly_until_the_index_has_every_variant(built, index, monkeypatch):
    monkeypatch.setenv("TWINE_USERNAME", "__token__")
    monkeypatch.setenv("TWINE_PASSWORD", index.token)
    built.call("wheels", "--nightly")
    for wheel in built.wheels:
        assert '"needed": true' in built.call("plan", index.url, "--nightly", "--json")
        shutil.copy(wheel, index.folder)
    assert '"needed": false' in built.call("plan", index.url, "--nightly", "--json")


def test_gather_puts_no_other_kind_of_build_in_the_place_of_a_current_one(project, tmp_path):
    nightlies = f"folder:{tmp_path / 'nightlies'}"
    project.plain().committed().call("release", nightlies, "--nightly")
    version = project.wheel.name.split("-")[1]
    shutil.copytree(project.root / "wheelhouse", tmp_path / "nightly")
    project.call("promote", version, "--from", nightlies)
    assert "holds the promoted 1.0" in project.call(
        "gather", "--from", tmp_path / "nightly", status=2
    )
    shutil.move(project.root / "wheelhouse", tmp_path / "promoted")
    project.git("tag", "v1.0")
    project.call("wheels")
    of_the_tag = project.wheel.read_bytes()

    for other, named in (("nightly", "a nightly build"), ("promoted", "the promoted 1.0")):
        output = project.call("gather", "--from", tmp_path / other, status=2)
        assert "holds a tag build" in output
        assert named in output
        assert project.wheel.read_bytes() == of_the_tag

    shutil.rmtree(project.root / "wheelhouse")
    project.call("gather", "--from", tmp_path / "promoted")


@pytest.mark.parametrize("is_submodule", [False, True])
def test_tests_that_no_build_gets_have_to_be_the_commits_too(project, tmp_path, is_submodule):
    project.plain('leave-out = ["suite"]\nsmoke.files = ["suite"]').commit()
    suite = Project(project.root / "suite")
    suite.write("test.py", "")
    if is_submodule:
        suite.commit()
        project.git("submodule", "add", "./suite", "suite")
    project.commit()
    suite.write("test.py", "# Another test.")
    if is_submodule:
        suite.commit()
    output = project.call("release", f"folder:{tmp_path / 'index'}", status=1)
    assert "uncommitted work: suite" in output
    assert not list(tmp_path.glob("index/**/*.whl"))
