"""A renamed symbol keeps its first name, in each kind of file that a linker writes."""

import subprocess
import sys

import pytest
from support.plain import PlainBuilder

from wheelyard._systems.linux.binary import elf

# The message makes it a holder of LLVM. Nothing else here needs the C library, or any version.
LIBRARY = """
const char *message = "LLVM ERROR: ";
namespace llvm { struct Pass {}; int internal() { return 1; } }
namespace demo { int counted(llvm::Pass *) { return 7; } }
extern "C" { int mlirDemoCount = 40; int mlirDemoNext() { return ++mlirDemoCount; } }
extern "C" int top() { return mlirDemoNext() + llvm::internal() - 1; }
"""
USER = """
#include <cstdio>
namespace llvm { struct Pass; } namespace demo { int counted(llvm::Pass *); }
extern "C" int mlirDemoCount, top();
int main() { top(); std::printf("%d %d", mlirDemoCount, demo::counted(nullptr)); }
"""
RIVAL = "int mlirDemoNext(void) { return -1; }"
LINKS = {
    "no versions": ["-nostdlib"],
    "needed versions": ["-lc"],
    "defined versions": ["-Wl,--version-script=own.map"],
    "both hash tables": ["-Wl,--hash-style=both"],
    "only the old hash table": ["-Wl,--hash-style=sysv"],
}


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("g++")
    builder = PlainBuilder(tmp_path / "shop", context)
    builder.write("own.map", "DEMO_1 { global: *; };")
    return builder


def python(code):
    command = [sys.executable, "-Ic", f"from ctypes import *\n{code}"]
    return subprocess.check_output(command, text=True).strip()


@pytest.mark.parametrize("flags", LINKS.values(), ids=LINKS)
def test_the_first_name_serves_others_and_the_private_one_the_wheel(plain, flags):
    plain.library("w/demo/libdemo.so", LIBRARY, *flags, language="c++")
    rival = plain.library("rival.so", RIVAL)
    plain.repair()
    library = plain.site / "demo/libdemo.so"

    code = f"CDLL({str(rival)!r}, RTLD_GLOBAL); lib = CDLL({str(library)!r})\n"
    assert python(f"{code}print(lib.top(), lib.mlirDemoNext())") == "41 42"
    assert "_ZN4llvm8internalEv" not in elf.require(library).exports
    # Such a program has a copy of the variable, which the library has to use as well.
    flags = (library, f"-Wl,-rpath,{library.parent}", "-fno-pic", "-no-pie")
    user = plain.program("user", USER, *flags, language="c++")
    assert subprocess.check_output([user], text=True) == "41 7"
    complaints = subprocess.run(["readelf", "-aW", library], capture_output=True, text=True).stderr
    assert complaints == ""


@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
def test_a_program_keeps_its_exports_for_plugins(plain, kind):
    main = """
        #include <dlfcn.h>
        #include <cstdio>
        int main() {
          auto next = (int (*)())dlsym(RTLD_DEFAULT, "mlirDemoNext");
          int first = top();
          std::printf("%d %d", first, next());
        }"""
    plain.program("w/demo/tool", LIBRARY + main, kind, "-rdynamic", "-ldl", language="c++")
    assert "mlirDemoNext" in plain.repair().report.symbols
    assert plain.run("demo/tool") == "41 42"


def test_a_repaired_wheel_can_be_repaired_again(plain):
    plain.library("w/demo/libdemo.so", LIBRARY, language="c++")
    first = plain.repair()
    (second,) = plain.repair_wheels([first.output], folder=plain.folder / "again")
    assert second.report.symbols == {}


def test_a_library_with_aliases_can_be_edited_again(plain):
    plain.library("w/demo/libdemo.so", LIBRARY, language="c++")
    plain.repair()
    library = plain.site / "demo/libdemo.so"
    patchelf = [f"{sys.prefix}/bin/patchelf", "--set-rpath", "$ORIGIN/far/away", library]
    subprocess.run(patchelf, check=True)
    assert python(f"print(CDLL({str(library)!r}).mlirDemoNext())") == "41"
