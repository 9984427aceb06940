"""What a wheel reaches with no link works after a repair, or the repair is refused."""

import pytest
from support.plain import PlainBuilder

from wheelyard._config.tables.repair import Repair
from wheelyard._core.errors import WheelyardError
from wheelyard._repair.external_libs import ExternalLibs
from wheelyard._repair.request import Request
from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.repair.tools import RepairTools
from wheelyard._wheel.unpacked import UnpackedWheel

ANSWER = "int answer(void) { return 42; }"
PRINTS = 'int answer(void), printf(const char *, ...); int main(void) { printf("%d", answer()); }'
OPENS = """
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
int main(void) {
  char name[300] = "", *volatile kind = "gpu";
  %s;
  void *library = dlopen(name, RTLD_NOW);
  printf("%%d", library ? ((int (*)(void))dlsym(library, "answer"))() : -1);
}
"""
FINDS_ITS_PRELUDE = """
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(void) {
  char path[4096] = {0};
  readlink("/proc/self/exe", path, 4000);
  strcpy(strrchr(path, '/'), "/../data/share/prelude.h");
  printf("%d", access(path, R_OK));
}
"""
SCRIPTS = "demo-1.0.data/scripts"


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("gcc")
    return PlainBuilder(tmp_path / "plain", context)


def rpath(library):
    return f"-Wl,-rpath,{library.parent}"


@pytest.mark.parametrize(
    ("name", "naming", "is_linked"),
    [
        ("libgpu.so", 'sprintf(name, "%s%s", kind + 3, "libgpu.so")', False),
        ("libgpu.so", 'strcpy(name, "libgpu.so")', False),
        ("libgpu.so", 'strcpy(name, "libgpu.so")', True),
        ("libgpu_backend_v2.so", 'strcpy(name, "libgpu_backend_v2.so")', True),
        ("libback_gpu.so", 'sprintf(name, "libback_%s.so", kind)', False),
        ("libgpu.so", 'sprintf(name, "lib%s.so", kind)', True),
        ("libgpu.so.1", 'sprintf(name, "libgpu.so.%d", (int)strlen(kind) - 2)', True),
        ("back_gpu.so", 'sprintf(name, "back_%s.so", kind)', False),
        ("libgpu_rt.so", 'sprintf(name, "lib%s_rt.so", kind)', False),
        ("libgpu.so", 'sprintf(name, "lib%s.so", kind)', False),
        ("libback_gpu.so", 'strcpy(name, "libback_"); strcat(strcat(name, kind), ".so")', False),
        ("libstem.so", 'sprintf(name, "%s%s%s", "libstem", kind + 3, ".so")', False),
    ],
    ids=[
        *("string", "code", "code, linked", "vector", "pattern", "any name", "any version"),
        *("no lib", "fixed end", "a word", "fixed start", "stem"),
    ],
)
def test_dlopen_still_finds_an_outside_library(plain, name, naming, is_linked):
    library = plain.library(f"out/{name}", ANSWER)
    plain.library("out/libunrelated.so", ANSWER)
    links = [library] if is_linked else []
    plain.program("w/demo/tool", OPENS % naming, "-O2", *links, rpath(library))
    plain.repair()
    assert plain.run("demo/tool") == "42"
    assert [path.name for path in plain.site.glob("demo.libs/*")] == [name]


def test_an_opened_library_brings_what_it_needs_and_others_stay_unique(plain):
    deep = plain.library("out/deep/libdeep.so", "int deep(void) { return 42; }")
    source = "int deep(void); int answer(void) { return deep(); }"
    library = plain.library("out/libgpu.so", source, deep, rpath(deep))
    plain.program("w/demo/tool", OPENS % 'strcpy(name, "libgpu.so")', rpath(library))
    plain.repair()
    assert plain.run("demo/tool") == "42"
    assert list(plain.site.glob("demo.libs/libdeep-*.so"))


def test_an_opened_library_that_is_excluded_stays_out_and_within_reach(plain):
    library = plain.library("vendor/libgpu.so", ANSWER)
    plain.program("w/demo/tool", OPENS % 'strcpy(name, "libgpu.so")', rpath(library))
    plain.repair(exclude=("libgpu.so",))
    assert plain.run("demo/tool") == "42"
    assert not list(plain.site.glob("demo.libs/*"))


def test_a_path_of_the_build_machine_for_dlopen_is_refused(plain):
    library = plain.library("out/libgpu.so", ANSWER)
    plain.program("w/demo/tool", OPENS % f'sprintf(name, "%s%s", kind + 3, "{library}")')
    with pytest.raises(WheelyardError, match="a path that only this machine has"):
        plain.repair()


def test_a_bundled_library_that_reads_a_file_beside_itself_is_refused(plain):
    source = """#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int answer(void) { Dl_info me; dladdr(answer, &me); return printf("%s/../share/a.bc", ""); }
    """
    library = plain.library("out/lib/libdep.so", source)
    plain.write("out/share/a.bc", "")
    plain.program("w/demo/tool", PRINTS, library, rpath(library))
    with pytest.raises(WheelyardError, match=r"may open \S+/share/a\.bc from its own folder"):
        plain.repair()


def test_the_source_file_of_an_assertion_is_no_neighbour(plain):
    source = """#define _GNU_SOURCE
    #include <assert.h>
    #include <dlfcn.h>
    #line 1 "../src/dep.c"
    int answer(void) { Dl_info me; assert(dladdr(answer, &me)); return 42; }
    """
    library = plain.library("out/build/libdep.so", source)
    plain.write("out/src/dep.c", source)
    plain.program("w/demo/tool", PRINTS, library, rpath(library))
    plain.repair()
    assert plain.run("demo/tool") == "42"


def test_two_names_for_dlopen_are_refused_where_there_is_no_compiler(plain, monkeypatch):
    monkeypatch.setattr(RepairTools, "has_compiler", False)
    library = plain.library("out/libgpu.so.1", ANSWER)
    library.with_name("libgpu.so").symlink_to(library.name)
    naming = 'dlopen("libgpu.so.1", RTLD_NOW); sprintf(name, "%s%s", kind + 3, "libgpu.so")'
    plain.program("w/demo/tool", OPENS % naming, rpath(library))
    with pytest.raises(WheelyardError, match="can have only one name"):
        plain.repair()


def test_a_dependency_that_does_not_hold_its_library_is_refused(plain):
    library = plain.library("out/libdep.so", ANSWER)
    tool = elf.require(plain.program("w/demo/tool", PRINTS, library))
    wheel = plain.pack(metadata="Requires-Dist: other\n")
    tree = UnpackedWheel.unpack(wheel, plain.site)
    request = Request(Repair(provided_by={"other": ("libdep.so",)}), siblings=library.parent)
    ExternalLibs(tree, request).check(tool)
    library.unlink()
    with pytest.raises(WheelyardError, match="other, whose wheel does not hold it"):
        ExternalLibs(tree, request).check(tool)


def test_an_app_image_that_has_to_be_edited_is_refused(plain):
    library = plain.library("out/libdep.so", ANSWER)
    tool = plain.program("w/demo/tool", PRINTS, library, rpath(library))
    with tool.open("r+b") as stream:
        stream.seek(8)
        stream.write(b"AI\x02")
    with pytest.raises(WheelyardError, match="as an AppImage"):
        plain.repair()


@pytest.mark.parametrize("function", ["deflateTuned", "zlibCompileFlags"])
def test_a_private_build_of_a_system_library_is_bundled(plain, function):
    library = plain.library("out/libz.so.1", ANSWER, f"-Danswer={function}")
    plain.program("w/demo/tool", PRINTS, f"-Danswer={function}", library, rpath(library))
    plain.repair()
    assert plain.run("demo/tool") == "42"


def test_a_changed_cxx_runtime_is_refused(plain):
    library = plain.library("out/libstdc++.so.6", ANSWER)
    plain.program("w/demo/tool", PRINTS, library, rpath(library))
    with pytest.raises(WheelyardError, match=r"takes answer from .* system's libstdc\+\+"):
        plain.repair()


def test_a_program_that_looks_beside_itself_keeps_its_place(plain):
    library = plain.library("out/libdep.so", ANSWER)
    plain.program(f"w/{SCRIPTS}/tool", FINDS_ITS_PRELUDE, library, rpath(library))
    plain.write("w/demo-1.0.data/data/share/prelude.h", "")
    plain.repair()
    program = elf.require(plain.site / SCRIPTS / "tool")
    assert program.search_path == ("$ORIGIN/../lib/demo.libs",)
    assert list(plain.site.glob("demo-1.0.data/data/lib/demo.libs/libdep-*.so"))


def test_a_binary_with_a_checksum_keeps_its_bytes_or_is_refused(plain):
    tool = plain.program("w/demo/tool", "int main(void) {}")
    plain.write("w/demo/.tool.hmac", "0123")
    plain.repair()
    assert (plain.site / "demo/tool").read_bytes() == tool.read_bytes()

    library = plain.library("out/libdep.so", ANSWER)
    plain.program("w/demo/tool", PRINTS, library, rpath(library))
    with pytest.raises(WheelyardError, match=r"\.tool\.hmac would no longer match"):
        plain.repair()


def test_an_audit_library_of_the_build_machine_is_refused(plain):
    library = plain.library("out/libwatch.so", ANSWER)
    plain.program("w/demo/tool", "int main(void) {}", f"-Wl,--audit,{library}")
    with pytest.raises(WheelyardError, match="names the audit library"):
        plain.repair()


def test_programs_that_look_for_each_other_move_together(plain):
    library = plain.library("out/libdep.so", ANSWER)
    finds_its_helper = FINDS_ITS_PRELUDE.replace("/../data/share/prelude.h", "/helper")
    plain.program(f"w/{SCRIPTS}/tool", finds_its_helper, library, rpath(library))
    plain.program(f"w/{SCRIPTS}/helper", PRINTS, library, rpath(library))
    plain.library("w/demo/libown.so", "", library, rpath(library))
    plain.repair()
    assert plain.run("demo.scripts/tool") == "0"
