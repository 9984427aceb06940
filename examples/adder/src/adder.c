// Builds `sum(a, b)` in LLVM's IR, compiles it for this machine, and calls it.

#include <Python.h>

#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/Target.h>
#include <stdint.h>
#include <string.h>

typedef int64_t (*SumFunction)(int64_t, int64_t);

static LLVMModuleRef build_module(LLVMContextRef context) {
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("adder", context);
  LLVMTypeRef i64 = LLVMInt64TypeInContext(context);
  LLVMTypeRef parameters[] = {i64, i64};
  LLVMValueRef sum = LLVMAddFunction(module, "sum", LLVMFunctionType(i64, parameters, 2, 0));

  // It cannot throw, so the JIT has no unwind tables to register with the system.
  unsigned nounwind = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
  LLVMAddAttributeAtIndex(sum, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context, nounwind, 0));

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, sum, "entry"));
  LLVMBuildRet(builder, LLVMBuildAdd(builder, LLVMGetParam(sum, 0), LLVMGetParam(sum, 1), ""));
  LLVMDisposeBuilder(builder);
  return module;
}

// Returns NULL, or else an error for LLVMDisposeMessage.
static char *compile_and_call(int64_t a, int64_t b, int64_t *result) {
  LLVMLinkInMCJIT();
  if (LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter())
    return LLVMCreateMessage("LLVM has no backend for this machine");

  LLVMContextRef context = LLVMContextCreate();
  LLVMExecutionEngineRef engine;
  char *error = NULL;
  // The engine takes the module over, even if it fails.
  if (!LLVMCreateMCJITCompilerForModule(&engine, build_module(context), NULL, 0, &error)) {
    SumFunction sum = (SumFunction)LLVMGetFunctionAddress(engine, "sum");
    if (sum)
      *result = sum(a, b);
    else
      error = LLVMCreateMessage("LLVM did not compile the function");
    LLVMDisposeExecutionEngine(engine);
  }
  LLVMContextDispose(context);
  return error;
}

// The same for callers without Python. It returns INT64_MIN if LLVM fails.
Py_EXPORTED_SYMBOL int64_t adder_add(int64_t a, int64_t b) {
  int64_t result = INT64_MIN;
  char *error = compile_and_call(a, b, &result);
  if (error)
    LLVMDisposeMessage(error);
  return result;
}

static PyObject *add(PyObject *module, PyObject *arguments) {
  long long a, b;
  if (!PyArg_ParseTuple(arguments, "LL", &a, &b))
    return NULL;

  int64_t result;
  char *error = compile_and_call(a, b, &result);
  if (error) {
    PyErr_SetString(PyExc_RuntimeError, error);
    LLVMDisposeMessage(error);
    return NULL;
  }
  return PyLong_FromLongLong(result);
}

static PyMethodDef methods[] = {
    {"add", add, METH_VARARGS, "Add two 64-bit integers."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "adder._native",
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
