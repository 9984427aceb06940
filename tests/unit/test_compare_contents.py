"""Which packages, scripts and binaries `compare` counts as lost."""

import re
import shutil

import pytest
from support.compare import BASE, CORE, PROGRAM, SCRIPT, Folders
from support.project import DATA
from support.wheels import make_wheel


@pytest.fixture
def folders(project):
    return Folders(project)


@pytest.mark.parametrize(
    ("more", "loss"),
    [
        ({"extra/sub/a.py": ""}, ("package", "extra")),
        ({"single.py": ""}, ("package", "single")),
        ({"demo-0.9.data/purelib/extra/__init__.py": ""}, ("package", "extra")),
        (SCRIPT, ("script", "demo-opt")),
        ({"demo-0.9.data/scripts/demo-run": "#!python"}, ("script", "demo-run")),
        ({"demo/lib/libruntime.so.3": PROGRAM}, ("binary", "libruntime")),
        ({"demo/tools/FileCheck": PROGRAM}, ("binary", "FileCheck")),
        ({"demo/tools/ld.lld": PROGRAM}, ("binary", "ld.lld")),
        ({"demo/lib/libclang_rt.builtins-x86_64.a": ""}, ("binary", "libclang_rt.builtins")),
        ({"demo/bin/_core": PROGRAM}, ("binary", "_core")),
        ({CORE.replace("demo/", "demo/gpu/"): PROGRAM}, ("binary", "demo/gpu/_core")),
    ],
)
def test_what_another_tools_wheel_had_must_stay(folders, more, loss):
    folders.old(BASE | more)
    folders.new()
    assert folders.stopped() == [loss]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("demo/libfoo.so.18.1", "demo/lib/libfoo.so.22.0git"),
        ("demo/libfoo.18.1.dylib", "demo/libfoo-19.dylib"),
        ("demo/libfoo.so", "demo.libs/libfoo-1a2b3c4d.so"),
        ("demo/_ext.cpython-312-x86_64-linux-gnu.so", "demo/_ext.abi3.so"),
        ("demo/_ext.cp312-win_amd64.pyd", "demo/_ext.pyd"),
        ("demo/nvrtc64_120_0.dll", "demo/nvrtc64_130_0.dll"),
        ("demo/bin/opt-18", "demo/bin/opt-19"),
        ("demo.libs/libtbb-0a1b2c3d.so.12", "demo/a.py"),
        ("demo/.dylibs/libtbb.12.dylib", "demo/a.py"),
        ("demo/libclang-cpp.so.18.1", "demo/a.py"),
        ("demo/kernel.cubin", "demo/_core.debug"),
        ("demo/libclang_rt.builtins-x86_64.a", "demo/x86_64-linux/libclang_rt.builtins.a"),
        ("demo/msvcp140.dll", "demo/a.py"),
        ("demo/lib/libLLVM-18.so", "demo/a.py"),
    ],
)
def test_versions_hashes_tags_and_bundled_libraries_are_no_difference(folders, before, now):
    folders.old(BASE | {before: PROGRAM})
    folders.new(BASE | {now: PROGRAM})
    assert "binary" not in folders.compare()


def files(text):
    """Make members from their names. `a.pth=b` gives one its text."""
    words = (word.partition("=") for word in text.split())
    return {name: content or (PROGRAM if ".so" in name else "") for name, _, content in words}


@pytest.mark.parametrize(
    ("before", "now", "lost"),
    [
        ("a/__init__.py a/api.py a/_c.so", "a/_c.so", "package a"),
        ("a/__init__.py=run() a/_version.py", "a/_version.py", "package a"),
        ("a/__init__.py a/api.py", "a/_version.py", "package a"),
        ("a/__init__.py=#licence a/api.py", "a/api.py", ""),
        ("a/__init__.py=extend_path() a/b/__init__.py", "a/b/__init__.py", ""),
        ("a/__init__.py=run()", "a/__init__.abi3.so", ""),
        ("a/__init__.py=run()", "a.py", ""),
        ("ns/a/__init__.py ns/b/__init__.py", "ns/a/__init__.py", "package ns.b"),
        ("ns/a/__init__.py ns/b/__init__.py", "ns/a/__init__.py ns/b.py", ""),
        ("ns/a/__init__.py ns/_b/__init__.py", "ns/a/__init__.py", ""),
        ("mlir/ir.py mlir/dialects/gone/__init__.py", "mlir/ir.py", ""),
        ("a.pth=a/site a/site/mlir/ir.py", "a/site/mlir/ir.py", "package mlir"),
        ("a.pth=a/site a/site/mlir/ir.py", "a.pth=a/other a/site/mlir/ir.py", "package mlir"),
        ("a.pth=a/site a/site/mlir/ir.py", "b.pth=./a/site/ a/site/mlir/ir.py", ""),
        ("a.pth=a/site a/site/mlir/ir.py", "mlir/ir.py", ""),
        ("a.pth=a a/__init__.py a/b.py", "a.pth=a a/__init__.py", ""),
        ("a-0.9-nspkg.pth a/b.py", "a/b.py", ""),
        ("ddc459050edb75a05942__mypyc.abi3.so", "fd7dcdb10166ebd4db98__mypyc.abi3.so", ""),
        ("_cffi__x1a2b3c4dx5e6f7a8b.abi3.so", "_cffi__xffe1234x99aabbc0.abi3.so", ""),
        ("a/libk-80.so a/libk-90.so", "a/libk-90.so", "binary libk-80"),
        ("a/libk-80.so a/libk-90.so", "a/libk-90.so a/libk-100.so", ""),
        ("a/libk.so a/libk-18.so a/libk-18.1.so a/libk.so.1", "a/libk.so.2", ""),
        ("a/libLLVM.so.20 a/libz.so.1", "a/libz.so.1", "native-code all"),
        ("a/libk.so a.libs/libLLVM.so", "a.libs/libLLVM.so", "native-code all binary libk"),
        ("a/libk.a a/libz.so.1", "a/libz.so.1", "native-code all"),
        ("a/libLLVM.so.20", "a.libs/libLLVM-1a2b3c4d.so.21", ""),
        ("a/libk.so", "a.libs/libk-1a2b3c4d.so", ""),
    ],
)
def test_a_loss_is_what_users_can_no_longer_import_or_run(folders, before, now, lost):
    folders.old(files(before))
    folders.new(files(now))
    if lost:
        assert " ".join(map(" ".join, folders.stopped())) == lost
    else:
        assert "Nothing was lost." in folders.compare()


def test_a_pth_file_with_code_may_add_the_same_folder(folders):
    folders.old(files("a.pth=a/site a/site/mlir/ir.py"))
    folders.new(files("a/site/mlir/ir.py") | {"a.pth": "import a_paths"})
    assert "Nothing was lost." in folders.compare()


def test_a_lost_static_library_is_shown(folders):
    folders.old(BASE | {"demo/lib/libparts.a": ""})
    folders.new()
    assert re.search(r"lost +static-library +libparts", folders.compare())


def test_digits_that_tell_two_files_apart_count(folders):
    kept = BASE | {"demo/libsm80.so": PROGRAM}
    folders.old(kept | {"demo/libsm90.so": PROGRAM, "demo/notes": "text " * 2000})
    folders.new(kept)
    assert folders.stopped() == [("binary", "libsm90")]


def test_a_companion_is_no_difference_either_way(folders):
    split = DATA / "released/2593305/wheelhouses/split"
    members = {"relic/__init__.py": "", "relic/libcore.so": PROGRAM, "relic/libtable.so": PROGRAM}
    tag = "py3-none-manylinux_2_28_x86_64"
    folders.old(members, tag, name="relic")
    for wheel in split.glob("*.whl"):
        shutil.copy(wheel, folders.project.root / "new")
    output = folders.compare()
    assert "Nothing was lost." in output
    assert re.search(r"companions +- .* new", output)
    assert not re.search("binary|requirement +relic", output)
    whole = make_wheel(folders.project.root, members, tag, "relic", version="2.0")
    output = folders.project.call("compare", whole, "--against", split)
    assert "Nothing was lost." in output
    assert re.search(r"companions .* - +gone", output)
