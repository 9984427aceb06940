#include <Python.h>

#include <stdexcept>

#include "compiler.h"

namespace {

// Lets other Python threads run for as long as it lives.
struct WithoutGil {
  PyThreadState* state = PyEval_SaveThread();
  ~WithoutGil() { PyEval_RestoreThread(state); }
};

PyObject* run(PyObject*, PyObject* args) {
  const char *source, *function;
  PyObject* integers;
  if (!PyArg_ParseTuple(args, "ssO!", &source, &function, &PyTuple_Type, &integers)) return nullptr;
  std::vector<int64_t> arguments;
  for (Py_ssize_t index = 0; index < PyTuple_Size(integers); ++index) {
    arguments.push_back(PyLong_AsLongLong(PyTuple_GetItem(integers, index)));
    if (PyErr_Occurred()) return nullptr;
  }
  try {
    return PyLong_FromLongLong([&] {
      WithoutGil released;
      return minijit::run(source, function, arguments);
    }());
  } catch (const std::invalid_argument& error) {
    return PyErr_Format(PyExc_ValueError, "%s", error.what());
  }
}

PyMethodDef methods[] = {{"run", run, METH_VARARGS, nullptr}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, methods};

}  // namespace

PyMODINIT_FUNC PyInit__native() {
  PyObject* module = PyModule_Create(&definition);
  if (module && PyModule_AddStringConstant(module, "version", MINIJIT_VERSION) < 0) Py_CLEAR(module);
  return module;
}
