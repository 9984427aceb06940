"""The `audit` command on wheels from anywhere. The rules have their own files."""

import json
import subprocess
import sys
import zipfile

import pytest
from support.audit import HostCompiler, found
from support.wheels import METADATA, make_wheel

from wheelyard._wheel import limits

MODULE = "int helper(void); int PyInit_m(void) { return helper(); }"
HELPER = "int helper(void) { return 0; }"


@pytest.fixture
def compiler(tmp_path, needs):
    return HostCompiler(tmp_path, needs)


def errors_in(wheel):
    done = subprocess.run(
        [sys.executable, "-m", "wheelyard", "audit", wheel, "--json"],
        capture_output=True,
        text=True,
    )
    findings = json.loads(done.stdout)["findings"]
    assert all(
        list(finding) == ["rule", "severity", "wheel", "member", "message"] for finding in findings
    )
    errors = [finding for finding in findings if finding["severity"] == "error"]
    assert done.returncode == bool(errors), done.stderr
    return {(error["rule"], error["member"]) for error in errors}


def test_a_sound_wheel_has_no_error(tmp_path, compiler):
    helper = compiler.library("libhelper.so", HELPER)
    module = compiler.library("m.so", MODULE, "-lhelper", "-Wl,-rpath,$ORIGIN/lib")
    members = {"demo/m.so": module, "demo/lib/libhelper.so": helper}
    assert errors_in(make_wheel(tmp_path, members)) == set()


@pytest.mark.parametrize(
    "after",
    [
        {"demo/a.py": "y"},
        {"demo/a.py": None},
        {"demo/b.py": ""},
        {"demo-1.0.dist-info/RECORD": None},
    ],
    ids=["changed", "removed", "added", "no-record"],
)
def test_a_wrong_record_fails(tmp_path, without_twine, after):
    assert found(make_wheel(tmp_path, {"demo/a.py": "x"}, after=after)) == {("record", *after)}


def test_metadata_that_twine_refuses_fails(tmp_path):
    member = "demo-1.0.dist-info/METADATA"
    text = (
        METADATA.format(name="demo", version="1.0")
        + "Description-Content-Type: text/x-rst\n\n`open <\n"
    )
    assert errors_in(make_wheel(tmp_path, {member: text})) == {("twine-check", member)}


def test_a_truncated_wheel_or_binary_is_a_finding(tmp_path, without_twine, compiler):
    wheel = make_wheel(tmp_path, {"demo/m.so": compiler.library("m.so", HELPER)[:700]})
    assert found(wheel) == {("malformed", "demo/m.so")}
    wheel.write_bytes(wheel.read_bytes()[:-30])
    assert errors_in(wheel) == {("malformed", "")}


def test_a_member_cannot_leave_the_work_folder(tmp_path):
    escaped = tmp_path / "escaped"
    for name in (str(escaped), "../" * 30 + str(escaped)):
        assert found(make_wheel(tmp_path, {name: "x"})) == {("malformed", name)}
    assert not escaped.exists()


@pytest.mark.parametrize("command", ["audit", "check-size", "repack", "repair"])
def test_no_command_writes_through_a_link_or_unpacks_a_bomb(project, tmp_path, command):
    options = ["-w", "out"] if command.startswith("rep") else []
    (tmp_path / "outside").mkdir()
    members = {"demo/link": str(tmp_path / "outside"), "demo/link/file": "x", "C:/drive": "x"}
    wheel = make_wheel(project.root, members, modes={"demo/link": 0o120777})
    assert "leaves its folder" in project.wheelyard(command, wheel, *options, status=1)
    assert list((tmp_path / "outside").iterdir()) == []
    with zipfile.ZipFile(wheel, "w") as zipped:
        zipped.writestr("demo/a", "x")
        zipped.filelist[0].file_size = 10**9
    assert f"over {limits.MAX_RATIO} times" in project.wheelyard(command, wheel, *options, status=1)


def test_annotations_keep_a_members_name_on_one_line(project):
    wheel = make_wheel(project.root, {}, after={"demo/a\n::stop-commands::x 100%": ""})
    lines = project.wheelyard("audit", wheel, "--annotations", status=1).splitlines()
    commands = [line for line in lines if line.startswith("::")]
    assert {line.split()[0] for line in commands} == {"::error"}
    assert any("title=record::" in line and "x 100%25" in line for line in commands)


def test_exclude_and_provided_by_stand_for_the_config(project, compiler):
    compiler.library("libvendor.so.1", HELPER)
    compiler.library("libz3.so.4", "int z3;")
    module = compiler.library("m.so", MODULE, "-l:libvendor.so.1", "-l:libz3.so.4")
    wheel = make_wheel(project.root, {"demo/m.so": module}, metadata="Requires-Dist: prover<2\n")
    output = project.wheelyard("audit", wheel, "--exclude", "libvendor*", status=1)
    assert "needs libz3.so.4" in output
    assert "needs libvendor" not in output
    project.wheelyard("audit", wheel, "--exclude=libvendor*", "--provided-by=prover>=1=libz3*")


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["audit", "a.whl", "--provided-by", "prover>=1"], "must be REQUIREMENT=PATTERN"),
        (["audit", "--exclude", "libvendor*"], "or set tool.wheelyard.repair.exclude"),
        (["smoke", "demo-1.0-py3-none-any.whl", "--variant", "rtti"], "leave --variant out"),
        (["check-size", "demo-1.0-py3-none-any.whl", "--html", "."], "--html would replace"),
    ],
)
def test_a_misused_flag_is_refused(project, arguments, clue):
    make_wheel(project.root, {}, "py3-none-any")
    assert clue in project.wheelyard(*arguments, status=2)
