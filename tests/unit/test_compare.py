"""Which losses stop an upload, and what `compare` prints."""

import re
import zipfile

import pytest
from support.compare import BASE, CORE, MAC, PROGRAM, SCRIPT, Folders
from support.project import DATA

from wheelyard._compare import contents
from wheelyard._remote.published import PublishedFile


@pytest.fixture
def folders(project):
    return Folders(project)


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


def test_many_harmless_differences_share_a_row(folders):
    folders.old()
    folders.new(BASE | {f"module_{letter}.py": "" for letter in "abcdefghi"})
    assert re.search(r"gained +package +9 of them .* and 4 more", folders.compare())
