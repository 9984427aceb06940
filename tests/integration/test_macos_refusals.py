"""The macOS wheels that no repair can make right, and the way out that each error names."""

import pytest
from support.foreign import ENTITLEMENTS, with_slot
from support.mac_repair import CALLS, HELPER, USES, Bench, M

pytestmark = pytest.mark.usefixtures("without_twine")

MAIN = "int main() {}"


@pytest.fixture
def bench(mac, tmp_path, needs, capfd):
    return Bench(mac, tmp_path, needs, capfd)


def test_no_path_leads_from_the_environment_into_site_packages(bench):
    members = {"demo/libhelper.dylib": bench.library("libhelper.dylib", HELPER)}
    tool = bench.mac.program("tool", CALLS + MAIN, "libhelper.dylib")
    output = bench.refusal(members | {"demo-1.0.data/data/libexec/tool": tool})
    assert "Only one of them is installed in site-packages" in output

    bench.repair(members | {"demo/libexec/tool": tool})
    assert bench.loaded("demo/libexec/tool") == ["demo/libhelper.dylib"]


def test_a_program_cannot_get_python_through_a_library_that_python_loads_too(bench):
    python = bench.outside("libpython3.12.dylib", HELPER)
    members = {"demo/libcore.dylib": bench.library("libcore.dylib", CALLS, python)}
    members[M] = bench.module(USES, "libcore.dylib")
    members["demo/tool"] = bench.mac.program("tool", USES + MAIN, "libcore.dylib")
    assert "link tool to libpython3.12.dylib too" in bench.refusal(members)

    members["demo/tool"] = bench.mac.program("tool", USES + MAIN, "libcore.dylib", python)
    bench.repair(members, errors=["libpython"])
    assert bench.loaded() == ["demo/libcore.dylib"]
    assert str(python) in bench.loaded("demo/tool")


def test_the_deployment_target_of_the_environment_is_the_tag_or_an_error(bench, monkeypatch):
    members = {M: bench.module("", minimum="13.0")}
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "12.0")
    assert "set MACOSX_DEPLOYMENT_TARGET=13.0" in bench.refusal(members)
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "Sonoma")
    assert "such as 13.0" in bench.refusal(members, status=2)
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.5")
    bench.repair(members)
    assert bench.wheel.name.endswith("macosx_14_0_arm64.whl")


def test_a_program_with_entitlements_is_not_edited(bench):
    tool = bench.mac.program("tool", CALLS + MAIN, bench.outside("libhelper.dylib", HELPER))
    output = bench.refusal({"demo/tool": with_slot(tool, ENTITLEMENTS)})
    assert "would lack its entitlements" in output
