namespace llvm { int base(); }
extern "C" int answer() { return llvm::base() + 2; }
