"""A setting that a system cannot honour is named once, with the override that silences it."""

import pytest
from support.project import REPOSITORY

from wheelyard._build import unsupported
from wheelyard._config import load, matrix
from wheelyard._core.errors import UsageError
from wheelyard._systems import platforms

HEAD = """
[project]
name = "demo"
version = "1.0"
[tool.wheelyard]
pythons = ["3.10", "3.11"]
platforms = ["linux-x86_64", "macos-arm64", "macos-x86_64", "windows-x86_64"]
"""
EVERYTHING = """
compiler = "clang"
llvm = { release = "21.1.8", precompiled-headers = true, launcher = "distcc" }
cuda.runtime = "wheels"
shrink = { targets = ["host"], icf = true, link-again = false }
repair = { lazy = ["libcuda.so.1"], keep = ["libplugin*"], sdk = true }
split = {}
build.precompiled-headers = ["api.h"]
container.base = "example.org/base"
smoke.second-llvm = true
[[tool.wheelyard.override]]
when = { platform = "macos-*" }
cuda = false
"""
ON_BOTH = {
    *("shrink.link-again = false", "repair.lazy"),
    *("build.precompiled-headers", "llvm.precompiled-headers", "container", "smoke.second-llvm"),
}
EXPECTED = {
    "macos-arm64": {*ON_BOTH, "repair.sdk"},
    "windows-x86_64": {
        *ON_BOTH,
        *('llvm.launcher = "distcc"', 'cuda.runtime = "wheels"'),
    },
}


def target(project, table, name):
    project.write("pyproject.toml", HEAD + table)
    return matrix.target(load.load(project.root), platforms.named(name), "")


def test_this_machines_linux_honours_everything(project):
    assert not list(unsupported.gaps_of(target(project, EVERYTHING, platforms.host().name)))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_gap_is_found_documented_and_silenced_by_its_override(project, name):
    gaps = list(unsupported.gaps_of(target(project, EVERYTHING, name)))
    assert {gap.key for gap in gaps} == EXPECTED[name]

    rows = (REPOSITORY / "docs/platforms.md").read_text().splitlines()
    for gap in gaps:
        (row,) = (row for row in rows if row.startswith(f"| `{gap.key}`"))
        assert f"| {gap.severity.value.title()} |" in row
        assert (gap.override or "None") in row
        if gap.override:
            override = f'[[tool.wheelyard.override]]\nwhen.platform = "{name}"\n{gap.override}\n'
            left = unsupported.gaps_of(target(project, EVERYTHING + override, name))
            assert {other.key for other in left} == EXPECTED[name] - {gap.key}


@pytest.mark.parametrize("name", EXPECTED)
def test_an_ordinary_table_gets_no_warning(project, name):
    table = 'llvm.release = "21.1.8"\nrepair.keep = ["mlirRegister*", "libplugin_*.so"]'
    gaps = unsupported.gaps_of(target(project, table, name))
    assert not list(gaps)


def test_an_override_for_one_python_counts(project):
    table = '[[tool.wheelyard.override]]\nwhen.python = "3.11"\nsmoke.second-llvm = true'
    gaps = unsupported.gaps_of(target(project, table, "macos-arm64"))
    assert "smoke.second-llvm" in {gap.key for gap in gaps}


def test_plan_names_a_gap_once_for_a_system(project):
    project.write(
        "pyproject.toml", HEAD + "smoke.second-llvm = true\n[build-system]\nrequires = []"
    )
    output = project.call("plan")
    warning = "warning: smoke.second-llvm is not supported on macos-arm64 and macos-x86_64"
    assert output.count(warning) == 1
    assert 'when = { platform = "windows-*" } and smoke.second-llvm = false.' in output


def test_a_wrong_release_stops_only_the_platform_that_it_is_for(project, capsys):
    windows = target(project, 'cuda.runtime = "wheels"', "windows-x86_64")
    unsupported.report([windows], [])
    assert "That build will stop until you add an override" in capsys.readouterr().err
    with pytest.raises(UsageError, match='runtime = "exclude"'):
        unsupported.report([windows], [windows])


def test_a_build_stops_before_any_work(project, monkeypatch):
    monkeypatch.setattr(platforms, "host_names", lambda: ("windows", "x86_64"))
    project.write("pyproject.toml", HEAD + 'cuda.runtime = "wheels"')
    output = project.call("wheels", status=2)
    assert 'error: cuda.runtime = "wheels" is not supported on windows-x86_64' in output
    assert "==>" not in output


@pytest.mark.parametrize(
    ("host", "name", "is_possible"),
    [
        (("linux", "x86_64"), "linux-aarch64", True),
        (("linux", "x86_64"), "windows-x86_64", False),
        (("macos", "arm64"), "macos-x86_64", False),
        (("macos", "arm64"), "linux-aarch64", False),
    ],
)
def test_another_platform_is_not_always_a_cross_build(monkeypatch, host, name, is_possible):
    monkeypatch.setattr(platforms, "host_names", lambda: host)
    other = platforms.named(name)
    assert not other.is_host
    assert other.can_compile_here == other.is_cross_compiled == is_possible
    assert other.can_run_here == other.is_emulated == is_possible
