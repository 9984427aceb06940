#include "Tally-c/Dialects.h"
#include "mlir/Bindings/Python/Nanobind.h"
#include "mlir/Bindings/Python/NanobindAdaptors.h"

NB_MODULE(_tally, module) {
  module.def("register_dialect", [](MlirContext context) {
    mlirDialectHandleLoadDialect(mlirGetDialectHandle__tally__(), context);
  });
  module.def("total", &tallyTotal);
}
