#include <Python.h>

#include "dialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

namespace {

PyObject* total(PyObject*, PyObject* args) {
  const char* source;
  if (!PyArg_ParseTuple(args, "s", &source)) return nullptr;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<counter::CounterDialect>();
  std::string problem;
  context.getDiagEngine().registerHandler([&](mlir::Diagnostic& found) { problem += found.str(); });
  auto module = mlir::parseSourceString<mlir::ModuleOp>(source, &context);
  if (!module) return PyErr_Format(PyExc_ValueError, "%s", problem.c_str());
  int64_t sum = 0;
  module->walk([&](counter::AddOp add) { sum += add.getAmount(); });
  return PyLong_FromLongLong(sum);
}

PyMethodDef methods[] = {{"total", total, METH_VARARGS, "Parse MLIR text, and add it up."}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, methods};

}  // namespace

PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&definition); }
