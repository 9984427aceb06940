"""`compare` as a stage: what each destination is compared with, and what that stops."""

import pytest
from support.ranges import ranged_index
from support.wheels import make_wheel

PURE = {"demo/__init__.py": ""}
NATIVE = PURE | {"demo/libdemo.so": ""}
LINUX = "py3-none-manylinux_2_28_x86_64"


@pytest.fixture
def login(index, monkeypatch):
    monkeypatch.setenv("TWINE_USERNAME", "__token__")
    monkeypatch.setenv("TWINE_PASSWORD", index.token)


@pytest.fixture
def built(project):
    project.plain().committed().call("wheels")
    return project


@pytest.fixture
def mirror(built, tmp_path, monkeypatch):
    """PyPI's mirror, with the project that `init` found."""
    built.append("pyproject.toml", 'compare.project = "demo"\n')
    with ranged_index(tmp_path / "mirror") as served:
        monkeypatch.setenv("PIP_INDEX_URL", f"{served.url}simple")
        yield served


def test_a_loss_stops_the_upload_until_it_is_waived(built, index, login):
    last = make_wheel(index.folder, NATIVE, LINUX, version="0.9")
    assert "all the native code of demo 0.9" in built.call("publish", index.url, status=1)
    assert "stops the upload" in built.call("compare", index.url, status=1)
    assert index.files() == [last]
    waivers = (
        '[{ lost = "native-code", reason = "Pure now." }, { lost = "binary", reason = "So." }]'
    )
    built.append("pyproject.toml", f"compare.waive = {waivers}\n")
    assert "waived: Pure now." in built.call("publish", index.url)
    assert len(index.files()) == 2


def test_a_backport_is_not_held_to_a_later_release(built, index, login):
    make_wheel(index.folder, NATIVE, LINUX, version="2.0")
    assert "no release of demo below 1.0" in built.call("compare", index.url)


def test_a_rehearsal_stops_only_for_what_its_wheels_lost(built, mirror, index, monkeypatch):
    make_wheel(mirror.folder, PURE, "py3-none-any")
    (mirror.folder / "demo-1.0.tar.gz").write_text("sources")
    assert "not in this rehearsal" in built.call("compare")
    monkeypatch.setenv("TWINE_REPOSITORY_URL", index.url)
    assert "the sdist of demo 1.0" in built.call("compare", "testpypi", status=1)
    make_wheel(mirror.folder, NATIVE, LINUX)
    assert "all the native code" in built.call("compare", "local", status=1)


def test_only_a_rehearsal_goes_on_without_the_index(built, mirror, index, monkeypatch):
    assert "which compare.project names" in built.call("compare", status=1)
    mirror.status = 403
    assert "warning: this rehearsal was not compared" in built.call("compare")
    monkeypatch.setenv("TWINE_REPOSITORY_URL", index.url)
    assert "403" in built.call("compare", "testpypi", status=1)
    assert "403" in built.call("compare", mirror.url, status=1)


def test_a_rehearsal_asks_no_index_unless_a_project_is_named(built, mirror):
    built.edit("pyproject.toml", 'compare.project = "demo"\n', "")
    mirror.status = 403
    output = built.call("compare")
    assert "compare.project is not set" in output
    assert "warning" not in output


def test_each_variant_is_held_to_its_own_last_release(project, index):
    project.plain(
        """
        variants = ["plain", "more"]
        override = [{ when = { variant = "more" }, version-suffix = ".post1" }]
        """
    ).committed().call("wheels")
    make_wheel(index.folder, PURE, "py3-none-any", version="0.9")
    make_wheel(index.folder, PURE | {"more.py": ""}, "py3-none-any", version="0.9.post1")
    output = project.call("compare", index.url, status=1)
    assert "demo 1.0 beside 0.9 at" in output
    assert "demo 1.0.post1 beside 0.9.post1 at" in output
    assert output.count("the package more of") == 1
