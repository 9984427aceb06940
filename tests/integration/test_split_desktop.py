"""`wheelyard split` for Windows, judged by Wine's loader, and for macOS, by two linkers."""

import json
import os
import random
import struct
import sys
import tempfile
from pathlib import Path

import pytest
import uv
from support.audit import found
from support.foreign import Mac, Windows
from support.msvc_style import DELAY_HELPER, Linker
from support.project import DATA, run
from support.wheels import make_wheel, names, read
from support.wine import dos
from support.xcode import Xcode

from wheelyard._cli import cli
from wheelyard._config.model import Settings
from wheelyard._core.context import open_context
from wheelyard._publish.relabel import relabel
from wheelyard._split.split import Splitting
from wheelyard._systems.macos import macho
from wheelyard._wheel import archive, split_record
from wheelyard._wheel.unpacked import UnpackedWheel

pytestmark = pytest.mark.usefixtures("without_twine")

INIT, DLL, DYLIB = "demo/__init__.py", "demo/core.dll", "demo/libcore.dylib"
WINDOWS, MAC = "win_amd64", "macosx_11_0_arm64"
LARGE = "const char ballast[1100000] = {1};\n"
CORE = "API int answer(void) { return 42 + ballast[1]; } API int table[2] = {7, 8};\n"
LOADS = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/core.dll")\n'
COPIES = 'import shutil\ndef deploy(to): shutil.copy(__path__[0] + "/{}", to)\n'
USES = "int answer(void); int main(void) { return answer(); }"


class Bench:
    """Runs wheelyard in this process."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.site = folder / "site"

    def wheels(self, platform, *members, pythons=("cp311", "cp312")):
        """Each Python's wheel has its own members, or else the last that are given."""
        each = [*members, members[-1]]
        tags = [f"{python}-{python}-{platform}" for python in pythons]
        return [make_wheel(self.folder, {INIT: "", **m}, t) for m, t in zip(each, tags)]  # noqa: B905

    def call(self, *arguments):
        status = cli.run(list(map(str, arguments)))
        printed = self._capsys.readouterr()
        assert status == 0, printed.err
        return " ".join((printed.out + printed.err).split())

    def split(self, wheels):
        self.out = Path(tempfile.mkdtemp(dir=self.folder))
        return self.call("split", *wheels, "-w", self.out)

    def moved(self, wheel):
        record = split_record.of_wheel(self.out / wheel.name)
        return set(record.moved if record else ())

    def install(self, wheel, companion=None):
        """Lay a wheel and its companions out. With ``companion``, `promote` has renamed those."""
        wheel = self.out / wheel.name
        for file in (wheel, *split_record.companions_beside(wheel)):
            if companion:
                tree = UnpackedWheel.unpack(file, self.folder / "trees" / file.name)
                relabel(tree, None if file == wheel else companion, "1.0", (), companion)
                file = tree.pack(tree.folder.parent / "renamed", None)
            archive.unpack(file, self.site)
        return self.site


@pytest.fixture
def bench(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Bench(tmp_path, capsys)


@pytest.fixture(scope="module")
def link(tmp_path_factory, needs):
    return Linker(tmp_path_factory.mktemp("windows"), needs)


@pytest.fixture(scope="module")
def mac(tmp_path_factory, needs):
    return Mac(tmp_path_factory.mktemp("macos"), needs)


@pytest.fixture(scope="module")
def dll(link):
    return link("core.dll", LARGE + CORE)


@pytest.fixture(scope="module")
def dylib(mac):
    return core_dylib(mac)


def core_dylib(mac, more="", *flags, **options):
    return mac.library("libcore.dylib", LARGE + CORE.replace("API", "") + more, *flags, **options)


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


def test_links_of_the_same_inputs_are_one_file(bench, link):
    first, second, other = (
        {DLL: link("core.dll", LARGE + source, "/debug", f"/timestamp:{stamp}")}
        for source, stamp in ((CORE, 1000), (CORE, 2000), (CORE.replace("42", "43"), 1000))
    )
    assert first != second
    same, different = bench.wheels(WINDOWS, first, second), bench.wheels("win32", first, other)

    assert "Splitting would save up to" in bench.call("check-size", *same)
    assert "Splitting" not in bench.call("check-size", *different)
    log = bench.split([*same, *different])

    assert [bench.moved(wheel) for wheel in (*same, *different)] == [{DLL}, {DLL}, set(), set()]
    assert f"{DLL} stays: it differs between Pythons" in log
    assert read(bench.out / same[0].name, DLL) == read(bench.out / same[1].name, DLL)
    assert "Splitting" not in bench.call("check-size", *bench.out.glob(f"*{WINDOWS}.whl"))


def test_pythons_that_have_one_build_share_a_companion_of_their_own(bench, link, dll):
    other = link("core.dll", LARGE + CORE.replace("42", "43"))
    builds = {"cp310": other, "cp311": dll, "cp312": dll, "cp313": other}
    wheels = bench.wheels(WINDOWS, *({DLL: build} for build in builds.values()), pythons=builds)

    bench.split(wheels)

    tags = {file.name.split("-", 2)[2] for file in bench.out.glob("demo_libs-*")}
    assert tags == {f"cp310.cp313-none-{WINDOWS}.whl", f"cp311.cp312-none-{WINDOWS}.whl"}
    for python in ("cp310", "cp311"):
        target = ["--python-version", f"3.{python[3:]}", "--python-platform", "windows"]
        install = ["install", "-n", "--no-config", "--no-index", "-f", bench.out, *target]
        run(
            uv.find_uv_bin(),
            "pip",
            *install,
            "--python",
            sys.executable,
            "--target",
            python,
            "demo",
        )
        (real,) = bench.folder.glob(f"{python}/demo/*.split")
        assert real.read_bytes() == builds[python]
    bench.call("audit", *bench.out.iterdir())


def test_dylibs_that_differ_in_their_objects_times_are_one_file(bench, mac, needs):
    (mac.folder / "kept.c").write_text(LARGE + CORE.replace("API", ""))
    run(needs("clang"), "-target", "arm64-apple-macos11", "-g", "-c", "kept.c", cwd=mac.folder)
    linked = []
    for time in (1000, 2000):
        os.utime(mac.folder / "kept.o", (time, time))
        linked.append({DYLIB: mac.library("libcore.dylib", "", "kept.o")})
    assert linked[0] != linked[1]
    wheels = bench.wheels(MAC, *linked)
    bench.split(wheels)
    assert [bench.moved(wheel) for wheel in wheels] == [{DYLIB}, {DYLIB}]


def windows_cases(link, dll):
    kernel32 = link.kernel32()
    calls = "void *LoadLibraryA(char *), *GetModuleFileNameW(); API void *call(char *name)"
    asks = f"{calls} {{ return GetModuleFileNameW(); }}"
    opens = f"{calls} {{ return LoadLibraryA(name); }}"
    yield "copies it", {INIT: COPIES.format("Core.DLL")}
    yield "may copy or preload it", {"demo/deploy.bat": "copy %~dp0core.dll %1"}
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
    late = link("late.dll", hook, relinked(link), kernel32, "/delayload:core.dll")
    yield "late.dll delays its load", {"demo/late.dll": late}
    yield "may be a plugin", {"demo/host.dll": link("host.dll", opens, kernel32)}
    for text in ('char name[] = "CORE.dll"', 'short name[] = L"co%s.dll"'):
        yield "user.dll names it", {"demo/user.dll": link("user.dll", f"API unsigned {text};")}
    yield "exports data", {"demo/core.h": ""}
    yield "has data at its end", {DLL: dll + b"payload"}
    yield "exports nothing", {DLL: link("core.dll", LARGE)}
    yield "may find core.cfg", {DLL: link("core.dll", LARGE + asks, kernel32), "demo/core.cfg": ""}
    user = link(
        "user.dll", "int answer(void); API int f(void) { return answer(); }", relinked(link)
    )
    yield "user.dll needs it", {"demo/user.dll": user, INIT: COPIES.format("user.dll")}


def relinked(link):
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


def test_a_dll_with_resources_of_its_own_stays(bench, needs):
    mingw = Windows(bench.folder / "libs", needs)
    for script, moved in (("1 VERSIONINFO\nBEGIN\nEND", {DLL}), ('1 RCDATA { "text" }', set())):
        (mingw.folder / "r.rc").write_text(script)
        run(needs("x86_64-w64-mingw32-windres"), "r.rc", "r.o", cwd=mingw.folder)
        members = {DLL: mingw.library("core.dll", LARGE + CORE.replace("API", ""), "r.o")}
        wheels = bench.wheels(WINDOWS, members)
        bench.split(wheels)
        assert bench.moved(wheels[0]) == moved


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


def test_wheels_that_one_mac_can_install_share_a_companion(bench, mac, dylib):
    """An installer would take an arm64 companion for the universal wheel too."""
    intel = core_dylib(mac, arch="x86_64")
    starts = (1 << 14, 1 << 21)
    rows = (
        struct.pack(">5I", *struct.unpack_from("<4xII", part), start, len(part), 14)
        for start, part in zip(starts, (intel, dylib), strict=True)
    )
    header = struct.pack(">II", 0xCAFEBABE, 2) + b"".join(rows)
    universal = (header.ljust(starts[0], b"\0") + intel).ljust(starts[1], b"\0") + dylib
    (both,) = bench.wheels("macosx_11_0_universal2", {DYLIB: universal}, pythons=["cp311"])
    bench.split([both])
    assert macho.read(bench.install(both) / DYLIB).arches == ("x86_64", "arm64")

    wheels = [*bench.wheels(MAC, {DYLIB: dylib}), both]
    bench.split(wheels)
    assert not any(map(bench.moved, wheels))


def test_each_system_installs_its_companion_by_the_same_requirement(bench, dll, dylib):
    wheels = [*bench.wheels(WINDOWS, {DLL: dll}), *bench.wheels(MAC, {DYLIB: dylib})]
    bench.split(wheels[:2])
    bench.call("split", *wheels[2:], "-w", bench.out)

    listed = {archive.metadata_of(bench.out / wheel.name)["Requires-Dist"] for wheel in wheels}
    assert listed == {"demo-libs===1.0"}
    for platform in (WINDOWS, MAC):
        pip = [sys.executable, "-m", "pip", "--isolated", "download", "--no-index", "-f", bench.out]
        target = ["--only-binary", ":all:", "--platform", platform, "--python-version", "3.12"]
        run(*pip, *target, "-d", platform, "demo", env={"PIP_CONFIG_FILE": os.devnull})
        (companion,) = (bench.folder / platform).glob(f"demo_libs-1.0-py3-none-{platform}.whl")
        assert sum(name.endswith(".split") for name in names(companion)) == 1
    bench.call("audit", *bench.out.iterdir())


def test_wheels_for_no_system_that_is_split_have_the_requirement_and_can_meet_it(bench, dll):
    """A locker reads one wheel's requirements for all, and uv prefers the pure one's."""
    mingw = "mingw_x86_64_ucrt_gnu"
    wheels = bench.wheels(WINDOWS, {DLL: dll})
    wheels += [make_wheel(bench.folder, {INIT: ""}, f"py3-none-{tag}") for tag in ("any", mingw)]
    bench.split(wheels)

    listed = {archive.metadata_of(bench.out / wheel.name)["Requires-Dist"] for wheel in wheels}
    assert len(listed) == 1
    for tag, platform in ((WINDOWS, WINDOWS), (mingw, mingw), ("any", "win32")):
        pip = [sys.executable, "-m", "pip", "--isolated", "download", "--no-index", "-f", bench.out]
        target = ["--only-binary", ":all:", "--platform", platform, "--python-version", "3.12"]
        run(*pip, *target, "-d", tag, "demo", env={"PIP_CONFIG_FILE": os.devnull})
        assert (bench.folder / tag / f"demo_libs-1.0-py3-none-{tag}.whl").is_file()
    target = ["--python-version", "3.12", "--python-platform", "windows", "--target", bench.site]
    install = ["install", "-n", "--no-config", "--no-index", "-f", bench.out, *target]
    run(uv.find_uv_bin(), "pip", *install, "--python", sys.executable, "demo")
    assert [real.read_bytes() for real in bench.site.glob("demo/*.split")] == [dll]
    bench.call("audit", *bench.out.glob("*-any.whl"))


def test_listed_platforms_and_an_old_record_keep_other_systems_free(bench, context, dll):
    (wheel,) = bench.wheels(WINDOWS, {DLL: dll}, pythons=["cp311"])
    settings = Settings(platforms=("windows-x86_64",))
    result = Splitting(context, [wheel], settings, bench.folder / "work").write(
        bench.folder / "out"
    )
    tree = UnpackedWheel.unpack(result.wheels[wheel], bench.folder / "tree")
    assert tree.metadata()["Requires-Dist"] == 'demo-libs==1.0; sys_platform == "win32"'

    old = {"is_companion": False, "required": ["demo-libs"], "companions": [], "moved": {}}
    (tree.dist_info / split_record.FILE).write_text(json.dumps({"format": 1, **old}))
    relabel(tree, None, "1.1", ["*"])
    assert tree.metadata()["Requires-Dist"] == 'demo-libs==1.1; sys_platform == "linux"'


def test_check_size_names_backends_symbols_and_copies(bench, link, mac):
    passes = "".join(
        f'API const char *{name}(void) {{ return "\\0{name} DAG->DAG Instruction Selection"; }}'
        for name in ("X86", "AArch64", "AMDGPU")
    )
    noise = random.Random(0).randbytes(20_000).hex()
    source = f'{passes} API const char noise[] = "{noise}";'
    own, bundled = (link("core.dll", source, f"/timestamp:{stamp}") for stamp in (1000, 2000))
    locals_ = "".join(
        f"__attribute__((used)) static void f{noise[at : at + 200]}(void) {{}}"
        for at in range(0, 20_000, 200)
    )
    dylib = mac.library("libcore.dylib", passes.replace("API", "") + locals_)
    of_windows = {DLL: own, "demo.libs/core-0123456789abcdef.dll": bundled}
    of_mac = {DYLIB: dylib, "demo/libcore.1.dylib": dylib}

    for platform, members, expected in (
        (WINDOWS, of_windows, [".rdata", f"ship {DLL} once"]),
        (MAC, of_mac, ["local symbols", "strip it", "once, such as demo/libcore.1.dylib"]),
    ):
        report = bench.call("check-size", bench.wheels(platform, members)[0])
        assert all(text in report for text in [*expected, "6.7 MB AMDGPU"]), report
