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
