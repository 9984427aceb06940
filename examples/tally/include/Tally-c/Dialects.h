#pragma once

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tally, tally);

/// Adds up the marks in an operation, and in all that is nested in it.
MLIR_CAPI_EXPORTED int64_t tallyTotal(MlirOperation root);

#ifdef __cplusplus
}
#endif
