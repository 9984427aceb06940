"""Which release `compare` takes as the last, and which platforms, Pythons and sdist it misses."""

import re

import pytest
from support.compare import BASE, MAC, Folders

from wheelyard._compare import releases
from wheelyard._remote.published import PublishedFile


@pytest.fixture
def folders(project):
    return Folders(project)


def test_a_release_with_only_an_sdist_does_not_hide_the_one_before(folders):
    folders.old(version="0.8")
    folders.project.write("old/demo-0.9.tar.gz", "sources")
    folders.project.write("new/demo-1.0.tar.gz", "sources")
    folders.new({"demo/__init__.py": ""})
    assert ("native-code", "all") in folders.stopped()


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


def test_packages_are_compared_even_if_no_platform_is_in_both_releases(folders):
    folders.old(BASE | {"extra.py": ""}, MAC)
    folders.new()
    assert ("package", "extra") in folders.stopped()


def test_a_project_under_a_new_name_follows_the_only_one_in_the_folder(folders):
    folders.old(BASE | {"extra.py": ""}, name="former")
    folders.new()
    assert folders.stopped() == [("package", "extra")]
