"""The smoke test gets every file that the commit has in `smoke.files`, or it refuses."""

import pytest
from support.project import Project

from wheelyard._core.errors import UsageError
from wheelyard._smoke import project_files

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5000\n"


@pytest.fixture
def suite(project):
    project.write("tests/test_near.py", "")
    project.write("common/test_far.py", "")
    return project.committed()


def needed(project, *listed):
    return [name.as_posix() for name in project_files.needed_files(project.root, listed)]


def refusal(project, *listed):
    with pytest.raises(UsageError) as caught:
        needed(project, *listed)
    return f"{caught.value.cause} {caught.value.fix}"


@pytest.mark.parametrize("listed", [".", "tests", "tests/sub", "tests/sub/deep", "common"])
def test_a_submodule_that_is_not_checked_out(suite, tmp_path, listed):
    submodule = Project(tmp_path / "sub")
    submodule.write("deep/test_kernel.py", "")
    submodule.commit()
    suite.git("-c", "protocol.file.allow=always", "submodule", "add", submodule.root, "tests/sub")
    (suite.root / "common/link").symlink_to("../tests/sub/deep")
    assert any(name.endswith("test_kernel.py") for name in needed(suite.committed(), listed))

    suite.git("submodule", "deinit", "--all")
    assert "a submodule that is not checked out: tests/sub." in refusal(suite, listed)
    assert needed(suite, "tests/test_near.py", "common/test_far.py")


@pytest.mark.parametrize("listed", ["tests", "tests/more"])
def test_a_sparse_checkout(suite, listed):
    suite.write("tests/more/test_it.py", "")
    suite.committed().git("sparse-checkout", "set", "--no-cone", "/*", "!/tests/more")
    assert "sparse checkout lacks: tests/more/test_it.py" in refusal(suite, listed)
    assert needed(suite, "common")


def test_a_deleted_file(suite):
    (suite.root / "tests/test_near.py").unlink()
    suite.write("tests/test_new.py", "")
    assert "deleted: tests/test_near.py" in refusal(suite, "tests")
    assert needed(suite.committed(), "tests") == ["tests/test_new.py"]


@pytest.mark.parametrize("listed", ["tests", "tests/case.mlir"])
def test_an_lfs_pointer(suite, listed):
    suite.write("tests/case.mlir", POINTER)
    assert "git lfs pull" in refusal(suite.committed(), listed)


@pytest.mark.parametrize("target", ["../common", "../../outside", "../generated"])
def test_a_link_to_a_folder_is_followed(suite, tmp_path, target):
    suite.write(".gitignore", "generated/\n")
    suite.write(f"tests/{target}/test_far.py", "far")
    (suite.root / "tests/link").symlink_to(target)
    project_files.copy(suite.committed().root, ["tests"], tmp_path / "work")
    assert (tmp_path / "work/tests/link/test_far.py").read_text() == "far"


@pytest.mark.parametrize(
    ("target", "clue"),
    [(".", "no end"), ("..", "no end"), ("../gone", "not there"), ("link", "not there")],
)
def test_a_link_that_cannot_be_followed(suite, target, clue):
    (suite.root / "tests/link").symlink_to(target)
    assert clue in refusal(suite.committed(), "tests")


def test_an_editors_lock_is_no_broken_link(suite):
    (suite.root / "tests/.#test_near.py").symlink_to("user@machine.1")
    assert needed(suite, "tests") == ["tests/test_near.py"]


def test_a_link_that_git_made_a_plain_file(suite, tmp_path):
    (suite.root / "tests/link").symlink_to("../common")
    suite.committed().git("clone", "-c", "core.symlinks=false", ".", tmp_path / "clone")
    assert "as plain files: tests/link" in refusal(Project(tmp_path / "clone"), "tests")
