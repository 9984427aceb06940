"""`bump-llvm`, `cache.list` and `cache.prune`, and what the commands say of wrong flags."""

import os

import pytest
from support.project import Project
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.store import Store, key_of


@pytest.fixture
def fork(tmp_path):
    """A repository with the tag of a release, and a later commit on its branch."""
    fork = Project(tmp_path / "llvm-project")
    fork.released = fork.commit()
    fork.git("tag", "--annotate", "--message", "A release", "llvmorg-22.1.9")
    fork.head = fork.commit()
    return fork


def test_bump_llvm_moves_the_release_with_the_commit_only_for_a_release_tag(project, fork):
    table = f'repository = "{fork.root}"\nrelease = "21.1.8"  # Ours.\nprebuilt.conda = "21.1.8"'
    project.configure(f"[tool.wheelyard.llvm]\n{table}\n")

    assert "llvm.prebuilt is used only if" in project.call("bump-llvm", "llvmorg-22.1.9")
    moved = load.load(project.root).base.llvm
    assert (moved.commit, moved.release) == (fork.released, "22.1.9")
    assert "# Ours." in (project.root / "pyproject.toml").read_text()
    assert "The pin is already" in project.call("bump-llvm", "llvmorg-22.1.9")

    assert "llvm.release is still 22.1.9" in project.call("bump-llvm", "main")
    assert load.load(project.root).base.llvm.commit == fork.head


@pytest.mark.parametrize(
    ("table", "expected"),
    [("", "there is no pin to move"), ('llvm.release-from = "pin.txt"', "pin.txt names")],
)
def test_bump_llvm_refuses_a_pin_that_it_cannot_move(project, table, expected):
    project.write("pin.txt", "llvmorg-21.1.8")
    project.configure(f"[tool.wheelyard]\n{table}\n")
    assert expected in project.call("bump-llvm", "a" * 40, status=2)


def test_an_old_unfinished_llvm_build_is_listed_and_is_pruned_once_unused(project, empty_cache):
    key = key_of({})
    work = empty_cache / "builds" / key
    work.mkdir(parents=True)
    (work / "object").write_bytes(bytes(200_000))
    os.utime(work, (0, 0))
    assert "builds/ 0.2 MB" in " ".join(project.call("cache.list").split())

    with Store(empty_cache / "store") as store:
        store.find("llvm", {})  # As a run does before it resumes the build.
        project.call("cache.prune")
        assert work.exists()
    project.call("cache.prune")
    assert not work.exists()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["-L", "/../lib"], "must continue the name of a folder"),
        (["-L", ".data"], "must continue the name of a folder"),
        (["-z", "10"], "must be a number from 0 to 9"),
        (["--lazy", "cuda"], "must be a soname"),
        ([], 'AUDITWHEEL_ZIP_COMPRESSION_LEVEL is "best"'),
    ],
)
def test_a_wrong_flag_of_repair_writes_nothing(project, monkeypatch, flags, expected):
    monkeypatch.setenv("AUDITWHEEL_ZIP_COMPRESSION_LEVEL", "best")
    wheel = make_wheel(project.root, {"demo/__init__.py": ""}, "py3-none-any", "demo")
    assert expected in project.call("repair", wheel, *flags, status=2)
    assert not project.wheels


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["wheel"], "invalid choice: 'wheel'"),
        (["-v"], "required: COMMAND"),
        (["wheels", "--version", "one"], "must be a version"),
        (["wheels", "--python", "3.11"], "choose from 3.10"),
        (["wheels", "--arch", "aarch64"], "linux-aarch64 is not in tool.wheelyard.platforms"),
        (["build-llvm", "--push"], "--push has no shared cache"),
    ],
)
def test_wrong_words_are_refused(project, words, expected):
    project.plain(f'platforms = ["linux-x86_64"]\nllvm.commit = "{"a" * 40}"')
    assert expected in project.call(*words, status=2)
