// Stands for llvm-config and llvm-tblgen, and says which architecture it was built for.
#include <cstdio>

int main() {
#ifdef __aarch64__
  std::puts("aarch64");
#else
  std::puts("x86_64");
#endif
}
