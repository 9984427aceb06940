"""Where a checkout is not its commit, although `git status` is clean. Nothing is built."""

import tarfile

import pytest
from support.project import Project

from wheelyard._build import sdist_leftovers
from wheelyard._config import load
from wheelyard._source.checkout import read_checkout
from wheelyard._source.sources import of_config


def sources(project, context):
    return of_config(context, load.load(project.root))


def test_what_a_clean_filter_drops_is_uncommitted(project, context):
    project.plain().write(".gitattributes", "demo/*.cfg filter=scrub\n")
    project.write("demo/a.cfg", "A\n"), project.write("demo/b.cfg", "B\n"), project.commit()
    project.git("config", "filter.scrub.clean", "sed /^TOKEN/d")
    project.append("demo/a.cfg", "TOKEN\n"), project.git("add", "demo")
    assert project.git("status", "--porcelain") == ""
    assert read_checkout(context, load.load(project.root)).uncommitted_inputs == ["demo/a.cfg"]


def test_a_filter_that_loses_nothing_hides_nothing(project, context):
    project.plain().commit()
    for direction in ("clean", "smudge"):
        project.git("config", f"filter.rot13.{direction}", "tr a-z n-za-m")
    project.write(".gitattributes", "*.cfg filter=rot13\n"), project.write("demo/a.cfg", "key\n")
    project.commit()
    assert read_checkout(context, load.load(project.root)).uncommitted_inputs == []


def test_without_file_modes_the_executable_bit_is_gits(project, context, tmp_path):
    project.plain().write("run.sh", "").chmod(0o755)
    project.commit(), project.git("config", "core.fileMode", "false")
    (project.root / "run.sh").chmod(0o644), (project.root / "backend.py").chmod(0o755)
    copy = sources(project, context).copy(context, tmp_path / "copy")
    modes = [(copy / name).stat().st_mode & 0o777 for name in ("run.sh", "backend.py")]
    assert modes == [0o755, 0o644]


def test_a_link_that_was_checked_out_as_a_file_is_lacking(project, context):
    (project.plain().root / "link").symlink_to("backend.py")
    project.commit(), project.git("config", "core.symlinks", "false")
    (project.root / "link").unlink(), project.git("checkout", "link")
    assert sources(project, context).absent == ["link"]


@pytest.fixture
def linked(project, tmp_path):
    """A project that links into a submodule, which is not checked out."""
    inner = Project(tmp_path / "inner")
    inner.write("table.dat", ""), inner.commit()
    project.write("python/a.py", ""), project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "third")
    (project.root / "python/table.dat").symlink_to("../third/table.dat")
    (project.root / "python/broken").symlink_to("../nowhere")
    project.commit(), project.git("submodule", "deinit", "--force", "third")
    return project


def test_a_link_out_of_the_project_into_a_missing_submodule_is_lacking(linked, context):
    found = sources(linked.configure('[tool.wheelyard]\nsource = "python"'), context)
    assert (found.absent, found.loose_links) == (["table.dat"], [])


def test_a_link_into_a_left_out_submodule_needs_the_build_to_make_its_target(linked, context):
    found = sources(linked.plain('leave-out = ["third"]'), context)
    assert (found.absent, found.loose_links) == ([], ["python/table.dat"])


def test_an_sdist_of_the_commit_loses_what_the_build_did_not_get(project, context, tmp_path):
    project.plain('leave-out = ["private", "made"]')
    project.write("private/notes.txt", ""), project.write("made/a.txt", ""), project.commit()
    sdist = tmp_path / "demo-1.0.tar.gz"
    project.git("archive", "--prefix=demo-1.0/", "--output", sdist, "HEAD")
    copy = sources(project, context).copy(context, tmp_path / "copy")
    Project(copy).write("made/a.txt", "")
    sdist_leftovers.remove(context, load.load(project.root), sdist, copy, ".")
    with tarfile.open(sdist) as opened:
        names = {name.removeprefix("demo-1.0/") for name in opened.getnames()}
    assert {"backend.py", "made/a.txt"} <= names
    assert not {"private", "private/notes.txt"} & names
