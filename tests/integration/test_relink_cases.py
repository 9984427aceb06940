"""When a relink keeps more, or gives way to the whole library. The LLVM is a few C functions."""

import pytest
from support.native import opens

from wheelyard._systems.linux.binary import elf

LOADER = "_ZN4llvm10PassPlugin4LoadEv"
# The members of each static archive. libLLVM has them all.
COMPONENTS = {
    "Support": ["int LLVMUsed(void) { return 1; }", "int LLVMSpare(void) { return 2; }"],
    "Passes": [f"int {LOADER}(void) {{ return 3; }}"],
    "Other": ["int LLVMOther(void) { return 4; }"],
}


def make_llvm(builder, only_shared="", components=COMPONENTS):
    sources = [source for members in components.values() for source in members]
    (builder.folder / "llvm.map").write_text("LLVM_9 { global: *; };")
    builder.library("libLLVM.so.9", "".join(sources) + only_shared, "-Wl,--version-script=llvm.map")
    for name, members in components.items():
        for number, source in enumerate(members):
            builder.program(f"{name}{number}.o", source, "-c")
            builder.tool("ar", "rcs", f"libLLVM{name}.a", f"{name}{number}.o")


def calling(builder, name, source, *flags):
    return builder.library(name, source, "-l:libLLVM.so.9", f"-Wl,-rpath,{builder.folder}", *flags)


def package(builder, source, *flags):
    top = calling(builder, "top.so", f"int LLVMUsed(void); {source}", *flags)
    return {"demo/__init__.py": opens("top.so"), "demo/top.so": top}


def test_a_host_that_ships_a_plugin_keeps_its_components_whole(builder):
    make_llvm(builder)
    source = f"int {LOADER}(void); int top(void) {{ return LLVMUsed() + {LOADER}(); }}"
    members = package(builder, source)
    members["demo/plug.so"] = builder.library("plug.so", "void llvmGetPassPluginInfo(void) {}")
    site = builder.repair(members)
    assert (
        builder.python("import demo; print(demo.lib.top(), demo.lib.LLVMSpare())", site) == "4 2\n"
    )
    (private,) = site.glob("demo.libs/libmlir-*")
    assert not [name for name in elf.require(private).exports if "LLVMOther" in name]


def test_a_variable_of_the_cxx_runtime_comes_from_the_system(builder):
    make_llvm(builder, "const char _ZSt7nothrow = 0;")
    source = "extern char _ZSt7nothrow; void *top(void) { LLVMUsed(); return &_ZSt7nothrow; }"
    site = builder.repair(package(builder, source))
    assert "relinked libLLVM.so.9" in builder.log
    code = """import demo
demo.lib.top.restype = ctypes.c_void_p
systems = ctypes.c_char.in_dll(ctypes.CDLL("libstdc++.so.6"), "_ZSt7nothrow")
print(demo.lib.top() == ctypes.addressof(systems))"""
    assert builder.python(code, site) == "True\n"


def test_archives_that_do_not_link_give_way_to_the_whole_library(builder):
    broken = {"Support": ["int gone(void); int LLVMUsed(void) { return gone(); }"]}
    make_llvm(builder, "int gone(void) { return 5; }", broken)
    site = builder.repair(package(builder, "int top(void) { return LLVMUsed(); }"))
    assert "undefined symbol: gone" in builder.log
    assert builder.python("import demo; print(demo.lib.top())", site) == "5\n"


@pytest.mark.parametrize(
    ("is_here", "reason"),
    [(True, "stays out uses libLLVM.so.9 too"), (False, "part of LLVM from libtheirs.so")],
)
def test_an_excluded_library_that_shares_llvm_keeps_it_whole(builder, is_here, reason):
    make_llvm(builder)
    theirs = "int LLVMOther(void); int _ZN4mlir6theirsEv(void) { return LLVMOther(); }"
    calling(builder, "libtheirs.so", theirs)
    source = "int _ZN4mlir6theirsEv(void);"
    source += "int top(void) { return LLVMUsed() + _ZN4mlir6theirsEv(); }"
    members = package(builder, source, "-ltheirs")
    elsewhere = builder.folder / "users"
    elsewhere.mkdir()
    (elsewhere / "libtheirs.so").write_bytes((builder.folder / "libtheirs.so").read_bytes())
    if not is_here:
        (builder.folder / "libtheirs.so").unlink()
    site = builder.repair(members, "--exclude", "libtheirs.so")
    assert reason in builder.log
    (builder.folder / "libLLVM.so.9").unlink()
    env = {"LD_LIBRARY_PATH": str(elsewhere)}
    assert builder.python("import demo; print(demo.lib.top())", site, env=env) == "5\n"
