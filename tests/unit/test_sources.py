import pytest
from support.project import Project, run

from wheelyard._build.checkout import read_checkout
from wheelyard._build.sources import read_sources
from wheelyard._config import load
from wheelyard._util.errors import WheelyardError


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
