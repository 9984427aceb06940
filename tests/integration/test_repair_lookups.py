"""Repair of wheels that reach a library in some way other than a plain link."""

import pytest
from support.audit import HostCompiler
from support.native import opens

TOP = "int helper(void); int top(void) { return helper(); }"
HELPER = "int helper(void) { return 7; }"
CALL = """
#include <dlfcn.h>
#include <stdio.h>
%s
int call(void) {
  void *library = dlopen(name, RTLD_NOW);
  if (!library) { puts("cannot open libhelper.so.1"); return -1; }
  return ((int (*)(void))dlsym(library, "helper"))();
}
"""
LITERAL = '#define name "libhelper.so.1"'
LINK_HELPER = ("-Wl,--no-as-needed", "-l:libhelper.so.1")


def package(builder, source, *flags):
    top = builder.library("top.so", source, *flags, f"-Wl,-rpath,{builder.folder}")
    return {"demo/__init__.py": opens("top.so"), "demo/top.so": top}


def result_of(function, builder, site):
    """Call a function once the outside libraries are gone."""
    for library in builder.folder.glob("lib*.so*"):
        library.unlink()
    return int(builder.python(f"import demo; print(demo.lib.{function}())", site))


@pytest.mark.parametrize(
    "name", [LITERAL, 'char name[] = "libhelper.so.1";'], ids=["in a message's end", "in .data"]
)
def test_dlopen_finds_a_bundled_library_wherever_its_name_is_stored(builder, name):
    builder.library("libhelper.so.1", HELPER)
    site = builder.repair(package(builder, CALL % name, "-O2", *LINK_HELPER, "-ldl"))
    assert result_of("call", builder, site) == 7


def test_one_bundled_library_can_open_another(builder):
    builder.library("libhelper.so.1", HELPER)
    builder.library("libcaller.so", CALL % LITERAL, "-ldl")
    source = "int call(void); int top(void) { return call(); }"
    site = builder.repair(package(builder, source, *LINK_HELPER, "-lcaller"))
    assert result_of("top", builder, site) == 7


def test_a_bundled_librarys_plugin_is_bundled_too(builder):
    builder.library("libhelper.so.1", HELPER)
    builder.library("libcaller.so", CALL % LITERAL, "-ldl", "-Wl,-rpath,$ORIGIN")
    source = "int call(void); int top(void) { return call(); }"
    site = builder.repair(package(builder, source, "-lcaller"))
    assert result_of("top", builder, site) == 7


def test_dlopen_finds_a_bundled_library_by_the_name_of_a_symbolic_link(builder):
    builder.library("libhelper.so.1", HELPER)
    (builder.folder / "libhelper.so").symlink_to("libhelper.so.1")
    members = package(builder, CALL % '#define name "libhelper.so"', *LINK_HELPER, "-ldl")
    assert result_of("call", builder, builder.repair(members)) == 7


def test_a_library_that_is_opened_under_two_names_is_loaded_once(builder):
    builder.library("libhelper.so.1", "int count; int helper(void) { return ++count; }")
    (builder.folder / "libhelper.so").symlink_to("libhelper.so.1")
    source = """#include <dlfcn.h>
    int by(const char *name) { return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "helper"))(); }
    int call(void) { by("libhelper.so"); return by("libhelper.so.1"); }
    """
    assert result_of("call", builder, builder.repair(package(builder, source, "-ldl"))) == 2


def test_dlopen_of_a_library_that_the_relink_replaces_is_refused(builder):
    source = "int LLVMUsed(void) { return 1; }"
    builder.library("libLLVM.so.9", source)
    (builder.folder / "libbackend.so").symlink_to("libLLVM.so.9")
    builder.program("support.o", source, "-c", "-fPIC")
    builder.tool("ar", "rcs", "libLLVMSupport.a", "support.o")
    source = CALL % '#define name "libbackend.so"'
    source += "int LLVMUsed(void); int top(void) { return LLVMUsed(); }"
    builder.repair(package(builder, source, "-l:libLLVM.so.9", "-ldl"), status=1)
    assert "may open libbackend.so, which the relink replaces" in builder.log


def test_the_wheels_own_copy_of_a_system_library_stays_in_use(builder):
    own = {"demo/lib/libz.so.1": builder.library("libz.so.1", HELPER)}
    site = builder.repair(own | package(builder, TOP, "-l:libz.so.1"))
    assert result_of("top", builder, site) == 7


def test_dots_in_an_rpath_are_followed_through_a_symbolic_link(builder):
    deep = builder.folder / "deep"
    (deep / "bin").mkdir(parents=True)
    (builder.folder / "bin").symlink_to(deep / "bin")
    (deep / "libhelper.so").write_bytes(builder.library("libhelper.so", HELPER))
    builder.library("libhelper.so", HELPER.replace("7", "8"))
    site = builder.repair(package(builder, TOP, "-lhelper", f"-Wl,-rpath,{builder.folder}/bin/.."))
    assert result_of("top", builder, site) == 7


def test_a_program_with_a_private_dynamic_loader_is_refused(builder):
    loader = builder.folder / "ld-linux-x86-64.so.2"
    loader.symlink_to("/lib64/ld-linux-x86-64.so.2")
    tool = builder.program("tool", "int main(void) { return 0; }", f"-Wl,--dynamic-linker,{loader}")
    builder.repair({"demo/tool": tool}, status=1)
    assert f"tool is started by the dynamic loader {loader}" in builder.log


def test_a_split_debug_file_passes_through(builder):
    members = package(builder, HELPER, "-g")
    objcopy = builder.compiler.locked.prefix / "bin/x86_64-conda-linux-gnu-objcopy"
    builder.tool(objcopy, "--only-keep-debug", "top.so", "top.so.debug")
    debug = (builder.folder / "top.so.debug").read_bytes()
    site = builder.repair(members | {"demo/top.so.debug": debug})
    assert (site / "demo/top.so.debug").read_bytes() == debug


def test_an_rpath_with_a_variable_of_the_loader_is_named_as_the_cause(builder):
    builder.library("libhelper.so.1", HELPER)
    top = builder.library("top.so", TOP, *LINK_HELPER, "-Wl,-rpath,/opt/helper/$LIB")
    members = {"demo/__init__.py": opens("top.so"), "demo/top.so": top}
    builder.repair(members, status=1)
    assert "$LIB differs between systems" in builder.log
    assert result_of("top", builder, builder.repair(members, "--libs", builder.folder)) == 7


def test_a_filtee_that_is_named_by_its_path_is_refused(builder):
    builder.library("libhelper.so.1", HELPER)
    builder.repair(package(builder, HELPER, f"-Wl,-F,{builder.folder}/libhelper.so.1"), status=1)
    assert "names its filtee by the path" in builder.log


def test_a_library_with_no_section_headers_is_refused(builder):
    builder.library("libhelper.so.1", HELPER)
    members = package(builder, TOP, *LINK_HELPER)
    binary = bytearray(members["demo/top.so"])
    binary[40:48] = bytes(8)  # e_shoff
    binary[60:64] = bytes(4)  # e_shnum and e_shstrndx
    builder.repair(members | {"demo/top.so": bytes(binary)}, status=1)
    assert "has no section headers" in builder.log


@pytest.mark.parametrize(("source", "status"), [(HELPER, 0), (TOP, 1)], ids=["unused", "called"])
def test_only_an_unused_mlir_runtime_is_unlinked_for_being_too_new(builder, needs, source, status):
    too_new = "int gettid(void); int helper(void) { return gettid(); }"  # From glibc 2.30.
    HostCompiler(builder.folder, needs).library("libmlir_async_runtime.so", too_new)
    members = package(builder, source, "-Wl,--no-as-needed", "-lmlir_async_runtime")
    site = builder.repair(members, "--plat", "manylinux_2_28_x86_64", status=status)
    assert ("no longer links libmlir_async_runtime.so" in builder.log) == (status == 0)
    assert status or result_of("helper", builder, site) == 7
