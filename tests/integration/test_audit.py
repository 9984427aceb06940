"""The command, the config and the pipeline. The rules have their own files."""

import json
import subprocess
import sys
import zipfile

import pytest
from support.wheels import METADATA, make_wheel

from wheelyard._wheel import archive

MODULE = "int helper(void); int PyInit_m(void) { return helper(); }"
HELPER = "int helper(void) { return 0; }"


def errors_in(wheel):
    done = subprocess.run(
        [sys.executable, "-m", "wheelyard", "audit", wheel, "--json"],
        capture_output=True,
        text=True,
    )
    findings = json.loads(done.stdout)["findings"]
    assert all(list(one) == ["rule", "severity", "wheel", "member", "message"] for one in findings)
    errors = [one for one in findings if one["severity"] == "error"]
    assert done.returncode == bool(errors), done.stderr
    return {(one["rule"], one["member"]) for one in errors}


def test_a_sound_wheel_has_no_error(tmp_path, bench):
    helper = bench.library("libhelper.so", HELPER)
    module = bench.library("m.so", MODULE, "-lhelper", "-Wl,-rpath,$ORIGIN/lib")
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
def test_a_wrong_record_fails(tmp_path, after):
    assert errors_in(make_wheel(tmp_path, {"demo/a.py": "x"}, after=after)) == {("record", *after)}


def test_metadata_that_twine_refuses_fails(tmp_path):
    member = "demo-1.0.dist-info/METADATA"
    text = (
        METADATA.format(name="demo", version="1.0")
        + "Description-Content-Type: text/x-rst\n\n`open <\n"
    )
    assert errors_in(make_wheel(tmp_path, {member: text})) == {("twine-check", member)}


def test_a_truncated_wheel_or_binary_is_a_finding(tmp_path, bench):
    wheel = make_wheel(tmp_path, {"demo/m.so": bench.library("m.so", HELPER)[:700]})
    assert errors_in(wheel) == {("malformed", "demo/m.so")}
    wheel.write_bytes(wheel.read_bytes()[:-30])
    assert errors_in(wheel) == {("malformed", "")}


def test_a_member_cannot_leave_the_work_folder(tmp_path):
    escaped = tmp_path / "escaped"
    for name in (str(escaped), "../" * 30 + str(escaped)):
        assert errors_in(make_wheel(tmp_path, {name: "x"})) == {("malformed", name)}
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
    assert f"over {archive.MAX_RATIO} times" in project.wheelyard(
        command, wheel, *options, status=1
    )


def test_annotations_keep_a_members_name_on_one_line(project):
    wheel = make_wheel(project.root, {}, after={"demo/a\n::stop-commands::x 100%": ""})
    lines = project.wheelyard("audit", wheel, "--annotations", status=1).splitlines()
    commands = [line for line in lines if line.startswith("::")]
    assert {line.split()[0] for line in commands} == {"::error"}
    assert any("title=record::" in line and "x 100%25" in line for line in commands)


def test_required_files_and_waivers(project):
    project.package('audit.require = ["demo/__init__.py", "demo/include/*.h"]')
    assert "error [required-file]" in project.wheelyard("audit", status=1)
    waivers = [("required-file", "demo/include/*"), ("run-bit", "demo/tool")]
    listed = ", ".join(
        f'{{ rule = "{r}", member = "{m}", reason = "Not yet." }}' for r, m in waivers
    )
    project.edit("pyproject.toml", "audit.require", f"audit.waive = [{listed}]\naudit.require")
    output = project.wheelyard("audit")
    assert "waived: Not yet." in output
    assert "The waiver of run-bit matches nothing" in output
    project.edit("pyproject.toml", "run-bit", "run-bits")
    assert "the nearest is run-bit" in project.wheelyard("audit", status=2)
    project.edit("pyproject.toml", "Not yet.", "")
    assert "needs a rule and a reason" in project.wheelyard("audit", status=2)


def test_the_pipeline_compares_its_own_wheels(project):
    project.package(pythons='["3.10", "3.11"]', metadata='dynamic = ["dependencies"]')
    setup = """
        import sys, setuptools
        minor = sys.version_info[1]
        options = {"bdist_wheel": {"python_tag": f"cp3{minor}"}}
        setuptools.setup(install_requires=["six"] * (minor > 10), options=options)
        """
    project.write("setup.py", setup)
    for command in ("audit", "release"):
        assert "Requires-Dist differs" in project.wheelyard(command, status=1)
