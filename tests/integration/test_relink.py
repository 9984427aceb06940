"""Each known trap of the relink, with conda-forge's LLVM and MLIR 21."""

import json
import shutil

import pytest
from support import wheels
from support.native import NativeBuilder, opens
from support.project import REPOSITORY, Project, run

from wheelyard._core.context import open_context
from wheelyard._systems.linux.binary import elf
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._wheel import archive

PROBE = r"""
#include <dlfcn.h>
#include <iostream>
#include <mutex>
#include <sstream>
#include "llvm-c/Core.h"
#include "llvm/CodeGen/RegAllocRegistry.h"
#include "llvm/IR/GCStrategy.h"
#include "llvm/Support/VirtualFileSystem.h"

extern "C" void report() {
  auto real = llvm::vfs::getRealFileSystem();
  llvm::vfs::OverlayFileSystem overlay(real);
  overlay.pushOverlay(new llvm::vfs::InMemoryFileSystem);
  std::ostringstream out;
  out << "errc " << (real->status("/nope").getError() == std::errc::no_such_file_or_directory);
  out << "\nfalls through " << bool(overlay.status("/"));
  out << "\nfile falls through " << bool(overlay.status("/proc/version"));
  for (auto* node = llvm::RegisterRegAlloc::getList(); node; node = node->getNext())
    if (node->getName() == "pbqp") out << "\nallocator pbqp";
  for (auto& entry : llvm::GCRegistry::entries())
    if (entry.getName() == "ocaml") out << "\ncollector ocaml";
  Dl_info self;
  dladdr((void*)report, &self);
  out << "\ndlsym " << bool(dlsym(dlopen(self.dli_fname, RTLD_NOW), "LLVMIsMultithreaded"));
  LLVMContextDispose(LLVMContextCreate());
  static std::once_flag once;
  try {
    std::call_once(once, [] { (void)std::stoi("x"); });
  } catch (const std::invalid_argument&) {
    out << "\ncaught";
  }
  std::cout << out.str() << std::endl;
}
"""
INIT = opens("libprobe.so") + "def version():\n    return lib.LLVMGetVersion\n"
REPORT = "import demo; demo.lib.report(); print(bool(demo.version()))"
EXPECTED = (
    "errc 1\nfalls through 1\nfile falls through 1\nallocator pbqp\ncollector ocaml\n"
    "dlsym 1\ncaught\nTrue\n"
)
SMALL = '#include "llvm-c/Core.h"\nint top(void) { return LLVMContextCreate() != 0; }'


@pytest.fixture(scope="module")
def llvm():
    with open_context(REPOSITORY) as context:
        yield LockedEnv(context, EnvSpec("mlir", "21.1.8", "linux-64")).prefix


def against(llvm):
    return f"-I{llvm}/include", f"-L{llvm}/lib", "-lLLVM", f"-Wl,-rpath,{llvm}/lib"


@pytest.fixture(scope="module")
def probe(llvm, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("probe"))
    with open_context(project.root) as context:
        builder = NativeBuilder(context, project)
        library = builder.library(
            "libprobe.so", PROBE, *against(llvm), "-ldl", "-pthread", language="cpp"
        )
        members = {"demo/__init__.py": INIT, "demo/libprobe.so": library}
        builder.site = builder.repair(members, "--keep", "LLVMCreateMessag?")
        yield builder


def test_the_relinked_wheel_behaves_as_the_raw_one(probe, llvm, tmp_path):
    """One C++ runtime, constructors that nothing refers to, and names that are looked up."""
    archive.unpack(probe.raw, tmp_path)
    raw = probe.python(REPORT, tmp_path, env={"LD_LIBRARY_PATH": str(llvm / "lib")})
    assert "relinked libLLVM.so.21.1" in probe.log
    assert probe.python(REPORT, probe.site) == raw == EXPECTED


def test_only_names_that_are_looked_up_or_are_the_runtimes_are_kept(probe):
    (private,) = map(elf.require, probe.site.glob("demo.libs/libmlir-*"))
    mark = private.soname.removeprefix("libmlir-").removesuffix(".so")
    kept = {name for name in private.exports if not name.startswith(f"w{mark}_")}
    assert {"LLVMGetVersion", "LLVMIsMultithreaded", "LLVMCreateMessage"} <= kept
    assert not {name for name in kept if name.startswith("_Z") or name == "LLVMContextCreate"}
    names = {symbol.name for symbol in elf.require(probe.site / "demo/libprobe.so").symbols}
    assert {"_Znwm", "report", f"w{mark}_LLVMContextCreate"} <= names
    assert not any(name.startswith("_ZN4llvm") for name in names)
    assert private.definitions["LLVMGetVersion"] == f"WHEELYARD_{mark}"
    assert b"Linker: LLD" in private.section(".comment")


def test_llvm_brings_its_licence_and_an_sbom_entry_with_its_commit(probe):
    info = probe.site / "demo-1.0.dist-info"
    assert "LLVM Exceptions" in (info / "licenses/bundled/llvm/LICENSE.TXT").read_text()
    listed = json.loads((info / "sboms/wheelyard.cdx.json").read_text())["components"]
    (entry,) = (entry for entry in listed if entry["name"] == "llvm")
    assert entry["version"] == "21.1.8"
    assert entry["pedigree"]["commits"] == [{"uid": "2078da43e25a4623cab2d0d60decddf709aaea28"}]


def test_the_size_report_names_members_sections_components_and_changes(probe, tmp_path):
    page = tmp_path / "sizes.html"
    earlier = wheels.make_wheel(tmp_path, {"demo/<b>gone": bytes(range(256))})
    output = probe.project.wheelyard(
        "check-size", probe.wheel, earlier, "--against", earlier, "--html", page
    )
    for expected in ("demo.libs/libmlir-", " .text", " LLVMCodeGen", "-261", "What would help"):
        assert expected in output
    text = page.read_text()
    assert "LLVMCodeGen" in text
    assert "demo/&lt;b&gt;gone" in text
    assert not any(outside in text for outside in ("<script", "http", "<b>"))


def test_an_llvm_that_was_copied_into_the_wheel_is_relinked(context, project, llvm):
    builder = NativeBuilder(context, project)
    members = {
        "demo/__init__.py": opens("top.so"),
        "demo/top.so": builder.library("top.so", SMALL, *against(llvm)),
    }
    members["demo/libLLVM.so.21.1"] = (llvm / "lib/libLLVM.so.21.1").read_bytes()
    site = builder.repair(members, "--llvm", llvm)
    assert builder.wheel.stat().st_size < 5_000_000
    assert builder.python("import demo; print(demo.lib.top())", site) == "1\n"


def test_backends_that_are_not_wanted_stay_out_of_the_relink(builder, llvm):
    source = """#include "llvm-c/TargetMachine.h"
        int top(void) {
          int count = 0;
          LLVMInitializeAllTargetInfos();
          for (LLVMTargetRef at = LLVMGetFirstTarget(); at; at = LLVMGetNextTarget(at)) count++;
          return count;
        }"""
    library = builder.library("top.so", source, *against(llvm))
    members = {"demo/__init__.py": opens("top.so"), "demo/top.so": library}
    site = builder.repair(members, "--targets", "host,NVPTX", "--icf")
    assert builder.python("import demo; print(demo.lib.top())", site) == "4\n"  # 32 and 64 bits.


def test_a_static_llvm_is_isolated_where_it_is(context, project, llvm):
    builder = NativeBuilder(context, project)
    source = '#include "llvm/Support/ErrorHandling.h"\nbool OutsideAnyNamespace;\n'
    source += 'extern "C" int top(int die) { if (die) llvm::report_fatal_error("no"); return 5; }'
    static = (f"-I{llvm}/include", llvm / "lib/libLLVMSupport.a", llvm / "lib/libLLVMDemangle.a")
    library = builder.library("top.so", source, *static, "-pthread", "-ldl", language="cpp")
    members = {"demo/__init__.py": opens("top.so"), "demo/top.so": library}
    site = builder.repair(members, "--llvm", llvm)
    assert "is static in top.so" in builder.log
    exports = elf.require(site / "demo/top.so").exports
    assert not any(name.startswith(("_ZN4llvm", "LLVM")) for name in exports)
    assert "OutsideAnyNamespace" in exports  # It is spelled as LLVM's options are, and is not one.
    builder.repair(members, "--llvm", llvm, "--icf", status=2)
    assert "no recorded link made it" in builder.log
    assert builder.python("import demo; print(demo.lib.top(0))", site) == "5\n"
    assert (site / "demo-1.0.dist-info/licenses/bundled/llvm").is_dir()


@pytest.fixture
def tiny_llvm(context, project):
    """A stand-in LLVM of two functions, whose static archive hides one of them."""
    builder = NativeBuilder(context, project)
    source = "int LLVMUsed(void) { return 1; }\nint LLVMSpare(void) { return 2; }"
    builder.library("libLLVM.so.9", source)
    builder.program("support.o", source, "-c", "-fvisibility=hidden")
    builder.tool("ar", "rcs", "libLLVMSupport.a", "support.o")
    top = "int LLVMUsed(void); int top(void) { return LLVMUsed(); }"
    library = builder.library("top.so", top, "-l:libLLVM.so.9", f"-Wl,-rpath,{builder.folder}")
    builder.members = {"demo/__init__.py": opens("top.so"), "demo/top.so": library}
    return builder


def test_a_relink_that_would_lose_a_symbol_gives_way_to_the_whole_library(tiny_llvm):
    site = tiny_llvm.repair(tiny_llvm.members)
    assert "whole (0.0 MB unpacked): the static archives do not export 1 symbols" in tiny_llvm.log
    code = "import demo; print(demo.lib.top(), hasattr(demo.lib, 'LLVM' + 'Used'))"
    assert tiny_llvm.python(code, site) == "1 False\n"


def test_a_plugin_loads_into_a_wheel_that_ships_llvms_headers(tiny_llvm):
    site = tiny_llvm.repair(tiny_llvm.members | {"demo/include/llvm/IR/Module.h": ""})
    assert "demo/include/llvm/IR/Module.h suggests an SDK" in tiny_llvm.log
    source = "int LLVMSpare(void); int plugin(void) { return LLVMSpare(); }"
    tiny_llvm.library("plugin.so", source, "-l:libLLVM.so.9")
    code = f"import demo; print(ctypes.CDLL({str(tiny_llvm.folder / 'plugin.so')!r}).plugin())"
    assert tiny_llvm.python(code, site) == "2\n"


def test_an_sdks_own_libllvm_is_relinked_if_it_is_too_new(builder):
    (builder.folder / "new.map").write_text("GLIBC_2.34 { shiny; };")
    builder.library("libm.so.6", "int shiny(void) { return 1; }", "-Wl,--version-script=new.map")
    source = 'const char *text = "LLVM ERROR: "; int shiny(void); int LLVMUsed(void) { return N; }'
    shared = builder.library("libLLVM.so.9", source, "-DN=shiny()", "./libm.so.6")
    (builder.folder / "libm.so.6").unlink()
    builder.program("support.o", source, "-c", "-DN=2")
    builder.tool("ar", "rcs", "libLLVMSupport.a", "support.o")
    top = "int LLVMUsed(void); int top(void) { return LLVMUsed(); }"
    members = {"demo/__init__.py": opens("top.so"), "demo/lib/libLLVM.so.9": shared}
    members["demo/lib/libLLVM.so"] = shared
    members["demo/top.so"] = builder.library("top.so", top, "-l:libLLVM.so.9")
    site = builder.repair(members, "--sdk", "--libs", ".", "--plat", "manylinux_2_28_x86_64")
    assert "relinked demo/lib/libLLVM.so whole" in builder.log
    assert builder.python("import demo; print(demo.lib.top())", site) == "2\n"


def test_runtime_functions_that_libllvm_exports_survive_the_relink(builder):
    """A libLLVM that was built on manylinux has those that the system's libstdc++ lacks."""
    answer = "namespace llvm { int answer() { return 42; } }\n"
    runtime = "namespace std { void __throw_bad_array_new_length(), __throw_bad_cast(); }\n"
    source = answer + runtime + "void std::__throw_bad_array_new_length() { throw 1; }\n"
    source += "void std::__throw_bad_cast() { throw 2; }"
    (builder.folder / "llvm.map").write_text("LLVM_9 { global: *; };")
    builder.library("libLLVM.so.9", source, "-Wl,--version-script=llvm.map", language="cpp")
    builder.program("support.o", answer, "-c", language="cpp")
    builder.tool("ar", "rcs", "libLLVMSupport.a", "support.o")
    source = (
        runtime
        + """namespace llvm { int answer(); }
        extern "C" int top(int kind) {
          try { kind ? std::__throw_bad_cast() : std::__throw_bad_array_new_length(); }
          catch (...) { return llvm::answer(); }
          return 0;
        }"""
    )
    flags = ("-l:libLLVM.so.9", f"-Wl,-rpath,{builder.folder}", "-Wl,-z,now")
    library = builder.library("top.so", source, *flags, language="cpp")
    site = builder.repair({"demo/__init__.py": opens("top.so"), "demo/top.so": library})
    assert "relinked libLLVM.so.9" in builder.log
    assert builder.python("import demo; print(demo.lib.top(0), demo.lib.top(1))", site) == "42 42\n"


def test_an_sdk_on_condas_mlir_is_whole_and_fits_the_old_tag(builder, llvm):
    """conda's own libraries need a newer C++ runtime."""
    source = '#include "mlir/IR/MLIRContext.h"\nextern "C" int top() {\n'
    source += "  return mlir::MLIRContext().getLoadedDialects().size();\n}"
    flags = ("-l:libMLIR.so.21.1", *against(llvm))
    library = builder.library("top.so", source, *flags, language="cpp")
    members = {"demo/__init__.py": opens("top.so"), "demo/top.so": library}
    site = builder.repair(members, "--sdk", "--plat", "manylinux_2_28_x86_64", "-z", "1")
    assert "libMLIR.so.21.1 whole" in builder.log
    source = "int LLVMIsMultithreaded(void); int plugin(void) { return LLVMIsMultithreaded(); }"
    builder.library("plugin.so", source, f"-L{llvm}/lib", "-lLLVM")
    code = f"import demo; plugin = ctypes.CDLL({str(builder.folder / 'plugin.so')!r})\n"
    assert builder.python(code + "print(demo.lib.top(), plugin.plugin())", site) == "1 1\n"


def test_two_wheels_with_the_same_dialect_work_in_one_process(tmp_path, context, project):
    """Their TypeIDs are unique symbols, which cross even RTLD_LOCAL unless they are renamed."""
    source = shutil.copytree(
        REPOSITORY / "examples/counter", tmp_path / "counter", ignore=lambda *_: ["wheelhouse"]
    )
    counter = Project(source)
    site = tmp_path / "site"
    for name in ("first", "second"):
        counter.edit("pyproject.toml", "[tool.wheelyard]\n", f'[tool.wheelyard]\nname = "{name}"\n')
        counter.wheelyard("smoke")
        assert counter.wheel.stat().st_size < 4_000_000
        archive.unpack(counter.wheel, site / name)  # Both have a package of one name.
        counter.edit("pyproject.toml", f'\nname = "{name}"', "")
    code = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)\n"
    code += "import first.counter as first, second.counter as second\n"
    code += "print([package.total('counter.add 4') for package in (first, second, first)])"
    assert NativeBuilder(context, project).python(code, site) == "[4, 4, 4]\n"
    assert "counter.add 1" in run(site / "second/counter/counter-opt", source / "three.mlir")
