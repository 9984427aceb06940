"""The private repository of a build's copy says what the checkout's says."""

import os

import pytest
from support.project import run

from wheelyard._source.sources import read_sources

NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def described(project, context, folder):
    """Return what a build, with its empty home, would get from git."""
    copy = read_sources(context, project.root).copy(context, folder)
    for file in copy.glob("*.*"):
        file.touch()  # So that git has to compare the contents.
    return run("git", "describe", "--tags", "--dirty", cwd=copy, env=NO_SETTINGS).strip()


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_the_users_default_formats_do_not_shape_the_copy(
    project, context, tmp_path, monkeypatch, algorithm
):
    project.git("init", f"--object-format={algorithm}")
    project.write("a.txt", ""), project.commit(), project.git("tag", "v1.0")
    other = "sha256" if algorithm == "sha1" else "sha1"
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for number, (key, value) in enumerate({"Object": other, "Ref": "reftable"}.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", f"init.default{key}Format")
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    assert described(project, context, tmp_path / "copy") == "v1.0"


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_filtered_file_is_edited_only_if_the_checkout_says_so(
    project, context, tmp_path, monkeypatch, scope
):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    project.git("init")
    for key, value in {"user.name": "a", "user.email": "a@example.org"}.items():
        project.git("config", key, value)
    # As with Git LFS, what is committed is not what is checked out.
    project.git("config", scope, "filter.lfs.clean", "cksum")
    project.write(".gitattributes", "*.bin filter=lfs")
    project.write("weights.bin", "one"), project.commit(), project.git("tag", "v1.0")
    assert described(project, context, tmp_path / "clean") == "v1.0"
    project.write("weights.bin", "edited")
    assert described(project, context, tmp_path / "edited") == "v1.0-dirty"


def test_our_own_edit_is_hidden_in_a_copy_for_a_container(project, context, tmp_path):
    project.write("a.txt", "one"), project.commit()
    sources = read_sources(context, project.root)
    copy = sources.copy(context, tmp_path / "copy", for_container=True)
    (copy / "a.txt").write_text("edited")
    sources.history.hide_false_edits(context, copy)
    assert "h a.txt" in run("git", "ls-files", "-v", cwd=copy)


def test_a_shallow_clones_copy_knows_where_its_history_ends(project, context, tmp_path):
    project.write("a.py", "")
    project.commit()
    head = project.commit()
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", "--depth=1", project.root.as_uri(), clone)
    copy = read_sources(context, clone).copy(context, tmp_path / "copy")
    assert run("git", "rev-list", "HEAD", cwd=copy, env=NO_SETTINGS).split() == [head]
