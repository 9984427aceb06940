namespace llvm {
int base();
int unused();
}  // namespace llvm
