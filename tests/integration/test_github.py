"""GitHub releases and tool archives."""

import hashlib

import pytest
from support.github import TOKEN
from support.project import logs_in, run

from wheelyard._core.files import remove_tree

CMAKE = """
cmake_minimum_required(VERSION 3.26)
project(demo LANGUAGES C)
add_library(core SHARED core.c)
add_library(dev SHARED core.c)
set_target_properties(dev PROPERTIES SOVERSION 3)
add_executable(shipped main.c)
add_executable(internal main.c)
target_link_libraries(shipped core)
target_link_libraries(internal dev)
install(TARGETS shipped core DESTINATION demo)
"""
PLATFORM_WHEEL = """
import setuptools, sysconfig
setuptools.setup(options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}})
"""
TOOLS = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "demo"
version = "1.0"
[tool.scikit-build]
wheel.py-api = "py3"
build-dir = "build"
[tool.wheelyard]
pythons = ["3.10"]
[tool.wheelyard.archive]
from-wheel = ["demo/shipped"]
from-build = ["build/internal"]
files = ["NOTES.md"]
run = ["shipped", "internal"]
"""


def sums_are_right(files):
    sums = files.pop("SHA256SUMS").decode()
    return sums == "".join(f"{hashlib.sha256(files[n]).hexdigest()}  {n}\n" for n in sorted(files))


def test_a_tagged_release_is_a_draft_until_it_is_whole(project, github, cache):
    project.package('version-suffix = "+cpu"\npublish.github.notes = "NOTES.md"')
    project.write("NOTES.md", "What is new.")
    commit = project.commit()
    project.git("tag", "v1.0")
    github.releases.update(
        {-n: {"id": -n, "tag_name": f"v0.{n}", "draft": True} for n in range(1, 6)}
    )
    faults = iter([502, 429])
    github.before = lambda method, name: next(faults, None) if name == "SHA256SUMS" else None
    output = project.wheelyard("release", "github", env=github.env)
    whole = ["demo-1.0+cpu-py3-none-any.whl", "SHA256SUMS"]
    assert all(seen["v1.0"] == whole for seen in github.seen if seen)
    assert sums_are_right(github.files("v1.0"))
    (release,) = (found for found in github.releases.values() if found["tag_name"] == "v1.0")
    assert (release["prerelease"], release["make_latest"]) == (False, "true")
    assert release["body"].startswith("What is new.")
    assert github.tags == {"v1.0": commit}
    assert not any(TOKEN in text for text in (output, *logs_in(cache)))


def test_a_release_that_is_built_again_replaces_no_asset(project, github):
    github.digests = False
    project.package().commit()
    project.wheelyard("release", "github", env=github.env)
    released = github.files("v1.0")
    project.wheelyard("wheels", env={"SOURCE_DATE_EPOCH": "1700000000"})
    assert "other contents" in project.wheelyard("publish", "github", env=github.env, status=1)
    assert github.files("v1.0") == released
    assert sums_are_right(released)
    project.commit()
    assert "of another commit" in project.wheelyard("release", "github", env=github.env, status=1)


def test_nightlies_roll_for_each_variant_and_only_the_last_stay(project, github, monkeypatch):
    project.package('variants = ["cpu"]\npublish.nightly-keep = 2')
    for day in (1, 2, 3):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-0{day}T00:00:00 +0000")
        commit = project.commit()
        project.wheelyard("release", "github", "--nightly", env=github.env)
    files = github.files("nightly-cpu")
    assert sums_are_right(files)
    assert sorted(files) == [f"demo-1.0.dev2026010{day}000000-py3-none-any.whl" for day in (2, 3)]
    assert github.tags == {"nightly-cpu": commit}
    (release,) = github.releases.values()
    assert (release["prerelease"], release["make_latest"]) == (True, "false")
    changes = github.changes
    assert "==>" not in project.wheelyard("release", "github", "--nightly", env=github.env)
    assert github.changes == changes


@pytest.mark.parametrize(("name", "status"), [("GITHUB_TOKEN", 1), ("GITHUB_REPOSITORY", 2)])
def test_what_is_missing_is_reported_before_any_work(project, github, name, status):
    project.package().committed().wheelyard(
        "release", "github", env=github.env | {name: ""}, status=status
    )
    assert project.wheels == []


def test_a_tool_archive_runs_with_the_build_tree_gone(project, github, tmp_path):
    project.configure(TOOLS).write("CMakeLists.txt", CMAKE)
    project.write("core.c", "int answer(void) { return 42; }")
    project.write(
        "main.c", '#include <stdio.h>\nint answer(void); int main() { printf("%d", answer()); }'
    )
    project.write("demo/__init__.py", "")
    project.write("NOTES.md", "Hello")
    project.commit()
    output = project.wheelyard("release", "github", env=github.env)
    assert "passed: internal --help with glibc 2.28" in output
    assert [file.name for file in project.root.glob("wheelhouse/[!.]*")] == [project.wheel.name]
    stem = "demo-1.0-linux-x86_64"
    (tmp_path / "tool.tar.gz").write_bytes(github.files("v1.0")[f"{stem}.tar.gz"])
    project.edit("pyproject.toml", '"internal"]', '"false"]')
    assert "false failed" in project.wheelyard("publish", "github", env=github.env, status=1)
    remove_tree(project.root)
    run("tar", "-xf", "tool.tar.gz", cwd=tmp_path)
    assert [run(tmp_path / stem / "bin" / name) for name in ("shipped", "internal")] == ["42"] * 2
    assert (tmp_path / stem / "NOTES.md").read_text() == "Hello"


def test_a_nightly_that_lacks_a_platform_is_not_skipped(project, github):
    """With no platforms listed, each machine publishes what it has built."""
    project.package().write("setup.py", PLATFORM_WHEEL)
    project.commit()
    project.wheelyard("release", "github", "--nightly", env=github.env)
    plan = ("plan", "github", "--nightly", "--json", "--arch")
    assert '"needed": false' in project.wheelyard(*plan, "x86_64", env=github.env)
    assert '"needed": true' in project.wheelyard(*plan, "aarch64", env=github.env)
    project.wheelyard("release", "github", "--nightly", "--arch", "aarch64", env=github.env)
    files = github.files("nightly")
    assert sums_are_right(files)
    assert sorted(name.rpartition("_28_")[2] for name in files) == ["aarch64.whl", "x86_64.whl"]
