"""A statically linked LLVM gets a second link, with only what the wheel uses. The LLVM is real."""

import sys
import uuid
import zipfile

import pytest
from support.project import MLIR_21, Project, run

from wheelyard._systems.linux.binary import elf
from wheelyard._wheel import archive

CORE = """
#include <llvm-c/Target.h>
#include <llvm/MC/TargetRegistry.h>
#include <cstring>

namespace demo { int own_export() { return 7; } }

// Nothing refers to this entry but the bounds of its section.
__attribute__((used, section("registry"))) static int entry = 5;
extern "C" int __start_registry[], __stop_registry[];
extern "C" int plugins() { return __stop_registry - __start_registry; }

extern "C" const char *backends() {
  static char names[100];
  LLVMInitializeLanaiTargetInfo();
  LLVMInitializeXCoreTargetInfo();
  for (auto &target : llvm::TargetRegistry::targets())
    std::strcat(std::strcat(names, target.getName()), " ");
  return names;
}
extern "C" int twin_a(int x) { return x * 31 + 17; }
extern "C" int twin_b(int x) { return x * 31 + 17; }
"""
# It takes a function of LLVM's from the core library.
USER = """
namespace llvm { unsigned getULEB128Size(unsigned long); }
extern "C" int width() { return llvm::getULEB128Size(300); }
"""
TOOL = """
#include <cstdio>
namespace llvm { unsigned getULEB128Size(unsigned long); }
int main() { std::printf("%u\\n", llvm::getULEB128Size(70000)); }
"""
BUILD = """
set -e
includes="$WHEELYARD_LIBRARIES/../include"
cxx() { g++ -O1 -fPIC -ffunction-sections -I"$includes" "$@" -lpthread -ldl; }
archives="-l:libLLVMLanaiInfo.a -l:libLLVMXCoreInfo.a -l:libLLVMMC.a
  -l:libLLVMBinaryFormat.a -l:libLLVMDebugInfoDWARFLowLevel.a
  -l:libLLVMTargetParser.a -Wl,-u,_ZN4llvm14getULEB128SizeEm
  -l:libLLVMSupport.a -l:libLLVMDemangle.a -lz -lzstd"
small="-l:libLLVMSupport.a -Wl,-u,_ZN4llvm14getSLEB128SizeEl"
cxx -shared core.cpp $archives -Wl,-soname,libcore.so -o demo/libcore.so
cxx -shared user.cpp -Ldemo -lcore '-Wl,-rpath,$ORIGIN' -o demo/libuser.so
cxx tool.cpp $small -rdynamic -o demo/tool

echo 'V1 { global: *; };' > versions.map
cxx -shared user.cpp $small -Wl,--version-script=versions.map -o demo/libversioned.so
cxx -shared user.cpp $small -Wl,-soname,libedited.so -o demo/libedited.so
objcopy --add-section .signature=versions.map demo/libedited.so

# As `cmake --install --strip` does. GNU strip merges these two notes into one.
cat > notes.s <<'END'
.section .gnu.build.attributes,"",%note
.rept 2
.long 8, 16, 0x100
.byte 'G', 'A', '$', 1, '3', 'a', '1', 0
.quad 0x1000, 0x2000
.endr
.section .note.GNU-stack,"",%progbits
END
cxx -shared user.cpp notes.s $small -Wl,-soname,libstripped.so -o demo/libstripped.so
strip demo/libstripped.so
"""
USE = """
import ctypes, subprocess
core, user = ctypes.CDLL("demo/libcore.so"), ctypes.CDLL("demo/libuser.so")
core.backends.restype = ctypes.c_char_p
twins = {ctypes.cast(twin, ctypes.c_void_p).value for twin in (core.twin_a, core.twin_b)}
print(core.backends().decode().split(), core.plugins(), user.width(), len(twins))
print(ctypes.CDLL("demo/libversioned.so").width(), subprocess.getoutput("demo/tool"))
"""


class Built:
    """One build of the project. Each setting then only repairs its raw wheel again."""

    def __init__(self, folder):
        self.project = Project(folder / "my project").plain(MLIR_21)
        for name, text in {"core": CORE, "user": USER, "tool": TOOL}.items():
            self.project.write(f"{name}.cpp", text)
        self.project.write("build.sh", BUILD)
        self.project.write("demo/use.py", USE)
        hook = "import subprocess; subprocess.check_call(['sh', 'build.sh'])"
        self.project.write("hook.py", hook)
        self._config = (self.project.root / "pyproject.toml").read_text()

    def configure(self, tables):
        self.project.configure(self._config + tables)

    def repaired(self, tables=""):
        """Return the log, and the folder that the wheel was unpacked in."""
        self.configure(tables)
        log = self.project.call("wheels")
        folder = self.project.root.with_name(uuid.uuid4().hex)
        with zipfile.ZipFile(self.project.wheel) as wheel:
            wheel.extractall(folder)
        (folder / "demo/tool").chmod(0o755)
        return log, folder


def use(folder):
    return run(sys.executable, "demo/use.py", cwd=folder)


def exports(folder, name):
    """Return the names without the mark that repair puts before LLVM's."""
    return {
        name.split("_", 1)[1] if "__Z" in name else name for name in binary(folder, name).exports
    }


def binary(folder, name):
    return elf.require(folder / "demo" / name)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("static"))


@pytest.fixture(scope="module")
def first_link(built):
    return built.repaired("[tool.wheelyard.shrink]\nlink-again = false")[1]


@pytest.fixture(scope="module")
def by_default(built, first_link):
    return built.repaired()


def test_it_does_the_same_with_far_less(first_link, by_default):
    log, shrunk = by_default
    assert "files compiled" not in log
    assert use(shrunk) == use(first_link) == "['xcore', 'lanai'] 1 2 2\n2 3\n"
    sizes = [(folder / "demo/libcore.so").stat().st_size for folder in (first_link, shrunk)]
    assert sizes[1] < sizes[0] * 0.8


def test_only_llvms_unused_cxx_symbols_go(first_link, by_default):
    before, after = (exports(folder, "libcore.so") for folder in (first_link, by_default[1]))
    assert {"_ZN4demo10own_exportEv", "_ZN4llvm14getULEB128SizeEm"} <= after
    assert len(before - after) > 1000
    assert [name for name in before - after if not name.startswith("_Z")] == []


def test_a_program_and_a_library_with_symbol_versions_get_a_second_link(first_link, by_default):
    log, shrunk = by_default
    assert "repeated the link of demo/tool" in log
    assert "repeated the link of demo/libversioned.so" in log
    assert binary(shrunk, "libversioned.so").definitions["width"] == "V1"
    assert "_ZN4llvm14getSLEB128SizeEl" in exports(first_link, "tool") - exports(shrunk, "tool")


def test_a_library_that_the_build_stripped_gets_a_second_link(by_default):
    assert "repeated the link of demo/libstripped.so" in by_default[0]


def test_a_file_that_the_build_edited_keeps_its_first_link(by_default):
    log, shrunk = by_default
    assert "libedited.so keeps its first link: the build edited its section .signature" in log
    assert binary(shrunk, "libedited.so").section(".signature")


def test_targets_icf_and_keep(built, by_default):
    kept = "_ZN4llvm4errsEv"
    assert kept not in exports(by_default[1], "libcore.so")
    tables = '[tool.wheelyard.shrink]\ntargets = ["host", "Lanai"]\nicf = true\n'
    _, shrunk = built.repaired(f'{tables}[tool.wheelyard.repair]\nkeep = ["{kept}"]')
    assert use(shrunk) == "['lanai'] 1 2 1\n2 3\n"
    assert kept in binary(shrunk, "libcore.so").exports


def test_a_backend_that_this_llvm_lacks_is_refused(built, first_link):
    built.configure('[tool.wheelyard.shrink]\ntargets = ["NVTPX"]')
    output = built.project.call("wheels", status=2)
    assert "no backend NVTPX.\nFix: the nearest is NVPTX" in output


def test_an_sdk_keeps_its_first_link(built, first_link):
    log, _ = built.repaired("[tool.wheelyard.repair]\nsdk = true")
    assert "libcore.so keeps its first link: the wheel is an SDK" in log


def test_a_copy_of_what_the_shared_mlir_has_is_dropped(project):
    project.plain(MLIR_21).write("hook.py", "import os; assert not os.system('sh build.sh')")
    project.write(
        "core.cpp",
        """
        #include <llvm/Support/MemoryBuffer.h>
        #include <mlir/Support/FileUtilities.h>
        extern "C" bool opens(const char *name) { return bool(mlir::openInputFile(name)); }
        """,
    )
    project.write(
        "build.sh",
        'g++ -fPIC -shared -I"$WHEELYARD_LIBRARIES/../include" core.cpp'
        " -l:libMLIRSupport.a -l:libMLIR.so.21.1 -l:libLLVM.so.21.1 -o demo/libcore.so",
    )
    project.call("wheels")

    site = project.root / "site"
    archive.unpack(project.wheel, site)
    assert any("openInputFile" in name for name in binary(site, "libcore.so").imports)
    code = "import ctypes; print(ctypes.CDLL('demo/libcore.so').opens(b'demo/__init__.py') & 1)"
    assert run(sys.executable, "-c", code, cwd=site) == "1\n"
