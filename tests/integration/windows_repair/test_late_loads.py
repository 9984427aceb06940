"""DLLs that load after their user: the delay-loaded ones, and those behind a forwarded export."""

import re

import pytest
from support.audit import found
from support.msvc_style import DELAY_HELPER, signed
from support.project import run
from support.windows_repair import (
    ANSWERS,
    CORE,
    DEEP,
    INIT,
    M,
    dlls,
)

pytestmark = pytest.mark.usefixtures("without_twine")


def delaying(link, dll, function="deep"):
    source = DELAY_HELPER + ANSWERS.format(function)
    return link("m.pyd", source, f"{dll}.lib", link.kernel32(), f"/delayload:{dll}.dll")


def test_a_delay_loaded_dll_is_bundled_and_found_at_the_call(bench, link, answer):
    link("core.dll", CORE, "deep.lib")
    members = {INIT: "", M: delaying(link, "core", "core")}
    assert found(bench.wheel(members)) == {("late-library", M)}
    wheel = bench.install(members)
    assert dlls(wheel) == ["demo.libs/core-HASH.dll", "demo.libs/deep-HASH.dll"]
    assert answer() == 42


def test_the_wheels_own_delay_loaded_dll_is_found_too(bench, link, answer):
    members = {INIT: "", M: delaying(link, "deep"), "demo/deep.dll": link("deep.dll", DEEP)}
    assert ("late-library", M) in found(bench.wheel(members), severity="warning")
    assert dlls(bench.install(members)) == ["demo/deep.dll"]
    assert answer() == 42


def test_a_driver_behind_a_delay_load_does_not_stop_the_import(bench, link, wine):
    link("nvcuda.dll", DEEP)
    link("core.dll", CORE, "nvcuda.lib")
    wheel = bench.install({INIT: "", M: delaying(link, "core", "core")})
    assert dlls(wheel) == ["demo.libs/core-HASH.dll"]
    wine.python(
        "-c", "import ctypes, demo; ctypes.CDLL(demo.__path__[0] + '/m.pyd')", cwd=bench.site
    )


@pytest.mark.parametrize("is_own", [False, True])
def test_outside_a_package_a_delay_load_becomes_an_import(bench, link, answer, needs, is_own):
    core = link("core.dll", DELAY_HELPER + CORE, "deep.lib", link.kernel32(), "/delayload:deep.dll")
    members = {"m.pyd": delaying(link, "core", "core")} | ({"core.dll": core} if is_own else {})
    wheel = bench.install(members)
    assert dlls(wheel) == ["core.dll" if is_own else "core-HASH.dll", "deep-HASH.dll"]
    listed = run(needs("llvm-readobj"), "--coff-imports", bench.site / "m.pyd")
    assert re.findall(r"(?m)^Import \{\s+Name: ([a-z]+)", listed) == ["kernel", "core"]
    assert answer("m.pyd", "sys") == 42


def test_a_delay_load_that_can_be_no_import_is_refused(bench, link):
    raw = bench.wheel({"m.pyd": signed(delaying(link, "deep"))})
    assert "m.pyd is in no package, and m.pyd cannot be edited" in bench.repair(raw, status=1)
    link("nvcuda.dll", DEEP)
    link("core.dll", CORE, "nvcuda.lib")
    raw = bench.wheel({"m.pyd": delaying(link, "core", "core")})
    assert "wherever nvcuda.dll is missing" in bench.repair(raw, status=1)


def test_a_forwarded_dll_is_bundled_under_its_name(bench, link, answer):
    members = {INIT: "", M: link("m.pyd", "", "/export:answer=deep.deep")}
    assert found(bench.wheel(members)) == {("late-library", M)}
    assert dlls(bench.install(members)) == ["demo.libs/deep.dll"]
    assert answer() == 42
