"""`plan` fails where a run would fail before it compiles, and changes nothing."""

import pytest

LLVM_21 = 'commit = "2078da43e25a4623cab2d0d60decddf709aaea28", prebuilt = { conda = "21.1.8" }'
FAULTS = {
    "lock": ('glibc = "2.34"', "has no lock for gcc-x86_64-2.34"),
    "smoke file": ('smoke.files = ["nope"]', "smoke.files: there is no"),
    "smoke chain": ('smoke.run = ["python a.py && python b.py"]', "so `&&` would not work"),
    "archive file": ('archive = { from-wheel = ["a"], files = ["nope"] }', "archive.files: there"),
    "waiver": ('audit.waive = [{ rule = "nope", reason = "-" }]', "nope"),
    "patch": (f'llvm = {{ {LLVM_21}, patches = ["nope"] }}', "there is no file"),
    "prebuilt": ('llvm = { release = "21.1.8", prebuilt.conda = "20.1.8" }', "is 20.1.8"),
    "sidecar": ('cuda = { sidecar = "a", source = "nope" }', "has no folder nope"),
    "GPU target": ('cuda.targets = ["sm_35"]', "cannot compile for sm_35"),
}


@pytest.mark.parametrize(("table", "expected"), FAULTS.values(), ids=FAULTS)
def test_plan_and_the_run_give_the_same_error(project, table, expected):
    planned = project.plain(table).call("plan", status=2)
    assert expected in planned
    assert project.call("wheels", status=2) == planned


def test_a_tag_that_is_not_the_version_fails_the_plan(project):
    project.plain().commit()
    project.git("tag", "v2.0")
    assert "The tag is v2.0, and the version is 1.0" in project.call("plan", status=1)


def test_all_faults_are_reported_at_once(project):
    faults = [FAULTS[name] for name in ("smoke file", "archive file", "sidecar")]
    output = project.plain("\n".join(table for table, _ in faults)).call("wheels", status=2)
    assert [expected for _, expected in faults if expected not in output] == []


def test_a_prebuilt_that_cannot_serve_is_not_promised(project):
    project.plain(f"llvm = {{ {LLVM_21}, assertions = true }}")
    step = project.plan()[0]["stages"][0]
    assert step["note"].startswith("from the source")
    assert step["note"].endswith("it has assertions off")
    assert step["key"] in project.call("plan", "--require-cached", status=1)


@pytest.mark.parametrize("flags", [(), ("--version", "2.0")])
def test_a_version_that_is_a_number_is_not_mended(project, flags):
    project.plain().edit("pyproject.toml", '"1.0"', "1.10")
    assert "project.version must be a string" in project.call("wheels", *flags, status=2)


def test_a_plan_leaves_no_trace_in_the_project_or_the_store(project, empty_cache):
    project.plain(f"llvm = {{ {LLVM_21} }}").commit()
    project.call("plan", "local")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert not (empty_cache / "store").exists()


def test_outputs_are_added_only_to_a_file_of_outputs(project, tmp_path):
    config = project.plain().root / "pyproject.toml"
    before = config.read_text()
    assert "holds something else" in project.call("plan", "--outputs", config, status=2)
    assert config.read_text() == before
    source = project.write("demo/a.py", "x=1\n")
    assert "holds something else" in project.call("plan", "--outputs", source, status=2)
    outputs = tmp_path / "outputs"
    outputs.write_text("earlier=1\n")
    project.call("plan", "--outputs", outputs)
    assert outputs.read_text() == "earlier=1\nneeded=true\nllvm=\ndevice=[]\n"


def test_variants_that_would_clash_are_pointed_out(project):
    output = project.plain('variants = ["a", "b"]').call("plan")
    assert output.count("linux-x86_64-a and linux-x86_64-b have the same name and version") == 2


@pytest.mark.parametrize(
    ("platform", "llvm", "expected"),
    [
        ("windows-x86_64", "", "The preset xtc has no build for windows-x86_64"),
        ("macos-x86_64", "", "The preset xtc has no build for macos-x86_64"),
        ("macos-arm64", "", 'set macos = "14.0"'),
        ("windows-x86_64", 'linkage = "shared"', "LLVM is static on windows-x86_64"),
    ],
)
def test_another_systems_llvm_that_is_sure_to_fail_is_pointed_out(
    project, platform, llvm, expected
):
    project.plain(f"""
        platforms = ["{platform}"]
        [tool.wheelyard.llvm]
        release = "22.1.8"
        prebuilt.preset = "xtc"
        {llvm}
        """)
    output = project.call("plan")
    assert f"the build of {platform} will stop" in output
    assert expected in output
    assert ("will stop" in project.call("plan", "--from-source")) == bool(llvm)
