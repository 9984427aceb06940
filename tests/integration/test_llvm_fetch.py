import signal
import threading

import pytest
from support import llvm, servers
from support.project import run

from wheelyard._core.errors import WheelyardError
from wheelyard._llvm import fetch


@pytest.fixture
def tree(tmp_path):
    return llvm.make_tree(tmp_path / "llvm project")


@pytest.fixture
def git_server(tree, tmp_path):
    tree.git("config", "uploadpack.allowFilter", "true")
    with servers.git_server(tree.root / ".git") as served:
        yield served


def stored(context):
    listing = ("cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)")
    return set(run("git", *listing, cwd=context.cache / "git/llvm.git").splitlines())


def test_only_one_commit_and_its_wanted_files_are_fetched(
    empty_cache, context, tree, git_server, tmp_path
):
    def blob(name):
        return f"blob {tree.git('rev-parse', f'HEAD:{name}')}"

    pin = tree.commit()
    fetch.check_out(context, git_server.url, pin, [], ["/mlir/"], tmp_path / "one")
    first = stored(context)
    assert {line for line in first if line.startswith("commit")} == {f"commit {pin}"}
    assert blob("mlir/lib/IR.cpp") in first
    assert blob("llvm/lib/Support.cpp") not in first

    tree.edit("mlir/lib/IR.cpp", "+ 2", "+ 9")
    fetch.check_out(context, git_server.url, tree.commit(), [], ["/mlir/"], tmp_path / "two")
    assert {line for line in stored(context) - first if "blob" in line} == {blob("mlir/lib/IR.cpp")}
    assert "+ 9" in (tmp_path / "two/mlir/lib/IR.cpp").read_text()


def test_a_transient_error_is_retried(context, tree, git_server, tmp_path):
    faults = [503]
    git_server.before = lambda _: faults.pop() if faults else None
    fetch.check_out(context, git_server.url, tree.pin, [], ["/mlir/"], tmp_path / "out")
    assert not faults
    assert (tmp_path / "out/mlir/lib/IR.cpp").exists()


def test_a_server_that_sends_only_whole_branches_works(context, tree, file_server, tmp_path):
    run("git", "clone", "--quiet", "--bare", tree.root, file_server.folder / "llvm.git")
    run("git", "update-server-info", cwd=file_server.folder / "llvm.git")
    fetch.check_out(
        context, f"{file_server.url}llvm.git", tree.pin, [], ["/mlir/"], tmp_path / "out"
    )
    assert (tmp_path / "out/mlir/lib/IR.cpp").exists()


def test_a_kill_during_the_fetch_is_followed_by_a_correct_run(project, tree, git_server):
    project.configure(llvm.table(tree).replace(str(tree.root), git_server.url))
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if request.command == "POST":
            reached.set()
            killed.wait(60)

    git_server.before = stall
    with project.started("build-llvm") as process:
        assert reached.wait(120)
        process.send_signal(signal.SIGKILL)
        process.wait()
        killed.set()
    assert (llvm.prefix_in(project.wheelyard("build-llvm")) / "lib/libMLIR.so").exists()


def test_a_pin_that_is_not_a_commit_there_is_refused(context, tree, tmp_path):
    tree.git("tag", "--annotate", "--message", "one", "v1")
    url = tree.root.as_uri()
    with pytest.raises(WheelyardError, match=f"that is a tag on {tree.pin}"):
        fetch.check_out(context, url, tree.git("rev-parse", "v1"), [], ["/*"], tmp_path / "out")
    with pytest.raises(WheelyardError, match=f"has no commit {'1' * 40}"):
        fetch.check_out(context, url, "1" * 40, [], ["/*"], tmp_path / "out")


def test_a_patch_applies_after_a_checkout_that_converts_line_ends(context, project, tree, tmp_path):
    patch = project.write("more.patch", "")
    patch.write_text(llvm.make_patch(tree, "mlir/lib/IR.cpp", "+ 2", "+ 3"))
    project.commit()
    patch.unlink()
    project.git("-c", "core.autocrlf=true", "checkout", "--", "more.patch")
    assert b"\r\n" in patch.read_bytes()
    fetch.check_out(context, tree.root.as_uri(), tree.pin, [patch], ["/mlir/"], tmp_path / "out")
    expected = (tree.root / "mlir/lib/IR.cpp").read_bytes().replace(b"+ 2", b"+ 3")
    assert (tmp_path / "out/mlir/lib/IR.cpp").read_bytes() == expected


def test_a_patch_that_fails_names_itself_and_its_hunk(project, tree):
    tree.edit("llvm/CMakeLists.txt", "17.0.1", "17.0.2")
    patch = llvm.make_patch(tree, "llvm/CMakeLists.txt", "if(HOLD)", "if(WAIT)")
    project.write("old.patch", "").write_text(patch.replace("-if(HOLD)", "-if(OTHER)"))
    project.configure(llvm.table(tree, 'patches = ["old.patch"]'))
    output = project.wheelyard("build-llvm", status=1)
    assert "old.patch does not apply at hunk 2 of llvm/CMakeLists.txt (@@ -" in output


@pytest.mark.parametrize("ref", ["main", "v2"])
def test_bump_llvm_moves_the_pin_and_nothing_else(project, tree, ref):
    text = "# Ours.\n" + llvm.table(tree, "rtti   = true  # Why.").replace(
        '"\nrtti', '"  # Pin.\nrtti'
    )
    before = text.replace("\n", "\r\n").encode()
    # A byte-order mark is read, and not written back: pip cannot read a pyproject.toml with one.
    (project.root / "pyproject.toml").write_bytes(b"\xef\xbb\xbf" + before)
    new = tree.commit()
    tree.git("tag", "--annotate", "--message", "two", "v2")
    project.invoke("bump-llvm", ref)
    after = (project.root / "pyproject.toml").read_bytes()
    assert after == before.replace(tree.pin.encode(), new.encode())
    assert "has no tag or branch v3" in project.invoke("bump-llvm", "v3", status=2)
