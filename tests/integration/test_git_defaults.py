"""A new git with the defaults of Git 3, SHA-256 and reftable, which Debian's git cannot set."""

import os

import pytest
from support.project import Project, run
from support.publisher import Publisher

from wheelyard._source.sources import read_sources


@pytest.fixture
def use_git_3(locked_program, tmp_path, monkeypatch):
    """Call it once the test's own repositories are made."""

    def use():
        settings = "[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n"
        (tmp_path / "gitconfig").write_text(settings)
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
        monkeypatch.setenv("PATH", str(locked_program("git").parent), prepend=os.pathsep)
        control = Project(tmp_path / "control")
        control.git("init")
        formats = control.git("rev-parse", "--show-object-format", "--show-ref-format")
        assert formats.split() == ["sha256", "reftable"]

    return use


def test_a_builds_copy_still_has_its_tag(project, context, tmp_path, use_git_3):
    project.write("a.txt", ""), project.commit(), project.git("tag", "v1.0")
    use_git_3()
    copy = read_sources(context, project.root).copy(context, tmp_path / "copy")
    assert run("git", "describe", "--tags", "--dirty", cwd=copy).strip() == "v1.0"


def test_the_pages_still_reach_a_repository_of_sha1(project, github, monkeypatch, use_git_3):
    for name, value in github.env.items():
        monkeypatch.setenv(name, value)
    repository = github.repository()
    use_git_3()
    Publisher(project.package(), "github-pages").publish()
    assert "demo-1.0" in run("git", "show", "gh-pages:simple/demo/index.html", cwd=repository)
