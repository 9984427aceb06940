#include "mlir/IR.h"

#include "llvm/Support.h"

mlir::Pass::~Pass() = default;

int mlir::answer() { return llvm::base() + 2; }

#ifndef NDEBUG
void mlir::verify() {}
#endif
