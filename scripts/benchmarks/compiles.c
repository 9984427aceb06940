// Gives examples/adder a compiler's usual work: parsing, optimising and code generation.

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *error) {
  fprintf(stderr, "%s\n", error);
  exit(1);
}

// Compiles LLVM IR for this machine's architecture. Returns the size of the object file.
__attribute__((visibility("default"))) size_t adder_compile(const char *text) {
  char *error;
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();

  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, &error))
    fail(error);
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);

  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef source = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
  LLVMModuleRef module;
  if (LLVMParseIRInContext(context, source, &module, &error))
    fail(error);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(module, layout);
  LLVMSetTarget(module, triple);

  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef failure = LLVMRunPasses(module, "default<O2>", machine, options);
  if (failure)
    fail(LLVMGetErrorMessage(failure));

  LLVMMemoryBufferRef object;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object))
    fail(error);
  size_t size = LLVMGetBufferSize(object);

  LLVMDisposeMemoryBuffer(object);
  LLVMDisposePassBuilderOptions(options);
  LLVMDisposeTargetData(layout);
  LLVMDisposeModule(module);
  LLVMContextDispose(context);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeMessage(triple);
  return size;
}
