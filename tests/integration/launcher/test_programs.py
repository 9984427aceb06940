"""A program and a library that share LLVM in one process still do after a second link."""

import pytest
from support.launcher import LAUNCHER, OF_THE_SYSTEM, WHOLE
from support.project import run

from wheelyard._systems.linux.binary import elf

# The program gets room for the stream's vtable, which the loader copies from the library.
PRINTS = """
#include <llvm/Support/raw_ostream.h>
int main() { std::string text; llvm::raw_string_ostream(text) << "hello"; llvm::outs() << text; }
"""
PLUGIN = """
#include <llvm/Support/CommandLine.h>
static llvm::cl::opt<int> Level("level");
extern "C" int level() { return Level; }
"""
HOST = """
#include <dlfcn.h>
#include <llvm/Support/CommandLine.h>
int main(int count, char **words) {
  auto level = (int (*)())dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "level");
  llvm::cl::ParseCommandLineOptions(count, words);
  return level();
}
"""


@pytest.fixture
def compile_in(build, compiled):
    def compile_(name, source, *flags):
        (build.folder / f"{name}.cpp").write_text(source)
        headers = (compiled / "lib").resolve().with_name("include")
        build.run("g++", "-std=c++17", "-O1", f"-I{headers}", *flags, "-c", f"{name}.cpp")
        return f"{name}.o"

    return compile_


def repaired_tool(build, members=None):
    build.pack({"demo/tool": (build.folder / "tool").read_bytes(), **(members or {})})
    assert build.repair() == WHOLE
    assert "repeated the link of demo/libcore.so" in build.log
    tool = build.repaired.path.with_name("tool")
    tool.chmod(0o755)
    return tool


def test_a_vtable_that_a_program_copies_stays(build, compile_in):
    build.link("core.o", "mine.o", "-Wl,-soname,libcore.so")
    main = compile_in("main", PRINTS, "-fPIE")
    build.run("g++", "-pie", main, "libcore.so", "-Wl,-rpath,$ORIGIN", "-o", "tool")
    assert run(repaired_tool(build)) == "hello"


def host_and_plugin(build, compile_in, *flags):
    build.link("core.o", "mine.o", compile_in("plugin", PLUGIN, "-fPIC"), *flags)
    words = ("-rdynamic", compile_in("host", HOST), *build.archives, *OF_THE_SYSTEM)
    build.run(*LAUNCHER, "g++", *words, "-o", "tool")


def test_a_plugin_with_its_own_llvm_shares_its_hosts_options(build, compile_in):
    host_and_plugin(build, compile_in)
    tool = repaired_tool(build)
    run(tool, "--level=3", env={"PLUGIN": str(build.repaired.path)}, status=3)


def test_python_may_hand_a_program_its_plugin(build, compile_in):
    host_and_plugin(build, compile_in)
    tool = repaired_tool(build, {"demo/use.py": "import ctypes; run(['tool', 'libcore.so'])"})
    run(tool, "--level=3", env={"PLUGIN": str(build.repaired.path)}, status=3)


def test_a_plugin_may_have_its_llvm_from_a_library_that_python_links_too(build, compile_in):
    host_and_plugin(build, compile_in)
    members = {}
    for name, source in (("plugin", ""), ("module", 'extern "C" void PyInit_module() {}')):
        words = ("-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lcore", "-o", f"{name}.so")
        build.run("g++", "-shared", compile_in(f"of_{name}", source, "-fPIC"), *words)
        members[f"demo/{name}.so"] = (build.folder / f"{name}.so").read_bytes()
    tool = repaired_tool(build, members)
    run(tool, "--level=3", env={"PLUGIN": str(tool.with_name("plugin.so"))}, status=3)


def test_a_pattern_in_a_dynamic_list_still_lets_a_program_take_over(build, compile_in):
    (build.folder / "list").write_text('{ extern "C++" { llvm::*; }; };')
    host_and_plugin(build, compile_in, "-fuse-ld=lld", "-Wl,--dynamic-list=list")
    tool = repaired_tool(build)
    run(tool, "--level=3", env={"PLUGIN": str(build.repaired.path)}, status=3)


def test_a_library_that_python_opens_is_no_plugin(build, compile_in):
    host_and_plugin(build, compile_in)
    shared = "_ZN4llvm2cl6Option11addArgumentEv"
    assert shared in elf.require(build.library).exports
    repaired_tool(build, {"demo/use.py": "import ctypes; ctypes.CDLL('libcore.so')"})
    assert not [name for name in build.repaired.exports if name.endswith(shared)]
