"""Repair of wheels that reach a library in some way other than a plain link."""

import pytest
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


def test_a_bundled_librarys_plugin_that_stays_out_is_named(builder):
    builder.library("libhelper.so.1", HELPER)
    builder.library("libcaller.so", CALL % LITERAL, "-ldl", "-Wl,-rpath,$ORIGIN")
    builder.repair(package(builder, "int call(void); int top(void) { return call(); }", "-lcaller"))
    assert f"libcaller.so may open {builder.folder}/libhelper.so.1" in builder.log


def test_a_symbolic_link_that_dlopen_will_miss_is_named(builder):
    builder.library("libhelper.so.1", HELPER)
    (builder.folder / "libhelper.so").symlink_to("libhelper.so.1")
    members = package(builder, CALL % '#define name "libhelper.so"', *LINK_HELPER, "-ldl")
    builder.repair(members)
    assert "top.so may open libhelper.so, a symbolic link" in builder.log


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
