import json
import subprocess
import sys

import pytest
from support.wheels import METADATA, make_wheel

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


@pytest.fixture
def pair(bench):
    """An extension module and the library that it needs."""

    def build(*flags, library="libhelper.so"):
        helper = bench.library(library, HELPER)
        return {
            "demo/m.so": bench.library("m.so", MODULE, f"-l:{library}", *flags),
            f"demo/lib/{library}": helper,
        }

    return build


def test_a_sound_wheel_has_no_finding(tmp_path, pair):
    assert errors_in(make_wheel(tmp_path, pair("-Wl,-rpath,$ORIGIN/lib"))) == set()


def test_a_missing_library_fails(tmp_path, pair):
    wheel = make_wheel(tmp_path, {"demo/m.so": pair("-Wl,-rpath,$ORIGIN/lib")["demo/m.so"]})
    assert errors_in(wheel) == {("unresolved-library", "demo/m.so")}


def test_a_library_that_only_the_build_folder_supplies_fails(tmp_path, pair, bench):
    wheel = make_wheel(tmp_path, pair(f"-Wl,-rpath,{bench.folder}"))
    assert errors_in(wheel) == {("unresolved-library", "demo/m.so")}


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        ("--disable-new-dtags", set()),
        ("--enable-new-dtags", {("unresolved-library", "demo/lib/libmid.so")}),
    ],
)
def test_rpath_is_inherited_and_runpath_is_not(tmp_path, bench, flag, expected):
    members = {
        "demo/lib/libend.so": bench.library("libend.so", "int end;"),
        "demo/lib/libmid.so": bench.library("libmid.so", HELPER, "-lend"),
        "demo/m.so": bench.library("m.so", MODULE, "-lmid", f"-Wl,{flag},-rpath,$ORIGIN/lib"),
    }
    assert errors_in(make_wheel(tmp_path, members)) == expected


def test_only_a_sidecar_may_need_the_driver(tmp_path, pair, bench):
    module = pair(library="libcuda.so.1")["demo/m.so"]
    sidecar = bench.library("libside.so", "int side;", "-l:libcuda.so.1")
    wheel = make_wheel(tmp_path, {"demo/m.so": module, "demo/libside.so": sidecar})
    assert errors_in(wheel) == {("unresolved-library", "demo/m.so")}


@pytest.mark.parametrize(
    ("platform", "member"),
    [
        ("linux_x86_64", ""),
        ("any", "demo/m.so"),
        ("manylinux_2_28_aarch64", "demo/m.so"),
        ("manylinux2014_x86_64", "demo/m.so"),
    ],
)
def test_a_wrong_platform_tag_fails(tmp_path, bench, platform, member):
    source = "#include <sys/random.h>\nint f(char *p) { return getrandom(p, 1, 0); }"  # glibc 2.25
    wheel = make_wheel(
        tmp_path, {"demo/m.so": bench.library("m.so", source)}, f"py3-none-{platform}"
    )
    assert errors_in(wheel) == {("platform-tag", member)}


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
    text = METADATA.format(name="demo") + "Description-Content-Type: text/x-rst\n\n`open <\n"
    assert errors_in(make_wheel(tmp_path, {member: text})) == {("twine-check", member)}


def test_a_truncated_wheel_or_binary_is_a_finding(tmp_path, bench):
    wheel = make_wheel(tmp_path, {"demo/m.so": bench.library("m.so", HELPER)[:700]})
    assert errors_in(wheel) == {("malformed", "demo/m.so")}
    wheel.write_bytes(wheel.read_bytes()[:-30])
    assert errors_in(wheel) == {("malformed", "")}


def test_a_member_cannot_leave_the_work_folder(tmp_path):
    escaped = tmp_path / "escaped"
    for name in (str(escaped), "../" * 30 + str(escaped)):
        assert errors_in(make_wheel(tmp_path, {name: "x"})) == {("malformed", "")}
    assert not escaped.exists()
