"""Names and places that a repair must keep, or cannot keep. Built with this machine's gcc."""

import pytest
from support.plain import PlainBuilder

from wheelyard._core.errors import WheelyardError
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.repair import editing

ANSWER = "int answer(void) { return %d; }"
PRINTS = 'int answer(void), printf(const char *, ...); int main(void) { printf("%d", answer()); }'
PASSES_ON = "int answer(void); int middle(void) { return answer(); }"
OPENS = """
#define _GNU_SOURCE
#include <dlfcn.h>
int answer(void) {
  Dl_info self;
  dladdr(answer, &self);
  return ((int (*)(void))dlsym(dlopen("libplug.so", RTLD_NOW), "answer"))();
}"""
# It has LLVM's message and one of LLVM's symbols, so its name must become unique or be a path.
WITH_LLVM = 'char *text = "LLVM ERROR: "; int _ZN4llvm4hashEv(void) { return 1; }' + ANSWER % 7
ORIGIN = "-Wl,-rpath,$ORIGIN"
SCRIPTS = "demo-1.0.data/scripts"


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("gcc")
    return PlainBuilder(tmp_path / "plain", context)


def rpath(library):
    return f"-Wl,--disable-new-dtags,-rpath,{library.parent}"


def test_of_two_own_libraries_of_one_name_the_users_neighbour_is_taken(plain):
    for number, folder in enumerate(("a", "b"), 1):
        library = plain.library(f"w/demo/{folder}/libback.so", ANSWER % number)
        plain.program(f"w/demo/{folder}/tool", PRINTS, library)
    plain.repair()
    assert (plain.run("demo/a/tool"), plain.run("demo/b/tool")) == ("1", "2")
    plain.program("w/demo/tool", PRINTS, library)
    with pytest.raises(WheelyardError, match=r"tool needs libback\.so"):
        plain.repair()


def test_a_need_that_means_an_own_or_a_renamed_library_is_refused(plain):
    first = plain.library("out/a/libone.so", ANSWER % 1)
    second = plain.library("out/b/libtwo.so", ANSWER % 2)
    link = plain.library("out/link/libback.so", ANSWER % 0)
    middle = plain.library("w/demo/libmid.so", PASSES_ON, link)
    for name, library in (("a", first), ("b", second)):
        library.rename(library.with_name("libback.so"))
        plain.program(f"w/demo/{name}", PRINTS, "-Danswer=middle", middle, ORIGIN, rpath(library))
    with pytest.raises(WheelyardError, match=r"libback\.so is one of several libraries"):
        plain.repair()


def test_a_need_that_starts_from_origin_stays(plain):
    library = plain.library("w/demo/lib/libown.so", ANSWER % 4, "-Wl,-soname,$ORIGIN/lib/libown.so")
    plain.program("w/demo/tool", PRINTS, library, "-s")
    plain.repair()
    assert "$ORIGIN/lib/libown.so" in elf.require(plain.site / "demo/tool").needed
    assert plain.run("demo/tool") == "4"


def test_a_program_that_moves_keeps_its_way_into_site_packages(plain):
    own = plain.library("w/demo/libown.so", ANSWER % 5)
    outside = plain.library("out/libout.so", "int outside;")
    ways = "-Wl,-rpath,$ORIGIN/../lib/python3.11/site-packages/demo:$ORIGIN/../lib"
    plain.program(f"w/{SCRIPTS}/tool", PRINTS, own, outside, ways, rpath(outside))
    plain.repair()
    moved = elf.require(plain.site / "demo.scripts/tool")
    assert moved.search_path == ("$ORIGIN/../demo", "$ORIGIN/../demo.libs")
    assert plain.run("demo.scripts/tool") == "5"


def test_no_fixed_path_leads_from_the_prefix_into_site_packages(plain):
    own = plain.library("w/demo/libown.so", ANSWER % 5)
    plain.library("w/demo-1.0.data/data/lib/libuser.so", PASSES_ON, own)
    with pytest.raises(WheelyardError, match="no fixed path leads between them"):
        plain.repair()


def test_a_bundled_library_overwrites_no_file_of_the_wheel(plain):
    outside = plain.library("out/libout.so", ANSWER % 1)
    plain.program("w/demo/tool", PRINTS, outside, rpath(outside))
    plain.write("w/demo.libs/libout.so", "Another file.")
    with pytest.raises(WheelyardError, match="the wheel has such a file already"):
        plain.repair(keep=("libout.so",))


def test_a_bundled_library_still_answers_to_the_name_that_ctypes_asks_for(plain):
    outside = plain.library("out/libout.so.1", ANSWER % 1)
    plain.program("w/demo/tool", PRINTS, outside, rpath(outside))
    plain.write("w/demo/__init__.py", 'import ctypes; ctypes.CDLL("libout.so.1")')
    plain.repair()
    (bundled,) = plain.site.glob("demo.libs/libout-*.so.1")
    assert elf.require(bundled).soname == "libout.so.1"
    assert plain.run("demo/tool") == "1"


def test_a_plugin_inherits_the_rpath_of_the_program_that_opens_it(plain):
    outside = plain.library("out/libout.so", ANSWER.replace("answer", "deep") % 6)
    plain.library(
        "w/demo/libplug.so", "int deep(void); int answer(void) { return deep(); }", outside
    )
    plain.program("w/demo/tool", OPENS + PRINTS, ORIGIN, rpath(outside))
    plain.repair()
    assert plain.run("demo/tool") == "6"


def test_a_library_that_looks_beside_itself_brings_its_plugin(plain):
    plain.library("out/libplug.so", ANSWER % 8)
    plain.write("out/host.c", "")  # As __FILE__ would, a string names it. It is no data file.
    host = plain.library("out/libhost.so", OPENS + 'char *file[] = {"", "host.c"};', ORIGIN)
    plain.program("w/demo/tool", PRINTS, host, rpath(host))
    plain.repair()
    assert plain.run("demo/tool") == "8"


@pytest.mark.parametrize("is_preloaded", [False, True])
def test_a_library_goes_by_path_unless_code_may_load_its_copy_first(plain, is_preloaded):
    library = plain.library("w/demo/libcore.so.1", WITH_LLVM)
    plain.copy(library, "w/demo/libcore.so")
    plain.write("w/demo/core.pc", "")  # So that the copy stays.
    plain.library("w/demo/libuser.so", PASSES_ON, library, ORIGIN)
    if is_preloaded:
        plain.write("w/demo/__init__.py", 'import ctypes; ctypes.CDLL("libcore.so")')
    plain.repair(sdk=False)
    needed = elf.require(plain.site / "demo/libuser.so").needed
    assert "libcore.so.1" in needed
    assert ("$ORIGIN/../demo/libcore.so.1" in needed) != is_preloaded


def test_an_edit_that_loses_a_library_stops_the_repair(plain, monkeypatch):
    """No known input makes patchelf go wrong, so its edit is left out here."""
    outside = plain.library("out/libout.so", ANSWER % 1)
    plain.program("w/demo/tool", PRINTS, outside, rpath(outside))
    monkeypatch.setattr(editing, "_patch", lambda *_: None)
    with pytest.raises(
        WheelyardError, match=r"would load demo/tool, and not demo/tool, demo\.libs"
    ):
        plain.repair()


def test_an_excluded_library_of_another_wheel_is_reached_by_a_relative_path(plain):
    theirs = plain.library("env/site-packages/other/lib/libtheirs.so", ANSWER % 9)
    plain.program("w/demo/tool", PRINTS, theirs, rpath(theirs))
    plain.repair(exclude=("libtheirs.so",))
    assert elf.require(plain.site / "demo/tool").search_path == ("$ORIGIN/../other/lib",)
    plain.copy(theirs, "site/other/lib/libtheirs.so")
    assert plain.run("demo/tool") == "9"


def test_binaries_for_both_c_libraries_get_no_tag(plain):
    musl = plain.library("out/libc.musl-x86_64.so.1", "int musl;", "-nostdlib")
    plain.library("w/demo/libalpine.so", "int alpine;", "-nostdlib", musl)
    plain.library("w/demo/libdebian.so", "int debian;")
    with pytest.raises(WheelyardError, match=r"libdebian\.so is built for glibc and libalpine"):
        plain.repair()


def test_a_wheel_for_an_architecture_with_no_compiler_is_repaired(plain):
    """i686 also has the 32-bit tables. With no section headers, only the hash counts symbols."""
    flags = ("-m32", "-nostdlib", "-Wl,--hash-style=gnu")
    outside = plain.library("out/libout.so", ANSWER % 1, *flags)
    plain.library("w/demo/libuser.so", PASSES_ON, outside, rpath(outside), *flags)
    raw = plain.pack(tag="py3-none-linux_i686")
    (repaired,) = plain.repair_wheels([raw])
    assert "manylinux_2_5_i686" in repaired.output.name
    plain.install(repaired.output)
    (bundled,) = plain.site.glob("demo.libs/*")
    assert elf.require(plain.site / "demo/libuser.so").needed == (bundled.name,)

    data = bytearray(outside.read_bytes())
    data[48:52] = bytes(4)  # The count of sections, and the index of their names.
    outside.write_bytes(data)
    assert (elf.require(outside).sections, elf.require(outside).exports) == ([], {"answer"})


def test_an_unknown_tag_is_refused(plain):
    plain.library("w/demo/libown.so", ANSWER % 1)
    with pytest.raises(WheelyardError, match="is no manylinux or musllinux tag"):
        plain.repair(auditwheel={"plat": "manylinux_1_0_x86_64"})


def test_a_lazy_library_whose_functions_are_unknown_is_refused(plain):
    plain.program("w/demo/tool", PRINTS, plain.library("out/libgone.so", ANSWER % 1))
    with pytest.raises(WheelyardError, match="is to be lazy, but it was not found"):
        plain.repair(lazy=("libgone.so",))
