"""A second link takes the objects and libraries of the first, and exports nothing more."""

import sys

import pytest
from support.launcher import HOST_ONLY
from support.project import run

# Both the project's unused object and LLVM's used one define this variable.
SHARED = "namespace llvm { inline int &seed() { static int it; return it; } }"
UNUSED = """
#include <unistd.h>
static auto written = write(1, "the tool's option\\n", 18);
int tool() { return llvm::seed(); }
"""


def compiled(build, name, source, *flags):
    (build.folder / f"{name}.cpp").write_text(source)
    build.run("g++", "-fPIC", "-ffunction-sections", *flags, "-c", f"{name}.cpp")
    return f"{name}.o"


def archives_with_a_shared_variable(build):
    """Return the project's archive and one of LLVM's, and a library that shares the variable."""
    (build.folder / "lib").mkdir()
    (build.folder / "lib/libLLVMSupport.a").touch()
    aid = compiled(build, "aid", SHARED + "namespace llvm { int aid() { return seed(); } }")
    build.run("ar", "rc", "lib/libLLVMAid.a", aid)
    build.run("ar", "rc", "libcommon.a", compiled(build, "tool", SHARED + UNUSED))
    build.run("g++", "-shared", aid, "-o", "libother.so")
    return {"demo/libother.so": (build.folder / "libother.so").read_bytes()}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_an_object_that_the_first_link_left_out_stays_out(build, linker):
    other = archives_with_a_shared_variable(build)
    user = compiled(build, "user", "namespace llvm { int aid(); } int (*use)() = llvm::aid;")
    build.link("core.o", "mine.o", user, "libcommon.a", "lib/libLLVMAid.a", f"-fuse-ld={linker}")
    build.pack(other)
    assert build.repair("--targets", "host") == HOST_ONLY


def test_such_an_object_does_not_stand_in_for_one_that_a_backend_brought(build):
    other = archives_with_a_shared_variable(build)
    source = (
        'namespace llvm { int aid(); } extern "C" void LLVMInitializeToyTarget() { llvm::aid(); }'
    )
    build.run("ar", "rc", "lib/libLLVMToyDesc.a", compiled(build, "toy", source))
    archives = ("libcommon.a", "lib/libLLVMToyDesc.a", "lib/libLLVMAid.a")
    build.link("core.o", "mine.o", "-uLLVMInitializeToyTarget", *archives)
    build.pack(other)
    assert "would take tool.o from libcommon.a" in build.repair("--targets", "host", status=2)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_what_a_script_with_no_catch_all_hid_stays_hidden(build, linker):
    (build.folder / "exports.map").write_text("V1 { global: answer; local: LLVM*; _ZN4mlir*; };")
    build.link("core.o", "mine.o", f"-fuse-ld={linker}", "-Wl,--version-script=exports.map")
    assert build.repair("--targets", "host") == HOST_ONLY
    assert not [name for name in build.repaired.exports if "LLVMInit" in name or "mine" in name]


@pytest.mark.parametrize(
    ("library", "function", "is_loaded"),
    [("side", "a_function", True), ("ffi", "a_function", True), ("ffi", "another", False)],
)
def test_a_library_that_only_dead_code_calls(build, tmp_path, library, function, is_loaded):
    """One that LLVM may have brought goes, unless the binary may look a function up there."""
    source = f'extern "C" {{ void called() {{}} void {function}() {{}} }}'
    file = tmp_path / f"lib{library}.so.99"
    build.run("g++", "-shared", compiled(build, "side", source), f"-Wl,-h,{file.name}", "-o", file)
    dead = 'extern "C" void called(); void dead() { called(); }'
    dead = compiled(build, "dead", dead, "-fvisibility=hidden")
    finds = '#include <dlfcn.h>\nextern "C" int finds() { return !!dlsym(0, "a_function"); }'
    words = ("-fuse-ld=lld", f"-Wl,--as-needed,-rpath,{tmp_path}", file)
    build.link("core.o", "mine.o", dead, compiled(build, "finds", finds), *words)

    assert build.repair("--targets", "host") == HOST_ONLY

    assert any(name.startswith(f"lib{library}") for name in build.repaired.needed) == is_loaded
    code = f"import ctypes; print(ctypes.CDLL({str(build.repaired.path)!r}).finds())"
    assert run(sys.executable, "-c", code) == f"{is_loaded:d}\n"


@pytest.mark.parametrize("name", ["libffi.so.99", "libside-1.2.so.0"])
def test_a_library_stays_for_a_user_that_does_not_link_it(build, tmp_path, name):
    side = compiled(build, "side", "int side() { return 7; }")
    build.run("g++", "-shared", side, f"-Wl,-h,{name}", "-o", tmp_path / name)
    (tmp_path / "libother.so").symlink_to(name)
    dead = compiled(build, "dead", "int side(); void dead() { side(); }", "-fvisibility=hidden")
    words = ("-fuse-ld=lld", f"-Wl,--as-needed,-rpath,{tmp_path},-h,libcore.so", f"-L{tmp_path}")
    build.link("core.o", "mine.o", dead, *words, "-lother")
    user = compiled(build, "user", 'int side(); extern "C" int use() { return side(); }')
    linking = ("-Wl,--no-as-needed,-rpath,$ORIGIN", "libcore.so")
    build.run("g++", "-shared", user, *linking, "-o", "libuser.so")
    build.pack({"demo/libuser.so": (build.folder / "libuser.so").read_bytes()})

    assert build.repair("--targets", "host") == HOST_ONLY

    code = "import ctypes; print(ctypes.CDLL('./libuser.so').use())"
    assert run(sys.executable, "-c", code, cwd=build.repaired.path.parent) == "7\n"


def test_a_link_that_forbids_absent_names_in_its_script(build):
    build.link("core.o", "mine.o", "-fuse-ld=gold", "-Wl,--no-undefined-version")
    assert build.repair("--targets", "host") == HOST_ONLY
