"""A patch is applied whole, or refused. The real git and diff write each one."""

import codecs
import hashlib
import os
import quopri

import pytest
from support import llvm
from support.project import run

from wheelyard._core.errors import UsageError
from wheelyard._llvm import fetch, patches

BOM = codecs.BOM_UTF8
SUPPORT = "llvm/lib/Support.cpp"
MESSAGE = (
    "Change it\n\n- A list\n+ of things\n\n    diff --git a/quoted b/quoted\n    @@ -1 +1 @@\n"
)


@pytest.fixture
def tree(tmp_path):
    """The miniature, with a commit after its pin that has every kind of change."""
    tree = llvm.make_tree(tmp_path / "llvm")
    tree.git("mv", "clang/CMakeLists.txt", "clang/A [copy] *.txt")
    (tree.root / "llvm/hold.sh").chmod(0o755)
    tree.edit(SUPPORT, "return 40;", "int a = 50; return a;  ")
    (tree.root / "llvm/lib/latin1.txt").write_bytes(b"caf\xe9\r\n-- \r\nno line end")
    (tree.root / "llvm/table.bin").write_bytes(bytes(range(256)))
    (tree.root / "llvm/lib/Unused.cpp").unlink()
    tree.edit("llvm/test/case.ll", "A file", "The file")
    tree.write("dialect/new.td", "outside the wanted folders\n")
    tree.git("add", "--all")
    tree.git("commit", "--quiet", "--message", MESSAGE)
    return tree


def written_by(tree, command, *arguments):
    file = tree.root.with_name("written")
    tree.git(command, f"--output={file}", *arguments)
    return file.read_bytes()


def diff(tree, *arguments):
    return written_by(tree, "diff", "--binary", tree.pin, "HEAD", *arguments)


def mail(tree):
    return written_by(tree, "format-patch", "-1")


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {
        str(path.relative_to(folder)): (path.read_bytes(), os.access(path, os.X_OK))
        for path in found
    }


WHOLE = {
    "diff": diff,
    "byte-order mark": lambda tree: BOM + diff(tree),
    "mail": mail,
    "mail with a byte-order mark": lambda tree: BOM + mail(tree),
    "show": lambda tree: written_by(tree, "show", "--binary"),
    "prose around it": lambda tree: b"Why:\n- a reason\n\n" + diff(tree) + b"\nThanks.\n",
}


@pytest.mark.parametrize("write", WHOLE.values(), ids=WHOLE)
def test_every_change_reaches_the_tree(context, tree, tmp_path, monkeypatch, write):
    (tmp_path / "gitconfig").write_text("[apply]\nwhitespace = fix\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    patch = tmp_path / "all.patch"
    patch.write_bytes(write(tree))
    wanted = ["/llvm/", "/mlir/", "/cmake/", "!/llvm/test/"]
    fetch.check_out(context, tree.root.as_uri(), tree.pin, [patch], wanted, tmp_path / "out")
    assert files_in(tmp_path / "out") == files_in(tree.root)


def edit(tree):
    return diff(tree, "--", SUPPORT)


def rename(tree):
    return diff(tree, "--", "clang")


def plain_diff(tree, *options):
    tree.git("worktree", "add", "--quiet", "../a", tree.pin)
    command = ("diff", "-r", "-x", ".git", "-x", "*.txt", *options, "a", "llvm")
    return run(*command, cwd=tree.root.parent, status=1).encode()


def without_context(tree):
    tree.edit(SUPPORT, '.h"\n', '.h"\n#include <new>\n')
    return written_by(tree, "diff", "-U0")


IN_PART = {
    "two files joined": (lambda t: edit(t) + BOM + rename(t), "something in front"),
    "indented": (lambda t: edit(t) + b"  " + rename(t), "something in front"),
    "a lost header": (lambda t: edit(t) + rename(t).partition(b"\n")[2], "belongs to no"),
    "an uncounted line": (lambda t: edit(t) + b"+int more;\n", "beyond the line counts"),
    "one behind context": (lambda t: edit(t) + b" }\n-int less;\n", "beyond the line counts"),
    "mixed line ends": (lambda t: rename(t).replace(b"\n", b"\r\n") + edit(t), "CRLF"),
    "cut after a name": (lambda t: edit(t) + rename(t).splitlines(True)[0], "no change follows"),
    "cut in a mode": (lambda t: diff(t, "--", "llvm/hold.sh").rstrip(), "no line end"),
    "UTF-16": (lambda t: edit(t).decode().encode("utf-16"), "not UTF-8"),
    "quoted-printable": (
        lambda t: b"Content-Transfer-Encoding: quoted-printable\n\n" + quopri.encodestring(edit(t)),
        "a mail program",
    ),
    "a file on one side": (lambda t: plain_diff(t, "-u"), "lacks its contents"),
    "a binary file": (lambda t: plain_diff(t, "-uN"), "lacks its contents"),
    "a context diff": (lambda t: edit(t) + plain_diff(t, "-cN", "-x", "dialect"), "unified format"),
    "no context": (without_context, "no context"),
}


@pytest.mark.parametrize(("write", "expected"), IN_PART.values(), ids=IN_PART)
def test_a_patch_that_git_would_apply_in_part_has_no_cache_key(tree, tmp_path, write, expected):
    patch = tmp_path / "part.patch"
    patch.write_bytes(write(tree))
    with pytest.raises(
        UsageError, match=rf"part\.patch cannot be applied whole: line .*{expected}"
    ):
        patches.sha256(patch)


def test_a_byte_order_mark_keeps_its_cache_key(tree, tmp_path):
    patch = tmp_path / "marked.patch"
    patch.write_bytes(BOM + edit(tree).replace(b"\n", b"\r\n"))
    assert patches.sha256(patch) == hashlib.sha256(BOM + edit(tree)).hexdigest()
    assert patches.read(patch) == edit(tree)
