#include "Tally/TallyOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

#include "Tally/TallyOpsDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Tally/TallyOps.cpp.inc"

void tally::TallyDialect::initialize() { addOperations<MarkOp>(); }

llvm::LogicalResult tally::MarkOp::verify() {
  if (getCountAttr().getInt() <= 0)
    return emitOpError("needs a positive count");
  return llvm::success();
}
