"""`wheelyard compare WHEEL... --against FOLDER`: what is a loss, and which losses stop."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from support.project import DATA
from support.wheels import make_wheel

from wheelyard._compare import contents, releases
from wheelyard._remote.published import PublishedFile
from wheelyard._wheel.unpacked import UnpackedWheel

LINUX = "cp312-cp312-manylinux_2_28_x86_64"
MAC = "cp312-cp312-macosx_11_0_arm64"
with Path(sys.executable).open("rb") as python:
    PROGRAM = python.read(8192)
CORE = "demo/_core.cpython-312-x86_64-linux-gnu.so"
BASE = {"demo/__init__.py": "", CORE: PROGRAM}
SCRIPT = {"demo-0.9.dist-info/entry_points.txt": "[console_scripts]\ndemo-opt = demo:main\n"}


class Folders:
    def __init__(self, project):
        self.project = project
        for name in ("old", "new"):
            (project.root / name).mkdir()

    def old(self, members=BASE, tag=LINUX, version="0.9", **options):
        return make_wheel(self.project.root / "old", members, tag, version=version, **options)

    def new(self, members=BASE, tag=LINUX, **options):
        return make_wheel(self.project.root / "new", members, tag, **options)

    def compare(self, status=0):
        wheels = sorted(self.project.root.glob("new/*.whl"))
        return self.project.call("compare", *wheels, "--against", "old", status=status)

    def stopped(self):
        """Return the kind and the name of each loss that stops the upload."""
        return re.findall(r"(?m)^lost +(\S+) +(\S+) .* stops the upload", self.compare(status=1))

    def pack_again(self, wheel):
        """Have wheelyard write the wheel, as its pipeline does."""
        tree = UnpackedWheel.unpack(wheel, self.project.root / "unpacked" / wheel.name)
        tree.pack(wheel.parent, None)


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


def test_a_release_with_only_an_sdist_does_not_hide_the_one_before(folders):
    folders.old(version="0.8")
    folders.project.write("old/demo-0.9.tar.gz", "sources")
    folders.project.write("new/demo-1.0.tar.gz", "sources")
    folders.new({"demo/__init__.py": ""})
    assert ("native-code", "all") in folders.stopped()


def test_digits_that_tell_two_files_apart_count(folders):
    kept = BASE | {"demo/libsm80.so": PROGRAM}
    folders.old(kept | {"demo/libsm90.so": PROGRAM, "demo/notes": "text " * 2000})
    folders.new(kept)
    assert folders.stopped() == [("binary", "libsm90")]


@pytest.mark.parametrize(
    ("old_tag", "lost"),
    [
        (MAC, ["macos-arm64"]),
        ("cp312-cp312-macosx_10_9_universal2", ["macos-arm64", "macos-x86_64"]),
        ("cp312-cp312-musllinux_1_2_x86_64", ["musllinux-x86_64"]),
        ("cp312-cp312-win_arm64", ["windows-arm64"]),
        ("cp312-cp312-pyodide_2025_0_wasm32", ["pyodide_wasm32"]),
    ],
)
def test_a_lost_platform_stops(folders, old_tag, lost):
    folders.old()
    folders.old(tag=old_tag)
    folders.new()
    assert folders.stopped() == [("platform", name) for name in lost]


def test_two_wheels_can_follow_a_universal2_and_abi3_can_follow_several(folders):
    for minor in (10, 11, 12):
        folders.old(tag=f"cp3{minor}-cp3{minor}-macosx_10_9_universal2")
    for arch in ("arm64", "x86_64"):
        folders.new(tag=f"cp310-abi3-macosx_11_0_{arch}")
    output = folders.compare()
    assert "Nothing was lost." in output
    assert "macOS 10.9 -> macOS 11.0" in output
    assert re.search(r"in all +3 -> 2 files", output)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("cp311-cp311", "cp312-cp312", ["3.11"]),
        ("cp312-abi3", "cp312-cp312", ["3.13", "3.14"]),
        ("cp314-cp314t", "cp310-abi3", ["3.14t"]),
    ],
)
def test_a_lost_python_stops(folders, old, new, lost):
    folders.old(tag=f"{old}-win_amd64")
    folders.new(tag=f"{new}-win_amd64")
    assert folders.stopped() == [("python", name) for name in lost]


def test_a_python_that_is_no_longer_supported_may_go(folders):
    for python in ("cp38-cp38", "cp310-cp310", "cp313-cp313t"):
        folders.old(tag=f"{python}-win_amd64")
    folders.new(tag="cp313-cp313-win_amd64", metadata="Requires-Python: !=3.10.*\n")
    assert re.findall(r"(?m)^lost +python +(\S+) +\S+ +(.*)", folders.compare()) == [
        ("3.8", "past its end of life"),
        ("3.10", "requires-python rules it out"),
        ("3.13t", "it was experimental"),
    ]


def test_the_sdist_is_found_beside_the_wheels(folders):
    folders.old()
    folders.new()
    folders.project.write("old/demo-0.9.tar.gz", "sources")
    assert folders.stopped() == [("sdist", "sdist")]
    folders.project.write("new/demo-1.0.tar.gz", "sources")
    assert "Nothing was lost." in folders.compare()


def test_after_wheelyards_own_release_only_native_code_and_packages_stop(folders):
    more = SCRIPT | {"demo/libmore.so": PROGRAM}
    folders.pack_again(folders.old(BASE | more))
    folders.pack_again(folders.old(tag=MAC))
    wheel = folders.new()
    output = folders.compare()
    assert "made by wheelyard" in output
    assert re.findall(r"(?m)^lost +(\S+)", output) == ["platform", "script", "binary"]
    wheel.unlink()
    folders.new({"other/__init__.py": ""}, "py3-none-any")
    assert folders.stopped() == [("native-code", "all"), ("package", "demo")]


def test_one_platform_by_another_tool_makes_it_another_tools_release(folders):
    folders.pack_again(folders.old())
    folders.old(tag=MAC)
    folders.new()
    assert folders.stopped() == [("platform", "macos-arm64")]


def test_the_wheels_of_earlier_versions_are_known_as_wheelyards():
    wheels = list((DATA / "released").glob("**/wheelhouses/*/*.whl"))
    assert len(wheels) > 4
    assert all(contents.read(PublishedFile.of_path(wheel)).is_by_wheelyard for wheel in wheels)


def test_another_reproducible_packer_is_not_taken_for_wheelyard(folders, tmp_path):
    wheel = folders.old()
    folders.pack_again(wheel)
    with zipfile.ZipFile(wheel) as ours, zipfile.ZipFile(tmp_path / "other.whl", "w") as other:
        for member in ours.infolist():
            other.writestr(member, ours.read(member), zipfile.ZIP_DEFLATED)
    assert not contents.read(PublishedFile.of_path(tmp_path / "other.whl")).is_by_wheelyard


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


def test_a_wheel_for_a_new_platform_needs_native_code_too(folders):
    folders.old()
    folders.new()
    folders.new({"demo/__init__.py": ""}, MAC)
    assert folders.stopped() == [("native-code", "all")]


def test_a_pure_wheel_may_join_native_ones_and_native_ones_may_follow_it(folders):
    folders.old({"demo/__init__.py": ""}, "py3-none-any")
    folders.new(tag="py3-none-manylinux_2_28_x86_64")
    assert folders.stopped() == [("platform", "macos"), ("platform", "windows")]
    folders.new({"demo/__init__.py": ""}, "py3-none-any")
    assert "Nothing was lost." in folders.compare()


def test_requirements_and_sizes_are_shown(folders):
    large = BASE | {CORE: bytes(3_000_000)}
    folders.old(large, metadata="Requires-Dist: numpy>=1\nRequires-Dist: six\nRequires-Dist: ?\n")
    folders.new(metadata="Requires-Dist: NumPy>=2\nRequires-Dist: pytest; extra == 'test'\n")
    output = " ".join(folders.compare().split())
    for row in (
        "lost requirement six",
        "gained requirement pytest (test)",
        "changed requirement numpy linux-x86_64 >=1 -> >=2",
        "resized binary _core linux-x86_64 3.0 MB -> 0.0 MB",
    ):
        assert row in output


def test_the_waiver_that_the_error_prints_works_and_covers_nothing_else(folders):
    folders.old()
    folders.old(tag=MAC)
    folders.new()
    waiver = folders.compare(status=1).partition("in pyproject.toml:")[2]
    folders.project.configure(waiver)
    assert "waived: Why users" in folders.compare()
    folders.old(tag="cp312-cp312-win_amd64")
    assert folders.stopped() == [("platform", "windows-x86_64")]
    folders.project.configure(waiver.partition("reason")[0])
    assert "and a reason" in folders.compare(status=2)


def test_text_stays_text_and_a_job_gets_one_summary(folders, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    folders.old(BASE | {"demo/lib<img src=x>|[a](b)\x1b\n::error::.so": PROGRAM})
    folders.new()
    output = folders.compare(status=1)
    folders.compare(status=1)
    assert "\x1b" not in output
    assert "\n::" not in output
    summary = (tmp_path / "summary.md").read_text()
    assert summary.count("### demo 1.0 beside 0.9") == 1
    assert r"lib\<img src=x\>\|\[a\](b)\\x1b\\n\:\:error" in summary


def test_an_old_wheel_that_cannot_be_read_is_not_passed_over(folders):
    wheel = folders.old()
    wheel.write_text("<html>Sign in</html>")
    folders.new()
    assert folders.stopped() == [("unreadable", wheel.name)]


@pytest.mark.parametrize(
    ("words", "clue"),
    [
        ("WHEEL", "go together"),
        ("--against old", "go together"),
        ("WHEEL --against nowhere", "no folder nowhere"),
        ("WHEEL --against old", "nothing to compare with"),
        ("WHEEL --against new", "nothing to compare with"),
        ("gone.whl --against old", "no file gone.whl"),
    ],
)
def test_wrong_usage(folders, words, clue):
    wheel = folders.new()
    arguments = [wheel if word == "WHEEL" else word for word in words.split()]
    assert clue in folders.project.call("compare", *arguments, status=2)


def listed(*names):
    return [PublishedFile(name, 1, open) for name in names]


@pytest.mark.parametrize(
    ("published", "new", "chosen"),
    [
        ("0.9 0.10 1.0", "1.0", "0.10"),
        ("1.0 1.1 2.0", "1.2", "1.1"),
        ("2.0", "1.0", ""),
        ("0.9 1.0rc1", "1.0rc2", "1.0rc1"),
        ("0.9 1.0.dev20260101000000", "1.0", "1.0.dev20260101000000 0.9"),
        ("0.9+cpu 0.9+cu128 1.0+cpu", "1.0+cu130", "0.9+cu128"),
        ("0.9+cu128 0.9+cu130", "1.0+cu128", "0.9+cu128"),
        ("0.9+cu130", "1.0+cpu", ""),
        ("0.9 1.0+20240101 1.0+20240102 1.0+20240103", "1.0+20240102", "1.0+20240101"),
        ("0.9 1.0+gitffee123", "1.0+git1a2b3c4", "1.0+gitffee123"),
        ("1.0+cpu.1 1.0+cu128.1", "1.0+cpu.2", "1.0+cpu.1"),
        ("1.0+cu128", "1.0+cu130", ""),
        ("0.9 1.0+g1a2b3c4", "1.0", "0.9"),
        ("0.9 1.0", "1.0+cpu", "0.9"),
        ("0.8 0.9.dev1+g1a2b3c4.d20260101", "0.9.dev2+gffee123", "0.9.dev1+g1a2b3c4.d20260101"),
    ],
)
def test_which_release_is_the_last(published, new, chosen):
    files = listed(*(f"demo-{version}-py3-none-any.whl" for version in published.split()))
    found = releases.below(releases.of_files(files), releases.Version(new))
    assert " ".join(str(release.version) for release in found) == chosen


def test_old_names_are_read_as_installers_read_them():
    files = listed(
        "My.Demo-0.9-10-py3-none-any.whl",
        "my_demo-0.9-9-py3-none-any.whl",
        "my-demo-0.9.zip",
        "my_demo-0.9-py3.6.egg",
        "my_demo-0.9-linux-x86_64.tar.gz",
        "my_demo-2020_bad!-py3-none-any.whl",
        "my_demo_libs-0.9-py3-none-any.whl",
    )
    (release,) = releases.of_project(files, "my-demo")
    assert [wheel.file.name for wheel in release.wheels] == ["My.Demo-0.9-10-py3-none-any.whl"]
    assert release.sdist.name == "my-demo-0.9.zip"
