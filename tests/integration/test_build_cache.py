"""A cached or incremental build gives what a clean one would, and ships nothing of wheelyard's."""

import re
import shutil
import tarfile
import uuid

import pytest
from support import wheels
from support.project import BACKEND, Project

from wheelyard._container.runners import Runners

USES_GENERATOR = "import gen; open('demo/made.txt', 'w').write(gen.TEXT)"
ASKS_LATE = "\ndef get_requires_for_build_wheel(*_): return [{!r}]\n"
STAMPS = "import os; os.system('git describe --tags --always --dirty > demo/made.txt')"
MAKES_SDIST = """
def build_sdist(folder, *_):
    import tarfile
    with tarfile.open(f"{folder}/demo-1.0.tar.gz", "w:gz") as sdist:
        sdist.add(".", "demo-1.0")
    return "demo-1.0.tar.gz"
"""


def made(project, *flags):
    project.call("wheels", *flags)
    return wheels.read(project.wheel, "demo/made.txt").decode().strip()


def is_cached(project):
    return project.plan()[0]["stages"][0]["cached"]


def as_wheel(folder, text):
    folder.mkdir(exist_ok=True)
    members = {"gen.py": f"TEXT = {text!r}".encode()}
    return f"gen @ {wheels.make_wheel(folder, members, 'py3-none-any', 'gen').as_uri()}"


def in_find_links(folder, text):
    as_wheel(folder, text)
    return "gen"


def as_folder(folder, text):
    generator = Project(folder).plain()
    generator.write("backend.py", BACKEND.replace("demo", "gen"))
    generator.edit("backend.py", 'os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]', '"1.0"')
    generator.edit("pyproject.toml", "demo", "gen")
    generator.write("gen/__init__.py", f"TEXT = {text!r}")
    return f"gen @ {folder.as_uri()}"


def as_git_branch(folder, text):
    as_folder(folder, text)
    Project(folder).commit()
    return f"gen @ git+{folder.as_uri()}@main"


def as_editable(folder, text):
    as_folder(folder, text)
    return f"-e {folder}"


@pytest.mark.parametrize("put", [as_wheel, in_find_links, as_folder, as_editable, as_git_branch])
@pytest.mark.parametrize("is_late", [False, True], ids=["listed", "late"])
def test_a_requirement_that_changes_under_one_version_is_followed(
    project, tmp_path, monkeypatch, put, is_late
):
    folder = tmp_path / "the generator" if put is not as_editable else tmp_path / "generator"
    requirement = put(folder, "old")
    if put is in_find_links:
        config = tmp_path / "uv.toml"
        config.write_text(f"no-index = true\nfind-links = [{str(folder)!r}]")
        monkeypatch.setenv("UV_CONFIG_FILE", str(config))
    project.plain().write("hook.py", USES_GENERATOR)
    if is_late:
        project.append("backend.py", ASKS_LATE.format(requirement))
    else:
        project.edit("pyproject.toml", "requires = []", f"requires = [{requirement!r}]")
    assert made(project) == "old"
    assert is_cached(project)
    put(folder, "new")
    assert made(project) == "new"
    assert is_cached(project)


def test_a_local_setuptools_requirement_is_left_as_it_was(project, tmp_path):
    generator = Project(tmp_path / "generator").package(name="gen")
    code = "import os; TEXT = str('gone.py' in os.listdir(__path__[0]))"
    generator.write("gen/__init__.py", code)
    gone = generator.write("gen/gone.py", "")
    project.plain(f'build.requires = ["gen @ {generator.root.as_uri()}"]')
    project.write("hook.py", USES_GENERATOR)
    assert made(project) == "True"
    assert is_cached(project)
    assert sorted(path.name for path in generator.root.iterdir()) == ["gen", "pyproject.toml"]
    gone.unlink()
    assert made(project) == "False"


def test_an_incremental_build_starts_anew_for_a_changed_late_requirement(project, tmp_path):
    requirement = as_wheel(tmp_path / "gen", "old")
    project.plain().write("hook.py", USES_GENERATOR)
    project.append("backend.py", ASKS_LATE.format(requirement))
    assert made(project, "--incremental") == "old"
    project.append("demo/__init__.py", "#")
    assert "going on in" in project.call("wheels", "--incremental")
    as_wheel(tmp_path / "gen", "new")
    assert "going on in" not in project.call("wheels", "--incremental")
    assert made(project, "--incremental") == "new"


def test_a_dirty_stamp_does_not_outlive_the_edit(project):
    project.plain().write("hook.py", STAMPS)
    commit = project.commit()
    project.append("pyproject.toml", "publish.patience = 5\n")
    assert made(project).endswith("-dirty")
    project.git("checkout", ".")
    assert commit.startswith(made(project))


def test_a_nightlys_own_version_does_not_make_its_stamp_dirty(project):
    project.plain().write("hook.py", STAMPS)
    assert project.commit().startswith(made(project, "--nightly"))


def test_a_tag_is_built_again_even_if_its_build_hides_that_it_read_git(project):
    project.plain().write("hook.py", f"{STAMPS}; os.utime('.git/HEAD', (0, 1))")
    commit = project.commit()
    assert commit.startswith(made(project))
    project.git("tag", "v1.0")
    assert made(project) == "v1.0"
    assert is_cached(project)


def test_an_incremental_build_with_setuptools_sees_an_edited_header(project):
    project.package().write("text.h", '#define TEXT "old text"')
    project.write("a.c", '#include "text.h"\nconst char *PyInit_a(void) { return TEXT; }')
    extension = "Extension('demo.a', ['a.c'])"
    project.write("setup.py", f"from setuptools import *\nsetup(ext_modules=[{extension}])")
    project.write("demo/gone.py", "")
    project.call("wheels", "--incremental")
    project.edit("text.h", "old", "new")
    (project.root / "demo/gone.py").unlink()
    project.call("wheels", "--incremental")
    assert b"new text" in wheels.read(project.wheel, "demo/a.cpython-310-x86_64-linux-gnu.so")
    assert "demo/gone.py" not in wheels.names(project.wheel)


def test_an_incremental_build_follows_a_name_between_folder_link_and_file(project):
    project.plain().write(
        "hook.py", "import os; open('demo/made.txt', 'w').write(os.popen(LS).read())"
    )
    project.edit("hook.py", "LS", "'cat part/a.h || cat part'")
    part = project.root / "part"
    project.write("part/a.h", "in a folder")
    assert made(project, "--incremental") == "in a folder"
    shutil.rmtree(part), project.write("other/a.h", "behind a link"), part.symlink_to("other")
    assert made(project, "--incremental") == "behind a link"
    part.unlink(), project.write("part", "a file")
    assert made(project, "--incremental") == "a file"
    part.unlink(), project.write("part/a.h", "in a folder again")
    assert made(project, "--incremental") == "in a folder again"


def test_only_the_builds_own_git_folder_is_shipped(project, tmp_path):
    inner = Project(tmp_path / "inner")
    inner.write("a.h", str(uuid.uuid4())), inner.commit()
    project.plain("publish.sdist = true").append("backend.py", MAKES_SDIST)
    copy_top = "os.path.exists('.git') and shutil.copytree('.git', 'demo/.git')"
    project.write("hook.py", f"import os, shutil; {copy_top}; os.system('git init demo/own')")
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "demo/include")
    project.commit()
    project.call("wheels")

    names = wheels.names(project.wheel)
    assert "demo/include/a.h" in names
    assert {name.partition("/.git/")[0] for name in names if "/.git/" in name} == {"demo/own"}
    assert b"include/.git" not in wheels.read(project.wheel, "demo-1.0.dist-info/RECORD")
    with tarfile.open(project.root / "wheelhouse/demo-1.0.tar.gz") as sdist:
        assert "demo-1.0/demo/include/a.h" in sdist.getnames()
        assert not [name for name in sdist.getnames() if ".git" in name.split("/")]


def test_requirements_are_chosen_for_the_containers_glibc(project, tmp_path, monkeypatch):
    (tmp_path / "links").mkdir()
    for glibc in ("2_28", "2_31"):
        members = {"gen.py": f"TEXT = {glibc!r}".encode()}
        wheels.make_wheel(tmp_path / "links", members, f"py3-none-manylinux_{glibc}_x86_64", "gen")
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{tmp_path / 'links'}']")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    project.plain('build.requires = ["gen"]').write("hook.py", USES_GENERATOR)
    assert made(project) == "2_31"

    # The choice comes before any engine is asked for, so the build itself can stay on the host.
    monkeypatch.setattr(Runners, "runner", lambda self, *_: self._context.runner)
    monkeypatch.setattr(Runners, "_wanted", lambda *_: True)
    assert made(project) == "2_28"


def test_a_toolchain_file_of_the_projects_own_does_not_drop_the_variables(project):
    configure = "cmake -B build -DCMAKE_TOOLCHAIN_FILE=own.cmake"
    project.plain(f'build.cmake.TEXT = "given"\nbuild.before = ["{configure}"]')
    lists = 'project(demo NONE)\nfile(WRITE demo/made.txt "${TEXT}")'
    project.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.26)\n{lists}")
    project.write("own.cmake", "")
    output = project.call("wheels", status=2)
    assert "CMake did not get the config's `cmake` variables" in output
    project.write("own.cmake", re.search(r"`(include.*)` to", output)[1])
    assert made(project) == "given"
