"""Stand-ins for Windows, judged by Wine's loader, and for macOS, by two linkers."""

import pytest
from support.audit import found
from support.desktop_split import (
    CORE,
    DLL,
    DYLIB,
    INIT,
    LARGE,
    LOADS,
    MAC,
    USES,
    WINDOWS,
    core_dylib,
)
from support.msvc_style import Linker
from support.project import DATA, run
from support.wheels import make_wheel, read
from support.wine import dos
from support.xcode import Xcode

from wheelyard._core.context import open_context
from wheelyard._systems.macos import macho

pytestmark = pytest.mark.usefixtures("without_twine")


@pytest.mark.parametrize("companion", [None, "renamed-libs"])
def test_wine_reaches_every_kind_of_export_through_a_stand_in(bench, link, wine, companion):
    link("deep.dll", "API int deep(void) { return 5; }")
    source = LARGE + CORE + "int nameless(void) { return 9; }"
    exports = ["nameless,@40,NONAME", "with.dot=answer", "passed=deep.deep"]
    module = """
        __declspec(dllimport) extern int table[]; int answer(void), nameless(void);
        API int sum(void) { return answer() + table[1] + nameless(); }"""
    members = {
        INIT: LOADS,
        DLL: link("core.dll", source, *(f"/export:{text}" for text in exports)),
        "demo/deep.dll": (link.folder / "deep.dll").read_bytes(),
        "demo/m.pyd": link("m.pyd", module, "core.lib"),
        "demo/tool.exe": link("tool.exe", USES, "core.lib"),
    }
    wheel, _ = wheels = bench.wheels(WINDOWS, members)

    bench.split(wheels)
    site = bench.install(wheel, companion)

    assert (site / DLL).stat().st_size < 5000
    assert read(bench.out / wheel.name, "demo/m.pyd") == members["demo/m.pyd"]
    code = """
import ctypes, demo
deep = ctypes.CDLL(demo.__path__[0] + "/deep.dll")
core, module = demo.core, ctypes.CDLL(demo.__path__[0] + "/m.pyd")
data = ctypes.c_int.in_dll(core, "table").value
print(core.answer(), core[40](), core["with.dot"](), core.passed(), data, module.sum())"""
    assert wine.python("-c", code, cwd=site).split() == ["42", "9", "42", "5", "7", "59"]
    wine.run(site / "demo/tool.exe", status=42)
    assert found(bench.out / wheel.name) == set()


def test_the_smoke_test_loads_each_real_dll_through_its_stand_in(bench, link, dll, wine, project):
    link("nvcuda.dll", "API int answer(void) { return 0; }")
    source = LARGE + "int answer(void); API int run(void) { return answer(); }"
    members = {DLL: dll, "demo/gpu.dll": link("gpu.dll", source, "nvcuda.lib")}
    wheel = make_wheel(bench.folder, {INIT: "", **members}, f"py3-none-{WINDOWS}")
    bench.split([wheel])
    assert bench.moved(wheel) == set(members)
    project.plain("")

    log = wine.wheelyard(project, "smoke", dos(bench.out / wheel.name), "--python", "3.11")

    assert f"passed: loading {DLL}" in log
    assert "passed over: demo/gpu.dll needs nvcuda.dll" in log


@pytest.mark.parametrize(
    ("arch", "platform", "machine"), [("x86", "win32", "i386"), ("arm64", "win_arm64", "ARM64")]
)
def test_a_stand_in_is_for_its_dlls_cpu(bench, needs, arch, platform, machine):
    members = {DLL: Linker(bench.folder / "libs", needs, arch)("core.dll", LARGE + CORE)}
    wheel, _ = wheels = bench.wheels(platform, members)
    bench.split(wheels)
    site = bench.install(wheel)
    (real,) = site.glob("demo/*.split")
    shown = run(needs("llvm-readobj"), "--coff-imports", "--coff-exports", site / DLL)
    for text in (f"COFF-{machine}", f"Name: {real.name}", "Symbol:  (1)", "Name: answer"):
        assert text in shown


def test_copies_of_a_dll_keep_their_own_variables(bench, link, wine):
    counts = link("core.dll", LARGE + "int calls; API int count(void) { return ++calls; }")
    code = LOADS + 'other = ctypes.cdll.LoadLibrary(__path__[0] + "/other.dll")'
    wheel, _ = wheels = bench.wheels(WINDOWS, {INIT: code, DLL: counts, "demo/other.dll": counts})
    bench.split(wheels)
    assert bench.moved(wheel) == {DLL, "demo/other.dll"}
    code = "from demo import *; print(core.count(), other.count())"
    assert wine.python("-c", code, cwd=bench.install(wheel)).split() == ["1", "1"]


@pytest.mark.parametrize("companion", [None, "renamed-libs"])
def test_both_linkers_find_the_symbols_behind_a_signed_stand_in(bench, mac, cache, companion):
    members = {
        DYLIB: core_dylib(mac, "", "-current_version", "3.1", "-compatibility_version", "2.0"),
        "demo/tool": mac.program("tool", USES, "libcore.dylib", "-Wl,-rpath,@loader_path"),
    }
    modes = {"demo/tool": 0o100755}
    wheel = make_wheel(bench.folder, {INIT: "", **members}, f"py3-none-{MAC}", modes=modes)
    with open_context(DATA) as context:
        xcode = Xcode(context)

    bench.split([wheel])
    site = bench.install(wheel, companion)

    (real,) = site.glob("demo/*.split")
    assert real.read_bytes() == members[DYLIB]
    listed = xcode.objdump("--dylibs-used", site / DYLIB)
    versions = "(compatibility version 2.0.0, current version 3.1.0"
    assert f"@rpath/libcore.dylib {versions})" in listed
    assert f"@loader_path/{real.name} {versions}, reexport)" in listed
    stand_in = macho.read(site / DYLIB)
    assert stand_in.is_signed_right(stand_in.slices[0])
    (apples,) = xcode.bin.glob("arm64-apple-*-ld")
    for flags in ((), (f"--ld-path={apples}",)):
        mac.program("linked", USES, site / DYLIB, *flags)
        assert "@rpath/libcore.dylib" in xcode.libraries(mac.folder / "linked")
    assert found(bench.out / wheel.name) == set()
