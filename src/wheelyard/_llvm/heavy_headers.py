"""The headers that ``llvm.precompiled-headers`` precompiles."""

# A source file gets the first header here that it includes. So the heavier headers come first:
# DialectConversion.h includes PatternMatch.h, which includes BuiltinAttributes.h.
OF_LLVM = (
    "mlir/Transforms/DialectConversion.h",
    "mlir/IR/PatternMatch.h",
    "mlir/IR/OpImplementation.h",
    "mlir/IR/OpDefinition.h",
    "mlir/IR/BuiltinAttributes.h",
    "clang/AST/ASTContext.h",
    "llvm/CodeGen/TargetInstrInfo.h",
    "llvm/CodeGen/MachineFunction.h",
    "llvm/IR/IRBuilder.h",
    "llvm/IR/Instructions.h",
    "llvm/IR/Function.h",
    "llvm/TableGen/Record.h",
    "llvm/Support/CommandLine.h",
    "llvm/Support/Error.h",
    "llvm/Support/raw_ostream.h",
)
