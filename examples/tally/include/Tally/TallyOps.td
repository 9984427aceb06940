#ifndef TALLY_OPS
#define TALLY_OPS

include "mlir/IR/OpBase.td"

def Tally_Dialect : Dialect {
  let name = "tally";
  let summary = "Counts things";
  let cppNamespace = "::tally";
}

def Tally_MarkOp : Op<Tally_Dialect, "mark"> {
  let summary = "Adds a positive number of marks to the tally";
  let arguments = (ins I32Attr:$count);
  let assemblyFormat = "$count attr-dict";
  let hasVerifier = 1;
}

#endif
