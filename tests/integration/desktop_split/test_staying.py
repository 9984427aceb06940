"""The libraries that no stand-in would serve, and that therefore stay in the wheel."""

import hashlib

import pytest
from support.desktop_split import (
    COPIES,
    CORE,
    DLL,
    DYLIB,
    INIT,
    LARGE,
    LOADS,
    MAC,
    WINDOWS,
    core_dylib,
)
from support.foreign import CERTIFICATES, Windows, with_slot
from support.msvc_style import DELAY_HELPER, load_config
from support.project import run
from support.wheels import read
from support.wine import dos

pytestmark = pytest.mark.usefixtures("without_twine")


def windows_cases(link, dll):
    kernel32 = link.kernel32()
    hybrid = load_config(is_hybrid=True)
    calls = "void *LoadLibraryA(char *), *GetModuleFileNameW(); API void *call(char *name)"
    asks = f"{calls} {{ return GetModuleFileNameW(); }}"
    opens = f"{calls} {{ return LoadLibraryA(name); }}"
    yield "copies it", {INIT: COPIES.format("Core.DLL")}
    yield "may copy or preload it", {"demo/deploy.bat": "copy %~dp0core.dll %1"}
    hashes = 'import hashlib\ndef key(): hashlib.sha256(open(__path__[0] + "/core.dll").read())'
    yield "hashes it", {INIT: hashes, "demo/sums.txt": hashlib.sha256(dll).hexdigest()}
    resolves = 'import os\ndef core(): return os.path.realpath(__path__[0] + "/core.dll")'
    yield "resolves its path", {INIT: resolves}
    yield "holds its checksum", {"demo/core.dll.sha256": "0"}
    yield "may give it to LoadLibrary", {INIT: LOADS.replace('dll")', 'dll", winmode=0)')}
    for load in (
        "ctypes.CDLL(path, 0, None, False, False, 0)",
        "ctypes.CDLL(path, **options)",
        "_ctypes.LoadLibrary(path)",
        "os.environ['DEMO_RUNTIME'] = path",
        "subprocess.run([tool, '--load', path])",
    ):
        yield "may give it to LoadLibrary", {INIT: f'path = __path__[0] + "/core.dll"\n{load}'}
    yield "demo/plugins.json names it", {INIT: LOADS, "demo/plugins.json": '["Core.dll"]'}
    finds = 'void *GetModuleHandleA(char *); API void *f() { return GetModuleHandleA("core.dll"); }'
    yield "its own handle", {DLL: link("core.dll", LARGE + finds, kernel32)}
    hook = f"{DELAY_HELPER} int answer(), GetModuleFileNameW();"
    hook += "API int f(void) { return GetModuleFileNameW() + answer(); }"
    late = link("late.dll", hook, import_library(link), kernel32, "/delayload:core.dll")
    yield "late.dll delays its load", {"demo/late.dll": late}
    yield "may be a plugin", {"demo/host.dll": link("host.dll", opens, kernel32)}
    for text in ('char name[] = "CORE.dll"', 'short name[] = L"co%s.dll"'):
        yield "user.dll names it", {"demo/user.dll": link("user.dll", f"API unsigned {text};")}
    yield "exports data", {"demo/core.h": ""}
    yield "has data at its end", {DLL: dll + b"payload"}
    yield "for one of x86, x86_64", {DLL: link("core.dll", LARGE + CORE + hybrid)}
    own_name = 'API char name[] = "core.dll";'
    yield "act on its own file name", {DLL: link("core.dll", LARGE + asks + own_name, kernel32)}
    yield "to a program on Windows", {DLL: link("tool.exe", LARGE + "int main(void) { return 0; }")}
    yield "exports nothing", {DLL: link("core.dll", LARGE)}
    yield "may find core.cfg", {DLL: link("core.dll", LARGE + asks, kernel32), "demo/core.cfg": ""}
    user = link(
        "user.dll", "int answer(void); API int f(void) { return answer(); }", import_library(link)
    )
    yield "user.dll needs it", {"demo/user.dll": user, INIT: COPIES.format("user.dll")}


def import_library(link):
    link("core.dll", LARGE + CORE)
    return "core.lib"


def mac_cases(mac, dylib):
    late = ("-undefined", "dynamic_lookup")
    asks = "int dladdr(); int where(void) { return dladdr(); }"
    reads = 'int dlopen(), open(); int f(void) { return dlopen() + open("libcore.dylib"); }'
    interposes = '__attribute__((used, section("__DATA,__interpose"))) void *pair[2] = {table};'
    weak = "__attribute__((weak)) void _ZN4llvm4workEv(void) {}"
    preloads = 'import os\nos.environ["DYLD_INSERT_LIBRARIES"] = __path__[0] + "/libcore.dylib"'
    yield "copies it", {INIT: COPIES.format("libcore.dylib")}
    yield "preloads it", {INIT: preloads}
    yield "libuser.dylib names it", {"demo/libuser.dylib": mac.library("user", reads, *late)}
    yield "may find libcore.cfg", {DYLIB: core_dylib(mac, asks, *late), "demo/libcore.cfg": ""}
    yield "takes the place of functions", {DYLIB: core_dylib(mac, interposes)}
    yield "takes the place of malloc", {DYLIB: core_dylib(mac, "void *malloc() { return 0; }")}
    yield "takes the place of operator new", {DYLIB: core_dylib(mac, "void _Znwm(void) {}")}
    yield "trusts its signer", {DYLIB: with_slot(dylib, CERTIFICATES)}
    yield "merge its weak symbols", {DYLIB: core_dylib(mac, weak)}
    yield "has data at its end", {DYLIB: dylib + b"payload"}
    yield "no program or bundle", {DYLIB: mac.program("plugin", LARGE, "-bundle")}


def test_what_no_stand_in_would_serve_stays(bench, link, dll, mac, dylib):
    for platform, member, whole, cases in (
        (WINDOWS, DLL, dll, windows_cases(link, dll)),
        (MAC, DYLIB, dylib, mac_cases(mac, dylib)),
    ):
        for reason, members in cases:
            wheels = bench.wheels(platform, {member: whole, **members}, pythons=["cp311"])
            log = bench.split(wheels)
            assert reason in log.partition(f"{member} stays: ")[2], log
            assert read(bench.out / wheels[0].name, member) == members.get(member, whole)


@pytest.mark.parametrize(("folder", "is_moved"), [("bin", False), ("plugins", True)])
def test_a_host_loads_a_plugin_that_another_links(bench, link, dll, wine, folder, is_moved):
    # The host does not spell the name, as if it came from a command line or the folder's listing.
    letters = ", ".join(
        str(ord(letter) + 1) for letter in dos(bench.site / "demo/plugins/core.dll")
    )
    source = f"""
        void *LoadLibraryA(char *); char path[] = {{{letters}, 0}};
        int main(void) {{
          for (char *at = path; *at; ++at) --*at;
          return LoadLibraryA(path) ? 42 : 1;
        }}"""
    user = "int answer(void); API int f(void) { return answer(); }"
    members = {
        "demo/plugins/core.dll": dll,
        "demo/plugins/user.dll": link("user.dll", user, import_library(link)),
        f"demo/{folder}/host.exe": link("host.exe", source, link.kernel32()),
    }
    wheel, _ = wheels = bench.wheels(WINDOWS, members)
    bench.split(wheels)

    wine.run(bench.install(wheel) / f"demo/{folder}/host.exe", status=42)
    assert bool(bench.moved(wheel)) == is_moved


def test_a_hash_that_is_only_a_caches_key_keeps_nothing(bench, dll):
    code = 'import hashlib\ndef key(): hashlib.sha256(open(__path__[0] + "/core.dll").read())'
    wheels = bench.wheels(WINDOWS, {INIT: code, DLL: dll, "demo/sums.txt": "0" * 64})
    bench.split(wheels)
    assert bench.moved(wheels[0]) == {DLL}


def test_a_library_stays_for_its_path(bench, dll, dylib):
    for platform, member, library, reason in (
        (WINDOWS, "demo/café.dll", dll, "only in the user's code page"),
        (WINDOWS, "demo/version.dll", dll, "Windows may know it by its name"),
        (MAC, "demo/Core.framework/Core", dylib, "a framework's signature"),
    ):
        wheels = bench.wheels(platform, {member: library})
        assert reason in bench.split(wheels)
        assert bench.moved(wheels[0]) == set()


def test_a_dll_with_resources_of_its_own_stays(bench, needs):
    mingw = Windows(bench.folder / "libs", needs)
    for script, moved in (("1 VERSIONINFO\nBEGIN\nEND", {DLL}), ('1 RCDATA { "text" }', set())):
        (mingw.folder / "r.rc").write_text(script)
        run(needs("x86_64-w64-mingw32-windres"), "r.rc", "r.o", cwd=mingw.folder)
        members = {DLL: mingw.library("core.dll", LARGE + CORE.replace("API", ""), "r.o")}
        wheels = bench.wheels(WINDOWS, members)
        bench.split(wheels)
        assert bench.moved(wheels[0]) == moved
