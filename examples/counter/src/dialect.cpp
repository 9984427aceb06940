#include "dialect.h"

#include "Dialect.cpp.inc"
#define GET_OP_CLASSES
#include "Ops.cpp.inc"

void counter::CounterDialect::initialize() { addOperations<AddOp>(); }
