include "mlir/IR/OpBase.td"

def Counter_Dialect : Dialect {
  let name = "counter";
  let cppNamespace = "::counter";
}

def Counter_AddOp : Op<Counter_Dialect, "add"> {
  let summary = "Adds a constant to the counter";
  let arguments = (ins I64Attr:$amount);
  let assemblyFormat = "$amount attr-dict";
}
