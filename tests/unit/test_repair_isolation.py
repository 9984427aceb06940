"""What a repair renames in a wheel with LLVM. A few declarations stand in for LLVM's headers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from auditwheel import lddtree
from support.plain import PlainBuilder

from wheelyard._facts import sdk
from wheelyard._systems.linux.binary import elf

HEADER = """
namespace llvm { struct Pass { virtual int run(); }; }
namespace mlir { namespace detail { template <class T> struct TypeIDResolver { static int id; }; } }
namespace demo {
struct Lowering : llvm::Pass { virtual int more(); };
int lower(llvm::Pass &), answer();
extern int setting;
}
namespace tally { struct TallyDialect { int size(); }; int createPass(), version(); }
"""
LIBRARY = """
const char *message = "LLVM ERROR: ";
bool EnableLoopPeeling;
int llvm::Pass::run() { return NUMBER; }
template <> int mlir::detail::TypeIDResolver<tally::TallyDialect>::id = 0;
int tally::TallyDialect::size() { return 1; }
int tally::createPass() { return 1; }
int tally::version() { return 1; }
int demo::Lowering::more() { return 1; }
int demo::lower(llvm::Pass &pass) { return pass.run(); }
int demo::answer() { return NUMBER; }
int demo::setting;
extern "C" int LLVMGetVersion() { return 1; }
extern "C" int LLVMPY_Own() { return 1; }
"""
MODULE = 'extern "C" int PyInit_m() { demo::Lowering pass; return demo::lower(pass); }'


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("g++")
    return PlainBuilder(tmp_path / "shop", context)


def build(plain, number=1):
    flags = (f"-DNUMBER={number}", "-fno-rtti")
    library = plain.library("w/demo/libdemo.so", HEADER + LIBRARY, *flags, language="c++")
    flags = (library, "-Wl,-rpath,$ORIGIN", "-fno-rtti")
    plain.library("w/demo/m.so", HEADER + MODULE, *flags, language="c++")
    return library


def python(code):
    return subprocess.check_output(
        [sys.executable, "-Ic", f"from ctypes import *\n{code}"], text=True
    )


def test_only_llvm_and_what_is_built_on_its_types_is_renamed(plain):
    library = build(plain)
    plain.write("w/demo/include/tally.h", "namespace tally { int version(); }")
    before = elf.require(library).exports
    renamed = plain.repair().report.symbols
    untouched = {"_ZN4demo6answerEv", "_ZN4demo7settingE", "LLVMPY_Own", "message"}
    assert before - renamed.keys() == untouched
    lost = before - elf.require(plain.site / "demo/libdemo.so").exports
    assert {name for name in lost if "TypeIDResolver" not in name} == {
        *("_ZN4llvm4Pass3runEv", "_ZTVN4llvm4PassE", "EnableLoopPeeling")
    }


@pytest.mark.parametrize("code", ["", "LIBRARY = 'libdemo.so'"])
def test_two_wheels_keep_apart_and_a_plugin_still_loads(plain, code):
    for number, name in enumerate(("first", "second"), 1):
        library = build(plain, number)
        plain.write("w/demo/__init__.py", code)
        plain.repair(name)
        plain.site.rename(plain.folder / name)
        assert (plain.folder / name / "demo/libdemo.so").exists()
    source = 'namespace demo { int answer(); } extern "C" int ask() { return demo::answer(); }'
    plugin = plain.library("plugin.so", source, library, language="c++")
    modules = [str(plain.folder / name / "demo/m.so") for name in ("first", "second")]
    code = f"print([CDLL(path, RTLD_GLOBAL).PyInit_m() for path in {modules}])\n"
    assert python(f"{code}print(CDLL({str(plugin)!r}).ask())") == "[1, 2]\n1\n"


@pytest.mark.parametrize("flags", [[], ["-Wl,--default-symver"]], ids=["plain", "versions"])
def test_libraries_between_keep_apart_and_can_be_linked_against(plain, flags):
    source = 'extern "C" int ask() { demo::Lowering pass; return demo::lower(pass); }'
    for number, name in enumerate(("first", "second"), 1):
        cxx = {"language": "c++"}
        defines = (f"-DNUMBER={number}", "-fno-rtti")
        core = plain.library("w/demo/libdemo.so", HEADER + LIBRARY, *defines, *flags, **cxx)
        links = ("-lm", core, "-Wl,-rpath,$ORIGIN", "-fno-rtti")
        between = plain.library("w/demo/libbetween.so", HEADER + source, *links, **cxx)
        module = "int ask(void); int PyInit_m(void) { return ask(); }"
        plain.library("w/demo/m.so", module, between, "-Wl,-rpath,$ORIGIN")
        plain.repair(name)
        plain.site.rename(plain.folder / name)
    modules = [str(plain.folder / name / "demo/m.so") for name in ("first", "second")]
    assert python(f"print([CDLL(path).PyInit_m() for path in {modules}])") == "[1, 2]\n"
    folder = plain.folder / "second/demo"
    needed = elf.require(folder / "libbetween.so").needed
    assert (*needed[:2], needed[-1]) == ("libm.so.6", "$ORIGIN/../demo/libdemo.so", "libdemo.so")
    source = "int ask(void); int main(void) { return ask(); }"
    program = plain.program("tool", source, f"-L{folder}", "-lbetween", f"-Wl,-rpath,{folder}")
    assert subprocess.run(program, check=False).returncode == 2


@pytest.mark.parametrize(
    ("module", "library"),
    [("demo", "demo"), ("demo", "demo/lib"), ("demo/sub", "demo"), ("demo/a/b", "other")],
)
def test_auditwheel_follows_the_path_to_the_wheels_own_library(plain, module, library):
    cxx = {"language": "c++"}
    flags = ("-DNUMBER=1", "-fno-rtti")
    own = plain.library(f"w/{library}/libdemo.so", HEADER + LIBRARY, *flags, **cxx)
    flags = (own, f"-Wl,-rpath,$ORIGIN/{os.path.relpath(library, module)}", "-fno-rtti")
    plain.library(f"w/{module}/m.so", HEADER + MODULE, *flags, **cxx)
    plain.repair()
    repaired = plain.site / module / "m.so"
    assert any("/" in name for name in elf.require(repaired).needed)
    assert python(f"print(CDLL({str(repaired)!r}).PyInit_m())") == "1\n"
    found = lddtree.ldd(repaired).libraries
    assert {found[name].realpath for name in found if name.endswith("libdemo.so")} == {
        plain.site / library / "libdemo.so"
    }


@pytest.mark.parametrize(
    ("code", "stays"),
    [("", False), ("'-lMLIRToy'", True), ("glob('*Toy.so')", True), ("f'lib{kind}Toy.so'", True)],
)
def test_a_library_with_a_stock_name_is_hidden_unless_code_names_it(plain, code, stays):
    flags = ("-DNUMBER=1", "-fno-rtti")
    library = plain.library("w/demo/libMLIRToy.so", HEADER + LIBRARY, *flags, language="c++")
    flags = (library, "-Wl,-rpath,$ORIGIN", "-fno-rtti")
    plain.library("w/demo/m.so", HEADER + MODULE, *flags, language="c++")
    plain.write("w/demo/__init__.py", code)
    plain.repair()
    assert (plain.site / "demo/libMLIRToy.so").exists() == stays


def test_code_still_chooses_among_libraries_of_one_name(plain):
    plain.copy(build(plain, 2), "w/demo/fast/libdemo.so")
    build(plain, 1)
    plain.write("w/demo/__init__.py", "import ctypes; ctypes.CDLL(folder + '/libdemo.so')")
    plain.repair()
    folder = plain.site / "demo"
    code = f"CDLL('{folder}/fast/libdemo.so'); print(CDLL('{folder}/m.so').PyInit_m())"
    assert python(code) == "2\n"


def test_only_copies_in_one_folder_are_dropped(plain):
    library = build(plain)
    plain.copy(library, "w/demo/libdemo.so.1")
    plain.copy(library, "w/demo/gpu/libdemo.so")
    changes = plain.repair().report.changes
    assert [change.member for change in changes if change.action == "dropped"] == [
        "demo/libdemo.so.1"
    ]


@pytest.mark.parametrize(
    ("member", "is_sdk"),
    [
        ("demo/include/llvm/IR/Module.h", True),
        ("demo/lib/libMLIRIR.a", True),
        ("demo/lib/cmake/mlir/MLIRConfig.cmake", True),
        ("demo/include/demo.hpp", False),
        ("demo/include/mlir/Dialect/Demo/Ops.h", False),
        ("demo/3rdparty/llvm/include/llvm/ADT/StringRef.h", False),
        ("demo/lib/libMLIRDemo.a", False),
        ("demo/lib/cmake/DemoConfig.cmake", False),
    ],
)
def test_only_llvms_own_files_make_an_sdk(member, is_sdk):
    site = Path("/home/vendor/site")
    assert sdk.decide(None, [site / "demo-1.dist-info/WHEEL", site / member]).is_sdk == is_sdk
