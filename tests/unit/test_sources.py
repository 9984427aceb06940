import shutil

import pytest
from support.project import Project, run

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._source.checkout import read_checkout
from wheelyard._source.sources import named_files, named_links_to_ignored, of_config, read_sources


@pytest.mark.parametrize("in_git", [True, False])
def test_only_tracked_and_unignored_files_are_inputs(project, context, in_git):
    project.write(".gitignore", "*.log\n")
    project.write("a.py", "")
    if in_git:
        project.commit()
    for name in ("new.py", "x.log", "wheelhouse/a.whl", ".nox/x", "p/__pycache__/a.pyc"):
        project.write(name, "")
    project.write("venv/pyvenv.cfg", ""), project.write("venv/bin/python", "")
    assert sorted(read_sources(context, project.root).contents) == [".gitignore", "a.py", "new.py"]


def test_contents_modes_names_and_deletions_all_move_the_digest(project, context):
    file = project.write("a.py", "1")
    project.write("b.py", ""), project.commit()
    digests = [read_sources(context, project.root).digest]
    for change in (
        lambda: file.write_text("2"),
        lambda: file.chmod(0o755),
        lambda: file.rename(file.with_name("c.py")),
        lambda: (project.root / "b.py").unlink(),
    ):
        change()
        digests.append(read_sources(context, project.root).digest)
    assert len(set(digests)) == 5


def test_outputs_are_not_uncommitted_changes(project, context):
    project.write("a.py", ""), project.configure("[tool.wheelyard]"), project.commit()
    project.write("wheelhouse/a.whl", "")
    assert not read_checkout(context, load.load(project.root)).is_dirty
    project.write("a.py", "changed")
    assert read_checkout(context, load.load(project.root)).is_dirty


def test_the_copy_has_the_history_but_not_the_credentials(project, context, tmp_path):
    project.write("python/a.py", ""), project.write("elsewhere.txt", ""), project.commit()
    project.git("tag", "--annotate", "--message", "one", "v1.2")
    project.git("config", "http.extraheader", "AUTHORIZATION: basic c2VjcmV0")
    copy = read_sources(context, project.root / "python").copy(context, tmp_path / "copy")
    assert run("git", "describe", "--dirty", cwd=copy) == "v1.2\n"
    assert "c2VjcmV0" not in run("git", "config", "--list", cwd=copy)


def test_submodules_and_files_behind_links_are_copied(project, context, tmp_path):
    inner = Project(tmp_path / "inner")
    inner.write("lib.c", "int x;"), inner.commit(), project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "third")
    (project.root / "LICENSE").symlink_to(inner.write("LICENSE", "terms"))
    project.commit()
    copy = read_sources(context, project.root).copy(context, tmp_path / "copy")
    assert (copy / "third/lib.c").read_text() == "int x;"
    assert not (copy / "LICENSE").is_symlink()
    assert (copy / "LICENSE").read_text() == "terms"


def test_an_edit_during_the_run_is_not_built_under_the_old_key(project, context, tmp_path):
    project.write("a.py", "1")
    sources = read_sources(context, project.root)
    project.write("a.py", "2")
    with pytest.raises(WheelyardError, match="changed during this run"):
        sources.copy(context, tmp_path / "copy")


def test_a_tracked_file_is_an_input_whatever_its_folder_is_called(project, context):
    names = ["pkg/wheelhouse/__init__.py", "pkg/.nox/a", "pkg/data/pyvenv.cfg", "pkg/data/bin/a"]
    for name in names:
        project.write(name, "")
    project.commit()
    project.write("pkg/wheelhouse/new.py", "")
    contents = read_sources(context, project.root).contents
    assert sorted(contents) == sorted([*names, "pkg/wheelhouse/new.py"])


def test_what_a_sparse_checkout_lacks_is_reported(project, context, capsys):
    project.write("pkg/a.py", ""), project.write("docs/index.md", ""), project.commit()
    project.git("sparse-checkout", "set", "pkg")
    assert read_sources(context, project.root).absent == ["docs/index.md"]
    assert "this sparse checkout lacks 1 tracked files" in capsys.readouterr().err
    assert read_sources(context, project.root, ("docs",)).absent == []


def add_submodule(project, inner, name):
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, name)
    project.commit()


@pytest.mark.parametrize("how", ["deinit", "deleted"])
def test_a_missing_submodule_is_reported(project, context, tmp_path, capsys, how):
    inner = Project(tmp_path / "inner")
    inner.write("lib.c", ""), inner.commit(), project.commit()
    add_submodule(project, inner, "third")
    project.git("submodule", "deinit", "--force", "third")
    if how == "deleted":
        (project.root / "third").rmdir()
    assert read_sources(context, project.root).absent == ["third"]
    assert "the submodule third is not checked out" in capsys.readouterr().err


def test_submodules_are_repositories_in_the_copy_and_need_no_update(project, context, tmp_path):
    deepest, inner = Project(tmp_path / "deepest"), Project(tmp_path / "inner")
    deepest.write("deep.c", ""), deepest.commit(), inner.commit(), project.commit()
    add_submodule(inner, deepest, "unused")  # It stays uninitialised below.
    add_submodule(project, inner, "third")
    commit = inner.git("rev-parse", "HEAD")
    shutil.rmtree(inner.root), shutil.rmtree(deepest.root)
    copy = read_sources(context, project.root).copy(context, tmp_path / "copy")
    for folder in (copy, copy / "third"):
        run("git", "submodule", "update", "--init", "--recursive", cwd=folder)
    assert run("git", "rev-parse", "HEAD", cwd=copy / "third").strip() == commit
    assert run("git", "status", "--porcelain", cwd=copy) == ""


def test_a_build_does_not_see_the_rolling_nightly_tags(project, context, tmp_path):
    project.configure("[tool.wheelyard]"), project.commit()
    for tag in ("v1.0", "nightly", "nightly-cuda-12"):
        project.git("tag", tag)
    copy = of_config(context, load.load(project.root)).copy(context, tmp_path / "copy")
    assert run("git", "tag", cwd=copy) == "v1.0\n"


def test_an_ignored_file_is_taken_only_if_it_is_named(project, context):
    project.write(".gitignore", ".env\n*.key\ngenerated/\n")
    for name in ("examples/a.txt", "examples/.env", "named.key", "generated/b", "generated/.env"):
        project.write(name, "")
    (project.root / "examples/link").symlink_to(".env")
    project.commit()
    found = named_files(context, project.root, ["examples", "named.key", "generated"], "key")
    assert list(found) == ["examples/a.txt", "named.key", "generated/b"]
    assert named_links_to_ignored(context, project.root, ["examples"]) == ["examples/link"]


def test_a_link_to_an_ignored_file_is_known_whether_or_not_that_is_there(project, context):
    project.write(".gitignore", "gen/"), project.write("gen/table.txt", "")
    targets = {"there": "gen/table.txt", "gone": "gen/b", "fine": ".gitignore", "broken": "nothing"}
    for name, target in targets.items():
        (project.root / name).symlink_to(target)
    assert read_sources(context, project.root).loose_links == ["gone", "there"]


def test_a_link_to_a_tracked_folder_brings_its_files_into_a_named_one(project, context):
    project.write("common/a.txt", "")
    project.write("examples/b.txt", "")
    (project.root / "examples/more").symlink_to("../common")
    project.commit()
    found = named_files(context, project.root, ["examples"], "key")
    assert list(found) == ["examples/b.txt", "examples/more/a.txt"]
