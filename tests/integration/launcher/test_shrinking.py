"""What the second link drops from a static LLVM, and what it keeps."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support.launcher import (
    FOLDED,
    HOST_ONLY,
    LAUNCHER,
    MINE,
    SPARE,
    WHOLE,
)
from support.project import run

from wheelyard._facts import llvm_names
from wheelyard._link import llvm_inputs
from wheelyard._systems.linux.binary import elf


@pytest.mark.parametrize(
    ("compiler", "linker"), [("g++", "bfd"), ("g++", "gold"), ("g++", "lld"), ("clang++", "lld")]
)
def test_the_projects_own_linker_repeats_the_link(build, needs, compiler, linker):
    words = ("core.o", "mine.o", f"-fuse-ld={linker}", "-Wl,--build-id=none,-soname,libcore.so")
    build.link(*words, compiler=needs(compiler), launcher=())
    first = build.library.read_bytes()
    exported = len(elf.require(build.library).exports)
    assert build.link(*words, compiler=compiler) == ""
    assert build.library.read_bytes() == first

    can_fold = linker != "bfd"
    assert build.repair("--targets", "host", *["--icf"] * can_fold) == (HOST_ONLY, FOLDED)[can_fold]
    assert len(build.repaired.exports) < exported / 4
    assert "left out the backends Lanai" in build.log
    assert SPARE in build.repaired.exports
    assert not Path(os.environ["WHEELYARD_CACHE"], "store/toolchain").exists()


def test_one_record_serves_several_repairs_and_gnu_ld_cannot_fold(build):
    build.link("core.o", "mine.o", "-fuse-ld=bfd")
    assert "-fuse-ld=lld" in build.repair("--icf", status=2)
    assert "the nearest is Lanai" in build.repair("--targets", "LANAI", status=2)
    assert "no backend NVPTX" in build.repair("--targets", "NVPTX", status=2)
    assert build.repair() == WHOLE
    assert "repeated the link of demo/libcore.so" in build.log


def test_a_library_without_a_record_is_still_isolated(build):
    extra = build.archives[0].with_name("libLLVMOption.a")
    build.link("-Wl,--whole-archive", extra, "-Wl,--no-whole-archive", launcher=())
    members = {"demo/libother.so": build.library.read_bytes()}
    build.link()
    build.pack(members)
    assert build.repair() == WHOLE
    other = elf.require(build.repaired.path.with_name("libother.so"))
    assert [name for name in other.exports if "_ZN4llvm3opt" in name]
    assert not [name for name in other.exports if name.startswith("_ZN4llvm3opt")]


def test_llvms_other_names_are_isolated_when_no_name_in_its_namespace_is_left(build):
    source = """namespace llvm { void report_fatal_error(const char *, bool); }
    extern "C" void fail() { llvm::report_fatal_error("no", false); }"""
    (build.folder / "other.cpp").write_text(
        f"{source}\n#pragma GCC visibility push(hidden)\n{MINE}"
    )
    build.run("g++", "-fPIC", "-c", "other.cpp")
    build.link("core.o", "other.o", "-Wl,-u,llvm_regcomp")

    assert build.repair() == WHOLE

    assert not list(filter(llvm_names.has_llvm_type, build.repaired.exports))
    assert "llvm_regcomp" in llvm_names.aliases_among(build.repaired.exports)


def test_with_no_install_a_name_that_may_be_llvms_is_isolated_and_stays(build):
    (build.folder / "key.cpp").write_text("struct Analysis { static int Key; }; int Analysis::Key;")
    build.link("core.o", "mine.o", "-fPIC", "key.cpp", "-Wl,-u,llvm_regcomp", launcher=())

    assert build.repair() == WHOLE

    exports = build.repaired.exports
    assert {"_ZN8Analysis3KeyE", "llvm_regcomp"} <= exports & llvm_names.aliases_among(exports)


def test_what_a_library_to_be_bundled_imports_stays(build, tmp_path):
    name = "_ZN4llvm14getULEB128SizeEm"
    build.link("core.o", "mine.o", f"-Wl,-u,{name},-soname,libcore.so")
    source = f"int {name}(long); int width(void) {{ return {name}(300); }}"
    (build.folder / "user.c").write_text(source)
    shared = ("gcc", "-shared", "-fPIC", f"-Wl,--no-as-needed,-rpath,$ORIGIN:{tmp_path}")
    build.run(*shared, "user.c", "libcore.so", "-o", tmp_path / "libuser.so")
    build.run(*shared, "libcore.so", f"-L{tmp_path}", "-luser", "-o", "libtop.so")
    build.pack({"demo/libtop.so": (build.folder / "libtop.so").read_bytes()})

    assert build.repair() == WHOLE
    assert "repeated the link of demo/libcore.so" in build.log
    code = "import ctypes; print(ctypes.CDLL('./libtop.so').width())"
    assert run(sys.executable, "-c", code, cwd=build.repaired.path.parent) == "2\n"


def test_a_program_whose_library_needs_another_of_the_builds(build):
    sources = {
        "inner.c": "int inner(void) { return 7; }",
        "outer.c": "int inner(void); int outer(void) { return inner(); }",
        "main.c": "int outer(void); int main(void) { return outer(); }",
    }
    for name, text in sources.items():
        (build.folder / name).write_text(text)
    near = "-Wl,-rpath,$ORIGIN"
    build.run("gcc", "-shared", "-fPIC", "inner.c", "-o", "libinner.so")
    build.run("gcc", "-shared", "-fPIC", "outer.c", "-L.", "-linner", near, "-o", "libouter.so")
    build.run("gcc", "-c", "main.c")
    words = ("main.o", "-L.", "-louter", "-Wl,-rpath-link,.", near, build.archives[-2])
    build.run(*LAUNCHER, "g++", *words, "-o", "tool")
    names = ("tool", "libinner.so", "libouter.so")
    members = {f"demo/{name}": (build.folder / name).read_bytes() for name in names}
    build.link()
    build.pack(members)
    assert build.repair("--targets", "host") == HOST_ONLY
    assert "repeated the link of demo/tool" in build.log
    tool = build.repaired.path.with_name("tool")
    tool.chmod(0o755)
    run(tool, status=7)


def test_a_c_function_that_only_a_dropped_backend_called_stays(build):
    sources = {
        "lib/libLLVMToyDesc": "namespace std { inline int &toy() { static int it; return it; } }"
        'extern "C" int LLVMAid();'
        'extern "C" int LLVMInitializeToyTarget() { return LLVMAid() + std::toy(); }',
        "lib/libLLVMAid": 'extern "C" int LLVMAid() { return 1; }',
        "start": 'extern "C" int LLVMInitializeToyTarget();'
        "int (*start)() = LLVMInitializeToyTarget;",
    }
    (build.folder / "lib").mkdir()
    (build.folder / "lib/libLLVMSupport.a").touch()
    for name, text in sources.items():
        (build.folder / "unit.cpp").write_text(text)
        build.run("g++", "-fPIC", "-c", "unit.cpp", "-o", f"{name}.o")
        build.run("ar", "rc", f"{name}.a", f"{name}.o")
    build.link("core.o", "mine.o", "start.o", "lib/libLLVMToyDesc.a", "lib/libLLVMAid.a")
    assert build.repair("--targets", "host") == HOST_ONLY
    assert [name for name in build.repaired.exports if name.endswith("LLVMAid")]
    assert "_ZZSt3toyvE2it" not in build.repaired.exports


def test_a_backend_of_which_the_link_takes_one_archive(build):
    build.archives = [path for path in build.archives if "LanaiDesc" not in path.name]
    build.link()
    assert build.repair("--targets", "host") == HOST_ONLY


def test_an_in_tree_llvm_is_shrunk_and_the_projects_dialect_stays(build):
    made_by = ("tools/mlir/CMakeFiles/MLIRSupport.dir", "tools/mine/CMakeFiles/MLIRMine.dir")
    for folder in ("lib", "CMakeFiles", *made_by):
        (build.folder / folder).mkdir(parents=True)
    small = [path for path in build.archives if "X86Desc" not in path.name]
    build.archives = [shutil.copy(path, build.folder / "lib") for path in small]
    build.run("ar", "rc", "lib/libMLIRMine.a", "mine.o")
    build.link("core.o", "lib/libMLIRMine.a")
    before = len(elf.require(build.library).exports)
    assert build.repair() == WHOLE
    assert SPARE in build.repaired.exports
    assert len(build.repaired.exports) < before / 4


def test_in_a_build_tree_mlirs_archives_are_those_that_its_folder_made(tmp_path):
    for folder in ("lib", "CMakeFiles", "tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir"):
        (tmp_path / folder).mkdir(parents=True)
    names = ("libLLVMSupport.a", "libMLIRIR.a", "libMLIRMine.a", "libother.a")
    archives = [tmp_path / "lib" / name for name in names]
    archives[0].touch()
    assert llvm_inputs.among(archives) == archives[:2]


def test_each_targets_flag_counts_and_a_space_between_backends_is_explained(build):
    build.link()
    assert build.repair("--targets", "host", "--targets", "Lanai") == WHOLE
    assert "write --targets host,Lanai" in build.repair("--targets", "host", "Lanai", status=2)


ONLY_A_BACKEND_REFERS_TO_IT = {
    "LLVMToyDesc": """
        #include <unistd.h>
        static auto written = write(1, "the backend's option\\n", 21);
        int unroll();
        extern "C" int LLVMInitializeToyTarget() { return unroll(); }""",
    "LLVMScalarOpts": """
        #include <unistd.h>
        static auto written = write(1, "an option\\n", 10);
        const char *volatile text;
        int unroll() { text = "the pass's code"; return 0; }""",
}


def toy_backend(build, archiving, *flags):
    """Return the words that link it."""
    (build.folder / "lib").mkdir()
    (build.folder / "lib/libLLVMSupport.a").touch()
    flags = ("-fPIC", "-O1", "-ffunction-sections", "-fdata-sections", *flags)
    for name, text in ONLY_A_BACKEND_REFERS_TO_IT.items():
        (build.folder / f"{name}.cpp").write_text(text)
        build.run("g++", *flags, "-c", f"{name}.cpp", "-o", f"lib/{name}.cpp.o")
        build.run("ar", archiving, f"lib/lib{name}.a", f"lib/{name}.cpp.o")
    archives = [f"lib/lib{name}.a" for name in ONLY_A_BACKEND_REFERS_TO_IT]
    return ["-uLLVMInitializeToyTarget", *archives]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_what_exclude_libs_hid_stays_hidden_with_no_catch_all(build, linker):
    (build.folder / "exports.map").write_text("V1 { global: answer; };")
    hiding = "-Wl,--exclude-libs,ALL,--version-script=exports.map"
    build.link("core.o", "mine.o", f"-fuse-ld={linker}", hiding, *toy_backend(build, "rc"))

    assert build.repair("--targets", "host") == f"an option\n{HOST_ONLY}"
    assert not [name for name in build.repaired.exports if "unroll" in name or "Toy" in name]


@pytest.mark.parametrize("archiving", ["rc", "rcT"])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_an_option_that_only_a_dropped_backend_brought_in_stays(build, linker, archiving):
    toy = toy_backend(build, archiving, "-fvisibility=hidden")
    build.link("core.o", "mine.o", f"-fuse-ld={linker}", *toy)

    assert build.repair("--targets", "host") == f"an option\n{HOST_ONLY}"
    assert b"the pass's code" not in build.repaired.path.read_bytes()


def test_a_program_keeps_what_its_plugin_calls_though_a_library_has_that_too(build):
    name = "_ZN4llvm14getULEB128SizeEm"
    sources = {
        "plugin.c": f"int {name}(long); int width(void) {{ return {name}(300); }}",
        "main.c": """#include <dlfcn.h>
            int main(int count, char **words) {
              return ((int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "width"))();
            }""",
    }
    for file, text in sources.items():
        (build.folder / file).write_text(text)
    build.run("gcc", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    build.run("gcc", "-c", "main.c")
    build.run(
        *LAUNCHER, "g++", "-rdynamic", f"-u{name}", "main.o", build.archives[-2], "-o", "tool"
    )
    members = {f"demo/{file}": (build.folder / file).read_bytes() for file in ("tool", "plugin.so")}
    build.link("core.o", "mine.o", f"-u{name}")
    build.pack(members)

    assert build.repair() == WHOLE

    assert "repeated the link of demo/tool" in build.log
    tool = build.repaired.path.with_name("tool")
    tool.chmod(0o755)
    run(tool, tool.with_name("plugin.so"), status=2)


@pytest.mark.parametrize("more", ["", ", retain"])
def test_a_table_between_two_markers_stays_whole(build, more):
    entries = (
        "const char begin = 0;",
        'static const char entry[] = "an entry";',
        "const char end = 0;",
    )
    for number, entry in enumerate(entries):
        (build.folder / f"{number}.c").write_text(
            f'__attribute__((section("ops"), used{more})) {entry}'
        )
        build.run("gcc", "-fPIC", "-c", f"{number}.c")
    build.link("core.o", "mine.o", "0.o", "1.o", "2.o")

    assert build.repair() == WHOLE

    assert b"an entry" in build.repaired.path.read_bytes()
    assert ("would drop part of its section ops" in build.log) == (not more)


def test_the_module_id_that_nvcc_writes_is_no_table(build):
    source = '__attribute__((section("__nv_module_id"), used)) static const char id[] = "__nv_1";'
    (build.folder / "kernel.c").write_text(source)
    build.run("gcc", "-fPIC", "-c", "kernel.c")
    build.link("core.o", "mine.o", "kernel.o")
    assert build.repair("--targets", "host") == HOST_ONLY
