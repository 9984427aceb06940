"""A pin that is kept in a submodule or in a file of its own."""

import pytest
from support.project import Project

from wheelyard._cli.maintenance import bump_llvm
from wheelyard._config import llvm_pin, load
from wheelyard._core.context import open_context
from wheelyard._core.errors import UsageError
from wheelyard._llvm import pin
from wheelyard._source import submodules

OLD = "a" * 40
NEW = "b" * 40
FORK = "https://example.org/our/llvm-project.git"


def resolved(project, **llvm):
    table = {"llvm": {key.replace("_", "-"): value for key, value in llvm.items()}}
    return llvm_pin.resolved(project.root, table, load.read_text)["llvm"]


def add_submodule(project, commit=OLD, url=FORK):
    project.write(".gitmodules", f'[submodule "l"]\npath = third party/llvm\nurl = {url}\n')
    project.commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},third party/llvm")


def test_a_submodule_that_is_not_checked_out_gives_the_commit_and_the_fork(project, context):
    add_submodule(project)
    found = resolved(project, commit_from="third party/llvm/")
    assert (found["commit"], found["repository"]) == (OLD, FORK)
    pin.move(context, "third party/llvm/", NEW)
    found = resolved(project, commit_from="third party/llvm", repository="../mirror")
    assert (found["commit"], found["repository"]) == (NEW, "../mirror")


def test_bump_llvm_moves_the_only_pin_and_overrides_can_have_their_own(project, context):
    add_submodule(project)
    project.write("next.txt", "c" * 40)
    table = """
        [tool.wheelyard.llvm]
        commit-from = "third party/llvm"
        [[tool.wheelyard.override]]
        when.run = "nightly"
        llvm.commit-from = "next.txt"
        """
    before = project.write("pyproject.toml", table).read_text()
    bump_llvm.run(context, load.load(project.root), NEW)
    assert (project.root / "pyproject.toml").read_text() == before
    config = load.load(project.root)
    assert config.settings("linux-x86_64").llvm.commit == NEW
    assert config.during("nightly").settings("linux-x86_64").llvm.commit == "c" * 40


@pytest.mark.parametrize("more", ["", 'in-tree = true\nsource-dir = "llvm"'])
def test_a_copy_of_a_submodules_pin_that_is_left_behind_is_refused(project, more):
    add_submodule(project)
    project.plain(f'[tool.wheelyard.llvm]\ncommit = "{NEW}"\n{more}')
    output = project.call("wheels", "--require-cached", status=2)
    assert f"invoke bump-llvm {OLD}" in output


def test_a_project_in_a_folder_sees_the_repositorys_submodules(project):
    add_submodule(project)
    beside = Project(project.root / "python")
    with open_context(beside.root) as context:
        pin.move(context, "../third party/llvm", NEW)
    found = resolved(beside, commit_from="../third party/llvm")
    assert (found["commit"], found["repository"]) == (NEW, FORK)
    assert submodules.listed(beside.root) == {}

    above = Project(project.root / "third party")
    above.plain(f'[tool.wheelyard.llvm]\ncommit = "{OLD}"')
    assert f"invoke bump-llvm {NEW}" in above.call("wheels", "--require-cached", status=2)


def test_a_checkout_at_another_commit_gives_a_warning(project, capsys):
    add_submodule(project)
    Project(project.root / "third party/llvm").commit()
    assert resolved(project, commit_from="third party/llvm")["commit"] == OLD
    assert "checked out at another commit" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_gives_the_commit_and_keeps_its_other_text(project, context, encoding):
    text = 'set(LLVM_COMMIT "{}")\r\nset(SHA256 "' + "c" * 64 + '")\r\n'
    (project.root / "llvm.cmake").write_bytes(text.format(OLD.upper()).encode(encoding))
    assert resolved(project, commit_from="llvm.cmake") == {
        "commit-from": "llvm.cmake",
        "commit": OLD,
    }
    pin.move(context, "llvm.cmake", NEW)
    assert (project.root / "llvm.cmake").read_bytes() == text.format(NEW).encode()


@pytest.mark.parametrize(
    ("llvm", "expected"),
    [
        ({"commit_from": "two.txt"}, "holds 2 full commit hashes"),
        ({"commit_from": "two.txt", "commit": OLD}, "two pins"),
        ({"commit_from": "missing"}, "neither a file nor a submodule"),
        ({"commit_from": "third party"}, "neither a file nor a submodule"),
        ({"commit_from": "third party/llvm"}, "no full URL"),
    ],
)
def test_a_pin_that_is_in_doubt_is_refused(project, llvm, expected):
    project.write("two.txt", f"{OLD}\n{NEW}\n")
    add_submodule(project, url="../llvm.git")
    with pytest.raises(UsageError, match=expected):
        resolved(project, **llvm)
