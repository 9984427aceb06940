"""What no binary refers to, and a JIT needs all the same. The LLVM is conda-forge's shared one."""

import pytest
from support.audit import HostCompiler
from support.native import NativeBuilder, opens
from support.project import REPOSITORY, Project

from wheelyard._core.context import open_context
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

ENGINES = """
#include <string.h>
#include "llvm-c/Core.h"
#include "llvm-c/ExecutionEngine.h"
#include "llvm-c/IRReader.h"
#include "llvm-c/LLJITUtils.h"

static LLVMModuleRef parse(const char *ir) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMModuleRef module;
  LLVMMemoryBufferRef text = LLVMCreateMemoryBufferWithMemoryRangeCopy(ir, strlen(ir), "ir");
  return LLVMParseIRInContext(LLVMContextCreate(), text, &module, 0) ? 0 : module;
}
int compile(const char *ir) {
  LLVMExecutionEngineRef engine;
  char *error;
  if (LLVMCreateMCJITCompilerForModule(&engine, parse(ir), 0, 0, &error)) return -1;
  return ((int (*)(void))LLVMGetFunctionAddress(engine, "f"))();
}
int interpret(const char *ir) {
  LLVMExecutionEngineRef engine;
  char *error;
  LLVMModuleRef module = parse(ir);
  if (LLVMCreateInterpreterForModule(&engine, module, &error)) return -1;
  return LLVMGenericValueToInt(LLVMRunFunction(engine, LLVMGetNamedFunction(module, "f"), 0, 0), 0);
}
int has_debug_support(void) {
  LLVMOrcLLJITRef jit;
  parse("");
  return !LLVMOrcCreateLLJIT(&jit, 0) && !LLVMOrcLLJITEnableDebugSupport(jit);
}
"""
INIT = 'import ctypes\nlib = ctypes.CDLL(__path__[0] + "/top.so", ctypes.RTLD_GLOBAL)\n'
ANSWER = b"define i32 @f() { ret i32 42 }"
ASYNC = b"""declare ptr @mlirAsyncRuntimeCreateToken()
define i32 @f() { %token = call ptr @mlirAsyncRuntimeCreateToken() ret i32 42 }"""


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("engines"))
    with open_context(REPOSITORY) as locks, open_context(project.root) as context:
        llvm = LockedEnv(locks, EnvSpec("mlir", "21.1.8", "linux-64")).prefix
        builder = NativeBuilder(context, project)
        flags = (f"-I{llvm}/include", f"-L{llvm}/lib", "-lLLVM", f"-Wl,-rpath,{llvm}/lib")
        runtime = ("-Wl,--no-as-needed", "-l:libmlir_async_runtime.so.21.1")
        library = builder.library("top.so", ENGINES, *flags, *runtime)
        members = {"demo/__init__.py": INIT, "demo/top.so": library}
        builder.site = builder.repair(members, "--plat", "manylinux_2_28_x86_64", "-z", "1")
        assert "relinked libLLVM" in builder.log
        yield builder


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (f"compile({ANSWER})", 42),
        (f"interpret({ANSWER})", 42),
        ("has_debug_support()", 1),
        (f"compile({ASYNC})", 42),
    ],
    ids=["MCJIT", "the interpreter", "ORC's own lookups", "a runtime for generated code"],
)
def test_it_is_still_there(engines, call, expected):
    code = f"import demo, os; print(demo.lib.{call}, flush=True); os._exit(0)"
    assert engines.python(code, engines.site) == f"{expected}\n"


def test_a_runtime_that_cannot_ship_is_refused_if_generated_code_names_it(builder, needs):
    too_new = "int gettid(void); int mlirRuntimeId(void) { return gettid(); }"  # From glibc 2.30.
    HostCompiler(builder.folder, needs).library("libmlir_ids.so", too_new)
    flags = ("-Wl,--no-as-needed", "-lmlir_ids", f"-Wl,-rpath,{builder.folder}")
    members = {
        "demo/__init__.py": opens("top.so"),
        "demo/kernel.ll": "declare i32 @mlirRuntimeId()",
    }
    members["demo/top.so"] = builder.library("top.so", "int top;", *flags)
    builder.repair(members, "--plat", "manylinux_2_28_x86_64", status=1)
    assert "It cannot be left out, since the wheel names its mlirRuntimeId" in builder.log
