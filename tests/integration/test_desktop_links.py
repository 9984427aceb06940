"""`wheelyard-link`, then `wheelyard repair`, for macOS and Windows.

The linkers are real, and so are the runs: in the emulator, and under Wine. LLVM is a few lines in
archives of its names. test_macos_build.py and test_windows_builds.py use the real one.
"""

import re
import shutil
import subprocess
import sys

import pytest
from support import wheels
from support.mac_emulator import Emulator
from support.project import DATA, Project, run
from support.wine import dos
from support.xcode import Xcode

from wheelyard._core import tarballs
from wheelyard._core.context import open_context
from wheelyard._systems.macos.edit import image
from wheelyard._systems.windows import pe
from wheelyard._systems.windows.link import dialect, stubs

LAUNCHER = (sys.executable, "-c", "from wheelyard._link.launcher import main; exit(main())")
SUPPORT = """
namespace llvm {
int registered;
const char *message() { return "LLVM ERROR: "; }
const char *unused() { return "the text of unused code"; }
int imported() { return 1; }
int lookedUp() { return 2; }
int named() { return 3; }
template <int> int identity = 7;
int *identities[] = {&identity<1>, &identity<2>};
}
extern "C" const char *LLVMMessage() { return llvm::message(); }
"""
BACKEND = """
namespace llvm { extern int registered; }
const char *NAMEOption = "the text of NAME";
extern "C" void LLVMInitializeNAMETargetMC() { llvm::registered += BIT * !!*NAMEOption; }
"""
BACKENDS = {"AArch64": 1, "X86": 2, "Lanai": 4}
CORE = """
namespace llvm { extern int registered; const char *message(); }
namespace mlir::mine { int answer() { return 42; } }
extern "C" {
void LLVMInitializeAArch64TargetMC(), LLVMInitializeX86TargetMC(), LLVMInitializeLanaiTargetMC();
API int backends() {
  LLVMInitializeAArch64TargetMC(), LLVMInitializeX86TargetMC(), LLVMInitializeLanaiTargetMC();
  return llvm::registered * !!*llvm::message();
}
API int twin_a(int x) { return x * 31 + 17; }
API int twin_b(int x) { return x * 31 + 17; }
}
"""
# It takes a function of LLVM's from the core library, and has its own copy of a variable.
USER = """
namespace llvm { int imported(); template <int> int identity = 7; }
extern "C" long use() { return llvm::imported() + (long)&llvm::identity<1>; }
"""
ARCHIVES = [*(f"LLVM{name}Desc" for name in BACKENDS), "LLVMSupport"]


class Build(Project):
    """Compiled once. Each link is made in a copy, which is gone by the time of the repair."""

    def write_sources(self, api):
        self.write("LLVMSupport.cpp", SUPPORT)
        for name, bit in BACKENDS.items():
            self.write(
                f"LLVM{name}Desc.cpp", BACKEND.replace("NAME", name).replace("BIT", str(bit))
            )
        self.write("core.cpp", CORE.replace("API", api))
        self.write("user.cpp", USER)
        return sorted(path.name for path in self.root.glob("*.cpp"))


@pytest.fixture
def repair(project, tmp_path, empty_cache):
    """Repair the files of a build's `demo` folder. Return the log, and that folder."""

    def repaired(build, tag, *flags, members=None, status=0):
        built = {f"demo/{path.name}": path.read_bytes() for path in (build / "demo").iterdir()}
        shutil.rmtree(build)
        raw = wheels.make_wheel(tmp_path, {"demo/__init__.py": ""} | built | (members or {}), tag)
        log = project.call("repair", raw, "-w", tmp_path / "out", *flags, status=status)
        assert bool(list(tmp_path.glob("out/*.whl"))) == (status == 0)
        for wheel in tmp_path.glob("out/*.whl"):
            shutil.unpack_archive(wheel, tmp_path / "site", "zip")
        return log, tmp_path / "site/demo"

    return repaired


# macOS

MAC = "py3-none-macosx_14_0_arm64"


@pytest.fixture(scope="module")
def xcode(cache):
    with open_context(DATA) as context:
        return Xcode(context)


def clang(xcode, *arguments, cwd, launcher=()):
    flags = ("-isysroot", xcode.sdk, "-mmacosx-version-min=14.0")
    run(*launcher, xcode.toolchain / "clang++", *flags, *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def mac_objects(xcode, tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("mac"))
    clang(xcode, "-O1", "-c", *build.write_sources(""), cwd=build.root)
    for name in ("lib", "demo"):
        (build.root / name).mkdir()
    for name in ARCHIVES:
        run(
            xcode.toolchain / "libtool",
            "-static",
            "-o",
            f"lib/lib{name}.a",
            f"{name}.o",
            cwd=build.root,
        )
    return build.root


@pytest.fixture
def link_for_mac(xcode, mac_objects, tmp_path, empty_cache):
    def link(*flags, name="libcore.dylib", folder="a build"):
        build = shutil.copytree(mac_objects, tmp_path / folder)
        (build / "link.rsp").write_text(" ".join(["-L lib", *(f"-l{each}" for each in ARCHIVES)]))
        if name.endswith(".dylib"):
            flags = ("-dynamiclib", "-install_name", f"@rpath/{name}", *flags)
        command = ("core.o", "@link.rsp", "-Wl,-headerpad_max_install_names", *flags)
        clang(xcode, *command, "-o", f"demo/{name}", cwd=build, launcher=LAUNCHER)
        return build

    return link


def exports(xcode, file):
    """Return the address of each export, by its plain name."""
    listed = run(xcode.bin / "llvm-nm", "-gUC", file).splitlines()
    return {line.split(maxsplit=2)[2]: line.split()[0] for line in listed}


def test_a_dylib_loses_what_nothing_can_reach(xcode, link_for_mac, repair):
    build = link_for_mac()
    user = ("-dynamiclib", "user.o", "demo/libcore.dylib", "-Wl,-rpath,@loader_path")
    clang(xcode, *user, "-Wl,-headerpad,0x400", "-o", "demo/libuser.dylib", cwd=build)
    assert "llvm::unused()" in exports(xcode, build / "demo/libcore.dylib")
    lookup = {"demo/use.py": "import ctypes; ctypes.CDLL('libcore.dylib')._ZN4llvm8lookedUpEv"}

    log, demo = repair(build, MAC, "--keep", "_ZN4llvm5named*", members=lookup)

    left = exports(xcode, demo / "libcore.dylib").keys()
    assert {name for name in left if "::" in name} == {
        *("llvm::imported()", "llvm::lookedUp()", "llvm::named()"),
        *("llvm::identity<1>", "mlir::mine::answer()"),
    }
    assert {"_LLVMMessage", "_LanaiOption"} <= left
    assert "dyld may merge with another package's" in log  # The variable that both libraries have.
    assert b"unused code" not in (demo / "libcore.dylib").read_bytes()
    assert Emulator(xcode, demo / "libcore.dylib").call("backends") == 7


def test_a_dylib_keeps_what_a_library_to_be_bundled_shares(xcode, link_for_mac, repair, tmp_path):
    build = link_for_mac()
    outside = tmp_path / "libuser.dylib"
    flags = ("-dynamiclib", "demo/libcore.dylib", "-Wl,-rpath,@loader_path,-headerpad,0x400")
    clang(xcode, *flags, "user.o", "-o", outside, cwd=build)
    clang(xcode, *flags, outside, "-o", "demo/libtop.dylib", cwd=build)

    _, demo = repair(build, MAC)

    left = exports(xcode, demo / "libcore.dylib").keys()
    assert {"llvm::imported()", "llvm::identity<1>"} <= left
    assert "llvm::unused()" not in left


def test_a_lone_dylib_is_left_with_no_weak_symbol_to_clash(xcode, link_for_mac, repair):
    build = link_for_mac()
    assert "[weak_def]" in xcode.objdump("--exports-trie", build / "demo/libcore.dylib")
    log, demo = repair(build, MAC)
    assert "[weak_def]" not in xcode.objdump("--exports-trie", demo / "libcore.dylib")
    assert "warning" not in log


@pytest.mark.parametrize("linker", ["ld", "ld64.lld"])
def test_targets_and_icf_on_macos(xcode, link_for_mac, repair, linker):
    is_lld = linker == "ld64.lld"
    build = link_for_mac(*[f"--ld-path={xcode.bin / linker}"] * is_lld)
    _, demo = repair(build, MAC, "--targets", "host", *["--icf"] * is_lld)

    assert Emulator(xcode, demo / "libcore.dylib").call("backends") == BACKENDS["AArch64"]
    assert b"text of Lanai" not in (demo / "libcore.dylib").read_bytes()
    left = exports(xcode, demo / "libcore.dylib")
    assert "_LLVMInitializeLanaiTargetMC" in left
    assert (left["_twin_a"] == left["_twin_b"]) == is_lld


def test_apples_linker_has_no_icf(link_for_mac, repair):
    log, _ = repair(link_for_mac(), MAC, "--icf", status=2)
    assert "link with -fuse-ld=lld" in log


def test_the_projects_own_list_of_exports_holds(xcode, link_for_mac, repair):
    build = link_for_mac("-Wl,-exported_symbol,_backends", "-Wl,-exported_symbol", "-Wl,__ZN4llvm*")
    _, demo = repair(build, MAC, "--targets", "X86")
    assert exports(xcode, demo / "libcore.dylib").keys() == {"_backends"}
    assert Emulator(xcode, demo / "libcore.dylib").call("backends") == BACKENDS["X86"]


def test_a_program_gets_a_second_link_too(xcode, link_for_mac, repair):
    _, demo = repair(link_for_mac("-Wl,-e,_backends", name="tool"), MAC, "--targets", "host")
    assert b"text of Lanai" not in (demo / "tool").read_bytes()
    assert "mlir::mine::answer()" in exports(xcode, demo / "tool")


def test_what_installing_did_is_done_again_and_the_builds_folder_leaves_no_trace(
    xcode, link_for_mac, repair, tmp_path
):
    results = []
    for folder in ("one", "another"):
        old = tmp_path / folder
        build = link_for_mac(f"-Wl,-rpath,{old}", folder=folder)
        edits = ("-id", "@rpath/libother.dylib", "-rpath", old, "@loader_path/plugins")
        run(xcode.toolchain / "install_name_tool", *edits, build / "demo/libcore.dylib")
        run(xcode.toolchain / "strip", "-x", build / "demo/libcore.dylib")
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        _, demo = repair(build, MAC, "--targets", "host")
        results.append((demo / "libcore.dylib").read_bytes())

    assert xcode.run_paths(demo / "libcore.dylib") == ["@loader_path/plugins"]
    assert "@rpath/libother.dylib" in xcode.objdump("--dylib-id", demo / "libcore.dylib")
    assert results[0] == results[1]


def patched(file):
    file.write_bytes(file.read_bytes().replace(b"text of X86", b"text of x64"))


def with_payload(file):
    file.write_bytes(file.read_bytes() + b"a payload")


def with_checksum(file):
    file.with_name(f"{file.name}.sha256").write_text("0" * 64)


def with_llvms_archive(file):
    file.with_name("libLLVMSupport.a").write_text("!<arch>\n")


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (patched, "the build edited its section __TEXT,__cstring"),
        (with_payload, "the data after its Mach-O part would be lost"),
        (with_checksum, "libcore.dylib.sha256 would no longer match it"),
        (with_llvms_archive, "the wheel is an SDK"),
    ],
)
def test_a_dylib_keeps_its_first_link(link_for_mac, repair, edit, reason):
    build = link_for_mac()
    edit(build / "demo/libcore.dylib")
    log, _ = repair(build, MAC, "--targets", "host", status=2)
    assert reason in log


def test_a_universal_dylib_keeps_its_first_link(link_for_mac, repair, mac):
    build = link_for_mac()
    core = build / "demo/libcore.dylib"
    intel = mac.library("intel.dylib", "int intel;", arch="x86_64")
    core.write_bytes(image.joined([core.read_bytes(), intel]))  # lipo would put Intel's first.
    log, _ = repair(build, MAC, "--targets", "host", status=2)
    assert "it has several architectures" in log


def test_a_host_of_plugins_keeps_all_of_llvm(xcode, mac_objects, link_for_mac, repair, tmp_path):
    source = "namespace llvm::PassPlugin { void Load() {} }"
    (tmp_path / "host.cpp").write_text(source)
    clang(xcode, "-c", "host.cpp", cwd=tmp_path)
    log, demo = repair(link_for_mac(tmp_path / "host.o"), MAC)
    assert "keeps its first link: libcore.dylib loads plugins" in log
    assert "llvm::unused()" in exports(xcode, demo / "libcore.dylib")


@pytest.mark.parametrize(
    ("name", "more", "lost"),
    [
        ("__registry", "", "its section"),
        ("__database", ".no_dead_strip used\nused: .long 6", "part of its section"),
    ],
)
def test_a_section_that_only_its_name_reaches_stops_the_second_link(
    xcode, link_for_mac, repair, tmp_path, name, more, lost
):
    source = f".section __DATA,{name}\nentry: .long 5\n{more}\n.subsections_via_symbols\n"
    (tmp_path / "entry.s").write_text(source)
    clang(xcode, "-c", "entry.s", cwd=tmp_path)
    log, demo = repair(link_for_mac(tmp_path / "entry.o"), MAC)
    assert f"a second link would drop {lost} {name}" in log
    assert name.encode() in (demo / "libcore.dylib").read_bytes()


# Windows

WINDOWS = "py3-none-win_amd64"


@pytest.fixture(scope="module")
def windows_objects(needs, tmp_path_factory):
    build = Build(tmp_path_factory.mktemp("windows"))
    sources = build.write_sources("__declspec(dllexport)")
    flags = ("--driver-mode=cl", "/c", "/O1", "/Gy", "/GS-", "/Zl", "/Z7", "/std:c++17")
    run(needs("clang"), *flags, *sources, cwd=build.root)
    for name in ("the libs", "demo"):
        (build.root / name).mkdir()
    for name in ARCHIVES:
        run(needs("llvm-lib-14"), f"/out:the libs/{name}.lib", f"{name}.obj", cwd=build.root)
    return build.root


@pytest.fixture
def link_for_windows(windows_objects, needs, tmp_path, empty_cache):
    def link(*flags, encoding="utf-8", launcher=LAUNCHER):
        build = shutil.copytree(windows_objects, tmp_path / "a build")
        words = ["core.obj", "/LIBPATH:the libs", *(f"{name}.lib" for name in ARCHIVES)]
        (build / "link.rsp").write_text(subprocess.list2cmdline(words), encoding)
        outputs = ("/out:demo/core.dll", "/implib:core.lib", "/pdb:core.pdb")
        command = (needs("lld-link"), "/dll", "/noentry", "@link.rsp", *outputs, *flags)
        run(*launcher, *command, cwd=build)
        return build

    return link


def test_targets_and_icf_on_windows(link_for_windows, repair, wine):
    build = link_for_windows("/OPT:NOREF", "/INCREMENTAL", encoding="utf-16")
    _, demo = repair(build, WINDOWS, "--targets", "host", "--icf")
    code = f"""
import ctypes
core = ctypes.CDLL({dos(demo / "core.dll")!r})
twins = {{ctypes.cast(twin, ctypes.c_void_p).value for twin in (core.twin_a, core.twin_b)}}
print(core.backends(), len(twins))
"""
    assert wine.python("-c", code).split() == [str(BACKENDS["X86"]), "1"]
    assert b"text of Lanai" not in (demo / "core.dll").read_bytes()


def test_a_debug_link_loses_unused_code_and_gets_a_new_pdb(link_for_windows, repair, tmp_path):
    build = link_for_windows("/DEBUG")
    first = pe.read(build / "demo/core.dll")
    assert b"unused code" in first.path.read_bytes()
    shutil.copy(build / "core.pdb", build / "demo")

    _, demo = repair(build, WINDOWS)

    assert b"unused code" not in (demo / "core.dll").read_bytes()
    listed = run("llvm-readobj-14", "--coff-exports", demo / "core.dll")
    assert len(set(re.findall(r"RVA: (\w+)", listed)) - {"0x0"}) == 3  # Nothing is folded.
    tarballs.unpack(next(tmp_path.glob("out/.debug/*")), tmp_path / "symbols")
    (saved,) = tmp_path.glob("symbols/**/core.pdb/*/core.pdb")
    assert saved.parent.name == pe.read(demo / "core.dll").build_id != first.build_id
    assert not (demo / "core.pdb").exists()


@pytest.mark.parametrize("flags", ["/OPT:SAFEICF", "/PROFILE", "/DEBUG /OPT:SAFEICF"])
def test_without_icf_no_more_is_folded_than_at_first(link_for_windows, repair, flags):
    _, demo = repair(link_for_windows(*flags.split()), WINDOWS, "--targets", "host")
    listed = run("llvm-readobj-14", "--coff-exports", demo / "core.dll")
    assert len(set(re.findall(r"RVA: (\w+)", listed)) - {"0x0"}) == 3


TABLE = """
#pragma section(".table$a", read)
#pragma section(".table$m", read)
__declspec(allocate(".table$a") dllexport) const int start = 0;
__declspec(allocate(".table$m") selectany) const int entry = 5;
"""


def test_a_table_that_code_walks_stays_whole(link_for_windows, repair, needs, tmp_path):
    (tmp_path / "table.c").write_text(TABLE)
    run(needs("clang"), "--driver-mode=cl", "/c", "/Zl", "table.c", cwd=tmp_path)
    log, _ = repair(link_for_windows("/DEBUG", tmp_path / "table.obj"), WINDOWS)
    assert "keeps its first link: a second link would drop part of its section .table" in log


def test_a_release_link_is_repeated_only_for_a_flag(link_for_windows, repair):
    build = link_for_windows()
    first = (build / "demo/core.dll").read_bytes()
    _, demo = repair(build, WINDOWS)
    assert (demo / "core.dll").read_bytes() == first


@pytest.mark.parametrize(
    ("edit", "reason"),
    [(patched, "the build edited its section .rdata"), (with_payload, "added data to its end")],
)
def test_a_dll_keeps_its_first_link(link_for_windows, repair, edit, reason):
    build = link_for_windows()
    edit(build / "demo/core.dll")
    log, _ = repair(build, WINDOWS, "--targets", "host", status=2)
    assert reason in log


def test_a_dll_that_only_dead_code_calls_is_still_loaded(link_for_windows, repair, needs, tmp_path):
    (tmp_path / "side.def").write_text("LIBRARY side.dll\nEXPORTS side")
    (tmp_path / "dead.c").write_text("void side(void); void dead(void) { side(); }")
    run(needs("lld-link"), "/def:side.def", "/machine:x64", "/out:side.lib", cwd=tmp_path)
    run(needs("clang"), "--driver-mode=cl", "/c", "/Gy", "/GS-", "/Zl", "dead.c", cwd=tmp_path)
    build = link_for_windows("/OPT:NOREF", tmp_path / "dead.obj", tmp_path / "side.lib")
    log, _ = repair(build, WINDOWS, "--targets", "host", status=2)
    assert "a second link would not load side.dll" in log


@pytest.mark.parametrize(("arch", "machine"), [("x86_64", "x64"), ("arm64", "arm64")])
def test_the_stubs_of_backends_link_and_only_return(needs, tmp_path, arch, machine):
    """Wine runs no code for arm64, so LLVM reads the result."""
    names = ["LLVMInitializeLanaiTarget", "LLVMInitializeLanaiTargetMC"]
    (tmp_path / "stubs.obj").write_bytes(stubs.object_file(names, arch))
    flags = ("/dll", "/noentry", f"/machine:{machine}", *(f"/export:{name}" for name in names))
    run(needs("lld-link"), *flags, "stubs.obj", "/out:stubs.dll", cwd=tmp_path)
    assert pe.read(tmp_path / "stubs.dll").exports == set(names)
    listed = run(needs("llvm-objdump"), "-d", "--no-show-raw-insn", tmp_path / "stubs.dll")
    assert re.findall(r"(?m)^ *[0-9a-f]+:\s+(ret|\w+)", listed) == ["ret"]


def test_a_link_that_was_not_recorded_is_an_error(link_for_windows, repair):
    log, _ = repair(link_for_windows(launcher=()), WINDOWS, "--targets", "host", status=2)
    assert "CMAKE_CXX_LINKER_LAUNCHER set to wheelyard-link" in log


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_response_file_is_read_as_windows_writes_one(encoding):
    words = ["C:\\my folder\\", "\\\\host\\é.obj", "/OUT:a b.dll", 'x="1"', "a\\\\b"]
    text = subprocess.list2cmdline(words) + '\r\n/LIBPATH:"C:\\a b"'
    assert dialect.MsvcDialect().words(text.encode(encoding)) == [*words, "/LIBPATH:C:\\a b"]
