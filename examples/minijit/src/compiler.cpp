#include "compiler.h"

#include <mutex>
#include <stdexcept>

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/TargetSelect.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

namespace minijit {
namespace {

// One parsed module, with the context that owns it and the diagnostics so far.
class Program {
 public:
  explicit Program(const std::string& source) {
    context_.loadDialect<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect,
                         mlir::func::FuncDialect, mlir::scf::SCFDialect>();
    mlir::registerBuiltinDialectTranslation(context_);
    mlir::registerLLVMDialectTranslation(context_);
    context_.getDiagEngine().registerHandler([this](mlir::Diagnostic& diagnostic) {
      llvm::raw_string_ostream(diagnostics_)
          << "\n" << diagnostic.getLocation() << ": " << diagnostic.str();
    });
    module_ = mlir::parseSourceString<mlir::ModuleOp>(source, &context_);
    if (!module_) fail("cannot parse the source");
  }

  mlir::ModuleOp module() { return *module_; }

  void lower() {
    mlir::PassManager passes(&context_);
#if LLVM_VERSION_MAJOR >= 21
    passes.addPass(mlir::createSCFToControlFlowPass());
#else
    passes.addPass(mlir::createConvertSCFToCFPass());
#endif
    passes.addPass(mlir::createArithToLLVMConversionPass());
    passes.addPass(mlir::createConvertFuncToLLVMPass());
    passes.addPass(mlir::createConvertControlFlowToLLVMPass());
    passes.addPass(mlir::createReconcileUnrealizedCastsPass());
    if (mlir::failed(passes.run(*module_))) fail("cannot lower the source");
  }

  [[noreturn]] void fail(const std::string& cause) {
    throw std::invalid_argument(cause + diagnostics_);
  }

 private:
  std::string diagnostics_;
  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module_;
};

// Returns the bits in an integer or index type, and 0 for any type that `run` cannot pass.
unsigned widthOf(mlir::Type type) {
  if (type.isIndex()) return 64;
  return type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64
             ? type.getIntOrFloatBitWidth()
             : 0;
}

// Checks the call against the function's type, and returns the width of its result.
unsigned checkCall(Program& program, const std::string& name, const std::vector<int64_t>& values) {
  auto function = program.module().lookupSymbol<mlir::func::FuncOp>(name);
  if (!function || function.isExternal()) program.fail("there is no function @" + name);
  if (function.getNumArguments() != values.size())
    program.fail("@" + name + " takes " + std::to_string(function.getNumArguments()) + " arguments");
  if (function.getNumResults() != 1 || !widthOf(function.getResultTypes()[0]))
    program.fail("@" + name + " must return one integer of up to 64 bits");
  for (auto [type, value] : llvm::zip(function.getArgumentTypes(), values)) {
    unsigned width = widthOf(type);
    if (!width) program.fail("@" + name + " must take integers of up to 64 bits");
    if (!llvm::isIntN(width, value) && !llvm::isUIntN(width, value))
      program.fail(std::to_string(value) + " does not fit in " + std::to_string(width) + " bits");
  }
  return widthOf(function.getResultTypes()[0]);
}

}  // namespace

std::string lower(const std::string& source) {
  Program program(source);
  program.lower();
  std::string text;
  llvm::raw_string_ostream stream(text);
  program.module().print(stream);
  return text;
}

int64_t run(const std::string& source, const std::string& function, std::vector<int64_t> arguments) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });

  Program program(source);
  unsigned width = checkCall(program, function, arguments);
  program.lower();
  auto engine = mlir::ExecutionEngine::create(program.module());
  if (!engine) program.fail(llvm::toString(engine.takeError()));

  // A narrower integer is the first bytes of its slot, since the targets are little-endian.
  int64_t result = 0;
  std::vector<void*> slots;
  for (int64_t& argument : arguments) slots.push_back(&argument);
  slots.push_back(&result);
  if (llvm::Error error = (*engine)->invokePacked(function, slots))
    program.fail(llvm::toString(std::move(error)));
  return width == 1 ? result & 1 : llvm::SignExtend64(result, width);
}

}  // namespace minijit
