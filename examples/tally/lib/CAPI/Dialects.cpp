#include "Tally-c/Dialects.h"

#include "Tally/TallyOps.h"
#include "mlir/CAPI/Registration.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Tally, tally, tally::TallyDialect)

int64_t tallyTotal(MlirOperation root) {
  int64_t total = 0;
  unwrap(root)->walk([&](tally::MarkOp mark) { total += mark.getCount(); });
  return total;
}
