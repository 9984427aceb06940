"""LLVM's templates with the project's types are the project's. The LLVM here is a stand-in."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.plain import PlainBuilder

from wheelyard._binary import formats
from wheelyard._facts import llvm_names, mangling
from wheelyard._facts.headers import Headers
from wheelyard._facts.llvm_names import LlvmNames

OF_LLVM = """
namespace llvm {
  class Module;
  template <class T> struct TypeId { static char Id; };
  template <class T> char TypeId<T>::Id;
}
"""
HEADER = """
namespace toy { struct Options {}; }
namespace mlir { namespace toy { struct Op {}; } }
namespace llvm { template <class T> struct ToyCost { static T of(T); }; }
extern "C" char *id(int);
"""
HOST = """
const char *message = "LLVM ERROR: ";
template <class T> T llvm::ToyCost<T>::of(T x) { return x; }
template struct llvm::ToyCost<int>;
char *id(int which) {
  char *ids[] = {&llvm::TypeId<toy::Options>::Id, &llvm::TypeId<mlir::toy::Op>::Id,
                 &llvm::TypeId<llvm::Module>::Id};
  return ids[which];
}
"""
PLUGIN = """
extern "C" int go() {
  return 100 * (id(0) == &llvm::TypeId<toy::Options>::Id)
       + 10 * (id(1) == &llvm::TypeId<mlir::toy::Op>::Id) + llvm::ToyCost<int>::of(1);
}
"""


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("_ZN4llvm3Any6TypeIdIN3toy7OptionsEE2IdE", [("toy", "Options")]),
        ("_ZN4llvm8DenseMapIi3FooE4growEN3toy1XE", [("Foo",)]),
        ("_ZN4llvm11SmallVectorIPNS_5ValueELj4EEaSEOS3_", [("", "Value")]),
        ("_ZN4llvm1FILNS_4KindE2ESt6vectorI3BarSaIS3_EEE1fEv", [("", "Kind"), ("Bar",)]),
        ("_ZGVZN4mlir1fIN3toy1XEEEvvE2id", [("toy", "X")]),
        ("_ZN4llvm4outsEv", []),
    ],
)
def test_template_arguments(name, arguments):
    assert mangling.template_arguments(name) == arguments


def test_a_plugin_shares_the_variables_of_the_headers_types(tmp_path, context, needs):
    needs("g++")
    plain = PlainBuilder(tmp_path / "shop", context)
    plain.write("w/demo/toy.h", HEADER)
    plain.library("w/demo/libhost.so", OF_LLVM + HEADER + HOST, language="c++")
    source = OF_LLVM + HEADER + PLUGIN
    plugin = plain.library("plugin.so", source, "-Lw/demo", "-lhost", language="c++")
    renamed = plain.repair().report.symbols

    code = f"from ctypes import *\nCDLL({str(plain.site / 'demo/libhost.so')!r})\n"
    code += f"print(CDLL({str(plugin)!r}).go())"
    assert subprocess.check_output([sys.executable, "-Ic", code], text=True) == "111\n"
    assert "_ZN4llvm6TypeIdINS_6ModuleEE2IdE" in renamed
    exposed = llvm_names.exposed(formats.read(plain.site / "demo/libhost.so").exports)
    assert "_ZN4llvm6TypeIdIN3toy7OptionsEE2IdE" not in exposed


def test_a_later_pass_sorts_only_the_names_that_are_new(tmp_path):
    llvms, projects = "_ZN4llvm8RegistryINS_2GCEE4HeadE", "_ZN4llvm8RegistryIN3toy1XEE4HeadE"
    (tmp_path / "libLLVMSupport.a").write_bytes(b"!<arch>\n")
    exports = {llvms, projects}
    binary = SimpleNamespace(path=Path("libtoy.so"), exports=exports, weak_exports=exports)
    names = LlvmNames(Headers([]))
    names.add([binary], [binary], [tmp_path])
    assert names.llvms == {llvms}

    (tmp_path / "libLLVMSupport.a").unlink()  # To read it again would fail.
    names.add([binary], [binary], [tmp_path])
    assert names.llvms == {llvms}
