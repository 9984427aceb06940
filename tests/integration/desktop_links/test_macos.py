"""The second link with Apple's linker and lld. The results run in the emulator."""

import shutil

import pytest
from support.desktop_links import ARCHIVES, BACKENDS, LAUNCHER, Build, patched, with_payload
from support.mac_emulator import Emulator
from support.project import DATA, run
from support.xcode import Xcode

from wheelyard._core.context import open_context
from wheelyard._systems.macos.edit import image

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
    assert b"the option of a shared pass" in (demo / "libcore.dylib").read_bytes()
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


SEED = "namespace mine { inline int &a_seed() { static int it; return it; } }\n"
UNUSED = """
extern "C" int getpid();
static int id = getpid();
int tool() { return mine::a_seed() + id; }
"""


@pytest.mark.parametrize("flags", [[], ["--targets", "host"]])
def test_an_object_that_the_first_link_left_out_stays_out(
    xcode, link_for_mac, repair, tmp_path, flags
):
    sources = {
        "tool": SEED + UNUSED,
        "aid": SEED + "namespace mine { int aid() { return a_seed(); } }",
        "outer": "namespace mine { int aid(); } int outer() { return mine::aid(); }",
        "start": "int outer(); int start() { return outer(); }",
    }
    for name, text in sources.items():
        (tmp_path / f"{name}.cpp").write_text(text)
        clang(xcode, "-O1", "-c", f"{name}.cpp", cwd=tmp_path)
    members = ("tool.o", "outer.o", "aid.o")
    run(xcode.toolchain / "libtool", "-static", "-o", "libcommon.a", *members, cwd=tmp_path)
    build = link_for_mac(tmp_path / "start.o", tmp_path / "libcommon.a")
    before = run(xcode.bin / "llvm-nm", "-u", build / "demo/libcore.dylib")
    assert "getpid" not in before

    log, demo = repair(build, MAC, *flags)

    assert "repeated the link" in log
    assert "getpid" not in run(xcode.bin / "llvm-nm", "-u", demo / "libcore.dylib")
