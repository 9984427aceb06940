"""A host of plugins keeps what they can call, or its author is asked. Its LLVM is a stand-in."""

import subprocess
import sys

import pytest
from support.plain import PlainBuilder

from wheelyard._core.errors import UsageError

HOST = """
const char *message = "LLVM ERROR: ";
namespace llvm { struct PassPlugin { static void Load(); }; int outs() { return 42; } }
void llvm::PassPlugin::Load() {}
"""
PLUGIN = 'namespace llvm { int outs(); } extern "C" int llvmGetPassPluginInfo() { return CALL; }'
OPT = 'const char *option = "run-reproducer"; int main() { return 0; }'


@pytest.fixture
def plain(tmp_path, context, needs):
    needs("g++")
    return PlainBuilder(tmp_path / "shop", context)


def users_plugin_gives(plain):
    plugin = plain.library("plugin.so", PLUGIN, "-DCALL=llvm::outs()", language="c++")
    code = f"from ctypes import *\nCDLL({str(plain.site / 'demo/host.so')!r}, RTLD_GLOBAL)\n"
    code += f"print(CDLL({str(plugin)!r}).llvmGetPassPluginInfo())"
    return subprocess.run([sys.executable, "-Ic", code], capture_output=True, text=True).stdout


def test_a_host_is_asked_and_either_answer_settles_it(plain):
    plain.library("w/demo/host.so", HOST, language="c++")
    with pytest.raises(UsageError, match=r"(?s)host.so loads plugins.*true.* MB.*false.* MB"):
        plain.repair()
    plain.repair(sdk=True)
    assert users_plugin_gives(plain) == "42\n"
    plain.repair(sdk=False)
    assert users_plugin_gives(plain) == ""


def test_a_host_that_ships_a_plugin_serves_its_users_plugins_too(plain):
    plain.library("w/demo/host.so", HOST, language="c++")
    plain.library("w/demo/own.so", PLUGIN, "-DCALL=1", language="c++")
    assert "_ZN4llvm4outsEv" in plain.repair().report.symbols
    assert users_plugin_gives(plain) == "42\n"


def test_an_opt_tool_is_a_host_only_if_it_exports_its_symbols(plain):
    plain.program("w/demo/opt", HOST + OPT, language="c++")
    plain.repair()
    plain.program("w/demo/opt", HOST + OPT, "-rdynamic", language="c++")
    with pytest.raises(UsageError, match="opt loads plugins"):
        plain.repair()


def test_a_loader_that_came_with_llvms_lto_backend_makes_no_host(plain):
    source = HOST + 'const char *option = "lto-embed-bitcode";'
    plain.library("w/demo/host.so", source, language="c++")
    assert "_ZN4llvm4outsEv" in plain.repair().report.symbols


OWN_HOST = """
#include <dlfcn.h>
const char *message = "LLVM ERROR: ";
namespace llvm { int outs() { return 42; } }
extern "C" void *load(const char *file) { return dlsym(dlopen(file, RTLD_NOW), "demo_init"); }
"""
OWN_INTERFACE = "#include <llvm-c/Core.h>\nint demo_init(void);"


def test_a_host_with_an_interface_of_its_own_is_asked(plain):
    plain.library("w/demo/host.so", OWN_HOST, language="c++")
    plain.write("w/demo/plugin.h", "int demo_init(void);")
    plain.repair()  # Nothing shows that its plugins know of LLVM.
    plain.write("w/demo/plugin.h", OWN_INTERFACE)
    with pytest.raises(UsageError, match=r"host\.so loads plugins with dlsym and demo_init"):
        plain.repair()
    plain.library("w/demo/own.so", "int demo_init(void) { return 1; }")
    plain.repair()
    assert users_plugin_gives(plain) == "42\n"


def test_a_host_in_python_is_asked(plain):
    plain.library("w/demo/host.so", OWN_HOST.replace("demo_init", "other"), language="c++")
    plain.write("w/demo/plugin.h", OWN_INTERFACE)
    plain.repair()
    plain.write("w/demo/__init__.py", "import ctypes\nload = lambda f: ctypes.CDLL(f).demo_init()")
    with pytest.raises(UsageError, match="Python code loads plugins that define demo_init"):
        plain.repair()


def test_a_function_that_the_host_defines_is_no_entry_point(plain):
    source = OWN_HOST + 'extern "C" int demo_init() { return 1; }'
    plain.library("w/demo/host.so", source, language="c++")
    plain.write("w/demo/plugin.h", OWN_INTERFACE)
    plain.repair()
    assert users_plugin_gives(plain) == ""
