"""A pin is followed in a file that holds more than that pin."""

import pytest

from wheelyard._config import llvm_pin, load
from wheelyard._core.errors import UsageError
from wheelyard._llvm import pin

LLVM, OTHER, NEW = "1" * 40, "2" * 40, "3" * 40


@pytest.mark.parametrize(
    "text",
    [
        f"STABLEHLO_COMMIT={OTHER}\nLLVM_COMMIT={LLVM}",
        f'{{"llvm_hash": "{LLVM}", "other": "{OTHER}"}}',
        f"# LLVM_COMMIT={OTHER}\nLLVM_COMMIT={LLVM}",
        f"git clone https://a.invalid/llvm/circt\ngit checkout {OTHER}\n"
        f"git clone https://a.invalid/llvm/llvm-project.git\ngit checkout {LLVM}",
    ],
)
def test_llvms_commit_is_read_and_moved_among_others(project, context, text):
    file = project.write("deps", text)
    table = llvm_pin.resolved(project.root, {"llvm": {"commit-from": "deps"}}, load.read_text)
    assert table["llvm"]["commit"] == LLVM
    pin.move(context, "deps", NEW)
    assert file.read_text() == text.replace(LLVM, NEW)


def test_two_commits_of_llvm_are_refused():
    with pytest.raises(UsageError, match="holds 2 full commit hashes"):
        llvm_pin.commit_of("deps", f"LLVM_LINUX={LLVM}\nLLVM_MACOS={OTHER}")


def test_a_release_is_followed_and_a_stale_copy_of_it_is_refused(project):
    project.write("pin.txt", "llvmorg-20.1.8\n")
    assert load.check(project.root, {"llvm": {"release-from": "pin.txt"}}).base.llvm.release == (
        "20.1.8"
    )
    with pytest.raises(UsageError, match=r"pin.txt pins LLVM 20\.1\.8"):
        load.check(project.root, {"llvm": {"release-from": "pin.txt", "release": "19.1.7"}})
    project.write("pin.txt", "main\n")
    with pytest.raises(UsageError, match="names 0 releases"):
        load.check(project.root, {"llvm": {"release-from": "pin.txt"}})
