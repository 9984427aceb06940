namespace mlir {
// Deriving from this needs its type information, which only a build with RTTI has.
struct Pass {
  virtual ~Pass();
};
int answer();
#ifndef NDEBUG
void verify();  // Only a build with assertions has this.
#endif
}  // namespace mlir
